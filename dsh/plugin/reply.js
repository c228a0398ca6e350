/** @import { Call, Chunk } from './types.js' */
/** @import { Sidecar } from './sidecar.js' */
/** @import { Turn } from './turns.js' */
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { warn } from './sidecar.js';

const REWRITE_MS = 120_000;
const RECORD_MS = 5000;

/**
 * Passes one step's stream on. If the step is the turn's reply, it is recorded before it
 * finishes, and rewritten first if the persona asks for that. A tool step is never changed.
 * @param {AsyncIterable<Chunk>} stream
 * @param {Turn} turn
 * @param {Call} call
 * @param {Sidecar} sidecar
 * @returns {AsyncGenerator<Chunk>}
 */
export async function* finishReply(stream, turn, call, sidecar) {
  if (turn.recorded) return yield* stream;
  /** @type {Chunk[]} from the first text on, until it is known whether this is the reply */
  const held = [];
  /** @type {Map<number, string>} */
  const texts = new Map();
  let toolStep = false;

  for await (const chunk of stream) {
    if (chunk.type === 'text-delta') texts.set(chunk.index, (texts.get(chunk.index) ?? '') + chunk.text);
    if (chunk.type === 'block-end' && chunk.block.type === 'text') texts.set(chunk.index, chunk.block.text ?? '');
    if (chunk.type === 'block-start' && chunk.blockType === 'text') texts.set(chunk.index, '');
    if (chunk.type === 'tool-call-delta' || (chunk.type === 'block-end' && chunk.block.type === 'tool-call')) toolStep = turn.ranTools = true;

    const draft = chunk.type === 'finish' && !toolStep && ['stop', 'max-tokens'].includes(chunk.reason.kind) ? [...texts.values()].join('') : '';
    if (chunk.type === 'finish' && draft) {
      turn.recorded = true;
      const rewrite = Boolean(turn.plan.rewrite) && chunk.reason.kind === 'stop';
      const body = { turn: turn.plan.turn, draft, rewrite, ranTools: turn.ranTools, model: `${call.provider}/${call.model}` };
      const events = finish(sidecar, body, rewrite ? REWRITE_MS : RECORD_MS, call.signal);
      let text = draft;
      if (rewrite) {
        const [index] = texts.keys();
        const rest = held.splice(0).filter((c) => !('index' in c && texts.has(c.index)));
        yield* rest.filter((c) => c.type !== 'usage');
        held.push(...rest.filter((c) => c.type === 'usage'));
        yield { type: 'block-start', index, blockType: 'text' };
        let shown = '';
        for await (const event of events) {
          text = event.text ?? text;
          if (!event.delta) continue;
          shown += event.delta;
          yield { type: 'text-delta', index, text: event.delta };
        }
        if (!shown) yield { type: 'text-delta', index, text };
        // DSH keeps the closing block, not the deltas, so after a failure the draft stands whole.
        yield { type: 'block-end', index, block: { type: 'text', text } };
      } else {
        for await (const event of events) text = event.text ?? text;
      }
      yield* held.splice(0);
      // The replay state describes the draft's blocks.
      yield text === draft && texts.size === 1 ? chunk : { type: 'finish', reason: chunk.reason };
    } else if (turn.plan.rewrite && texts.size > 0 && !toolStep && chunk.type !== 'finish') {
      held.push(chunk);
    } else {
      yield* held.splice(0);
      yield chunk;
    }
  }
  yield* held;
}

/**
 * Yields the pieces of the final text, and then all of it. It never throws.
 * @param {Sidecar} sidecar
 * @param {object} body
 * @param {number} timeout
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<{ delta?: string, text?: string }>}
 */
async function* finish(sidecar, body, timeout, signal) {
  try {
    const response = await sidecar.post('/dsh/finish', body, timeout, signal);
    for await (const line of createInterface({ input: Readable.from(response.body ?? []) })) {
      const event = JSON.parse(line);
      if (event.error) warn('this exchange may not be saved', event.error);
      yield event;
    }
  } catch (error) {
    if (!signal?.aborted) warn('this exchange may not be saved', error);
  }
}
