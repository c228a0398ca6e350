// Everything in which releases of DSH differ. Each function asks the host what it has, never for its version.

/** @import { Agent, Call, Context, Message } from './types.js' */
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

/**
 * Returns the providers that the user has set up in DSH.
 * @param {Context} ctx
 */
export function providerSettings(ctx) {
  const settings = ctx.get('settings');
  const section = settings?.get ? settings.get('llm-pi-ai') : settings?.describe().find(({ ns }) => ns === 'llm-pi-ai')?.value;
  return section?.providers ?? {};
}

/**
 * Returns the preset that an agent runs now, which may have been chosen after its session was made.
 * @param {Context} ctx
 * @param {Agent} agent
 */
export function presetOf(ctx, agent) {
  return ctx.get('agentPresets')?.composedPreset(agent.ctx) ?? agent.session.header.agentPreset;
}

/**
 * Lists the skills of the default preset.
 * @param {Context} ctx
 * @param {string} [cwd]
 */
export async function listSkills(ctx, cwd) {
  const presets = ctx.get('agentPresets');
  const lease = await presets?.acquireScope?.();
  try {
    const scope = lease ? lease.key : await presets?.standingKeyFor?.();
    return (await ctx.get('skills')?.list({ cwd, scope })) ?? [];
  } finally {
    await lease?.[Symbol.asyncDispose]();
  }
}

/**
 * Parts DSH's system text from the conversation. It is a field of the call, or the last of some messages.
 * @param {Call} call
 */
export function splitSystem({ system, messages }) {
  const isPrompt = (/** @type {Message} */ { source }) => source.kind === 'system-prompt';
  const prompt = messages.findLast(isPrompt)?.content.map(({ text }) => text ?? '').join('');
  return { system: [system, prompt].filter(Boolean).join('\n\n'), messages: messages.filter((m) => !isPrompt(m)) };
}

/**
 * Turns a message of the sidecar's into one of DSH's.
 * @param {Context} ctx
 * @param {Message} message
 * @param {Call} call the call that will carry it
 * @returns {Promise<Message>}
 */
export async function hostMessage(ctx, message, { provider, model }) {
  const [result] = message.content;
  if (result?.type === 'tool-result') {
    // DSH's loader finds DSH's packages, which a plugin in a linked folder cannot import.
    const llm = await ctx.get('loader')?.import('@deepseek-ai/dsh-llm');
    if (llm) return llm.createToolResultMessage({ callId: result.toolCallId, content: result.content, isError: false });
  }
  const source = message.role === 'assistant' ? { ...message.source, provider, model } : message.source;
  return { ...message, id: randomUUID(), source };
}

/**
 * If the profile lists dsh-pet and DSH did not start it, returns what a user needs to know to allow it.
 * @param {Context} ctx
 */
export async function skippedPet(ctx) {
  const profile = ctx.get('profileContext');
  if (!profile?.startedBundles || profile.startedBundles.includes('dsh-pet')) return undefined;
  const files = [join(profile.dir, 'package.json'), join(profile.dir, 'node_modules/dsh-pet/package.json'), profile.installAnchor];
  const [own, pet, dsh] = await Promise.all(files.map((file) => readFile(file, 'utf8').then(JSON.parse).catch(() => undefined)));
  const listed = pet && own?.dsh?.profile?.bundles?.includes('dsh-pet');
  return listed ? { profile: profile.name, pet: pet.version, dsh: dsh?.version } : undefined;
}
