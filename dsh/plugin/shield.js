// Keeps a fault of this plugin's, or a change in DSH, from failing the user's turn.

/** @import { Chunk } from './types.js' */
import { warn } from './sidecar.js';

/**
 * Returns what act does or, if that throws, undefined after a warning.
 * @template T
 * @param {string} loss what the user goes without
 * @param {() => T} act
 */
export function attempt(loss, act) {
  try {
    return act();
  } catch (error) {
    warn(loss, error);
    return undefined;
  }
}

/**
 * Streams a call that the plugin has changed. If DSH will not take it, the original call is streamed instead.
 * An error of the model's own is passed on, for DSH to retry or to show.
 * @param {() => Promise<AsyncIterable<Chunk>>} changed
 * @param {() => AsyncIterable<Chunk>} original
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<Chunk>}
 */
export async function* orOriginal(changed, original, signal) {
  let begun = false;
  try {
    for await (const chunk of await changed()) {
      const failure = !begun && chunk.type === 'finish' ? chunk.reason.failure : undefined;
      if (failure && /^(UNSUPPORTED_|UNKNOWN|NO_ADAPTER)/.test(failure.code)) throw new Error(failure.message);
      begun = true;
      yield chunk;
    }
  } catch (error) {
    if (begun || signal?.aborted) throw error;
    warn('the persona was left out of this step', error);
    yield* original();
  }
}

/**
 * Passes a stream through edit. If edit throws, what it held back and the rest of the stream pass unedited.
 * @param {AsyncIterable<Chunk>} stream
 * @param {(stream: AsyncIterable<Chunk>) => AsyncIterable<Chunk>} edit
 * @returns {AsyncGenerator<Chunk>}
 */
export async function* orUnedited(stream, edit) {
  const source = stream[Symbol.asyncIterator]();
  /** @type {Set<Chunk>} */
  const held = new Set();
  let broken = false;
  async function* read() {
    for (;;) {
      broken = true;
      const { done, value } = await source.next();
      broken = false;
      if (done) return;
      held.add(value);
      yield value;
    }
  }
  try {
    for await (const chunk of edit(read())) {
      held.delete(chunk);
      yield chunk;
    }
  } catch (error) {
    if (broken) throw error;
    warn('this reply was left as it is', error);
    yield* [...held];
    yield* read();
  } finally {
    await source.return?.();
  }
}
