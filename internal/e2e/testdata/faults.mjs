// Runs the plugin's turn hooks in a host that breaks in one way after another. The reply must arrive each time.
// @ts-check
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Models } from '../../../dsh/plugin/models.js';
import { hookTurns } from '../../../dsh/plugin/turns.js';

/** @param {string} text */
const reply = (text) => [{ type: 'text-delta', index: 0, text }, { type: 'finish', reason: { kind: 'stop' } }];
/** @param {string} code */
const failure = (code) => [{ type: 'finish', reason: { kind: 'error', failure: { code, message: 'no' } } }];
const broken = () => {
  throw new Error('gone');
};

/** @param {object[]} chunks */
async function* stream(chunks) {
  yield* chunks;
}

/**
 * Holds one turn with a persona, and returns the chunks that the user gets.
 * @param {{ get?: (name: string) => unknown, changed?: () => unknown, messages?: unknown[], plan?: object }} host
 */
async function turn({ get = () => undefined, changed = () => stream(reply('in character')), messages = [], plan = {} }) {
  /** @type {Record<string, Function>} */
  const hooks = {};
  /** @type {any} */
  const ctx = { get, on: (/** @type {string} */ name, /** @type {Function} */ hook) => (hooks[name] = hook), tools: { guard() {} }, llm: { stream: changed } };
  /** @type {any} */
  const sidecar = { up: true, post: async () => Response.json({ data: { system: 'persona', systemMode: 'append', turn: {}, ...plan } }) };
  hookTurns(ctx, sidecar, new Models(ctx, sidecar));
  const agent = { id: 's', session: { header: {} } };
  hooks['agent/inbox/claimed']({});
  hooks['session/event']();
  hooks['agent/inbox/claimed']({ agent, message: { id: 'm', content: [], source: { kind: 'user' } } });
  await hooks['system-prompt/assemble']({}, { agent }, async () => ({ tools: [] }));
  return Array.fromAsync(hooks['llm/stream']({ sessionId: 's', provider: 'p', messages }, () => stream(reply('plain'))));
}

test('a sound host gets the persona', async () => assert.deepEqual(await turn({}), reply('in character')));

for (const [name, host] of Object.entries({
  'no service can be had': { get: broken },
  'the settings have other methods': { get: (/** @type {string} */ name) => (name === 'settings' ? {} : undefined) },
  'messages have another shape': { messages: [{}] },
  'the changed call throws': { changed: broken },
  'the changed call is not supported': { changed: () => stream(failure('UNSUPPORTED_CONTENT')) },
})) {
  test(name, async () => assert.deepEqual(await turn(host), reply('plain')));
}

test('a chunk has another shape while text is held back', async () => {
  const [text, finish] = reply('draft');
  const chunks = [text, { type: 'block-end' }, finish];
  assert.deepEqual(await turn({ changed: () => stream(chunks), plan: { rewrite: true } }), chunks);
});

test("the model's own error is DSH's to handle", async () => {
  assert.deepEqual(await turn({ changed: () => stream(failure('RATE_LIMIT')) }), failure('RATE_LIMIT'));
});
