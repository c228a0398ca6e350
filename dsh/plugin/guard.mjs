// Part of the agent preset pet-chat. It lets the pet's session read AGENTS.md and memories/
// of its workspace and do nothing else. DSH's read-only permission alone allows reading any file.

/** @import { Context } from './types.js' */
import { readFileSync, realpathSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';

export const name = 'pet-guard';
export const inject = ['tools', 'systemPrompt'];

/** The tools that are allowed, each with the argument that names its file or folder. */
const TOOLS = new Map([['read', 'file_path'], ['glob', 'path'], ['grep', 'path']]);

const MAX_INSTRUCTIONS = 64 << 10;
const RULE = 'You can only read, and only AGENTS.md and the folder memories. Give glob and grep the path "memories".';

/**
 * @param {string} workspace
 * @param {string} target
 */
function isOpen(workspace, target) {
  const steps = relative(workspace, target);
  return steps === 'AGENTS.md' || steps.split(sep)[0] === 'memories';
}

/**
 * @param {string | undefined} workspace
 * @param {unknown} path
 */
function allows(workspace, path) {
  // After a link, ".." leads elsewhere than it reads.
  if (!workspace || typeof path !== 'string' || path.split(/[\\/]/).includes('..')) return false;
  const target = resolve(workspace, path);
  if (!isOpen(workspace, target)) return false;
  try {
    return isOpen(realpathSync(workspace), realpathSync(target));
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'ENOENT'; // the tool then says that it is missing
  }
}

/**
 * Returns the workspace's AGENTS.md. DSH's own reader would add the one in its home, which is not the pet's to know.
 * @param {string | undefined} workspace
 */
function instructions(workspace) {
  try {
    return workspace ? new TextDecoder().decode(readFileSync(resolve(workspace, 'AGENTS.md')).subarray(0, MAX_INSTRUCTIONS)) : '';
  } catch {
    return ''; // many workspaces have none
  }
}

/** @param {Context} ctx */
export function apply(ctx) {
  ctx.tools.guard(({ name, arguments: args, agent }) => {
    const argument = TOOLS.get(name);
    return argument && allows(agent?.session.header.cwd, args?.[argument]) ? undefined : RULE;
  });
  ctx.systemPrompt.section({ name: 'pet-guard', order: 0, text: `You are the user's desktop pet. The messages say who you are. ${RULE}` });
  // As a variable, the user's text is not read as a template.
  ctx.systemPrompt.variable('pet_instructions', ({ agent }) => instructions(agent?.session.header.cwd));
  ctx.systemPrompt.section({ name: 'pet-instructions', order: 1, text: '{{pet_instructions}}' });
  ctx.on('system-prompt/assemble', async (_, __, next) => {
    const assembly = await next();
    return { ...assembly, tools: assembly.tools.filter((tool) => TOOLS.has(tool.name)) };
  });
}
