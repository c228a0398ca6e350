// Calls to the server. The sign-in cookie goes along by itself.
import { Cell } from './cell.js';
import { refresh } from './load.js';
import { OUTAGES, Refusal } from './problems.js';
import { withQuery } from './router.js';

/** It turns true when the server no longer takes the cookie. */
export const signedOut = new Cell(false);

/** Why the server cannot be asked just now, as a code. The page says so once, for all that fails meanwhile. */
export const outage = new Cell('');

/** @param {string} code */
const noteOutage = (code) => code !== outage.value && outage.set(code);

/** @param {unknown} error @param {string} code */
export const refused = (error, code) => error instanceof Refusal && error.code === code;

/** @param {string} method @param {string} path @param {unknown} [body] a file, or a value for JSON @param {AbortSignal} [signal] */
async function request(method, path, body, signal) {
  const file = body instanceof Blob;
  const response = await fetch(path, {
    method,
    signal,
    body: file ? body : JSON.stringify(body),
    headers: { 'Content-Type': file ? 'application/octet-stream' : 'application/json' },
  }).catch((error) => {
    if (signal?.aborted) throw error;
    noteOutage('unreachable');
    throw new Refusal({ code: 'unreachable' });
  });
  if (response.ok) {
    noteOutage('');
    return response;
  }
  if (response.status === 401) signedOut.set(true);
  // An answer that is not ours is a proxy's.
  const { error = { code: response.status > 501 ? 'unreachable' : '', message: `${response.status} ${response.statusText}` } } = await response.json().catch(() => ({}));
  if (OUTAGES.includes(error.code)) noteOutage(error.code);
  throw new Refusal(error);
}

/** @param {string} path @param {import('./router.js').Query} [query] */
export const get = async (path, query) => (await request('GET', withQuery(path, query))).json();

/** Posts a question that changes nothing. @param {string} path @param {unknown} [body] */
export const ask = async (path, body = {}) => (await request('POST', path, body)).json();

/** Changes something, and has the screen read again, after a refusal too. @param {string} method @param {string} path @param {unknown} [body] */
export const change = async (method, path, body = {}) => (await request(method, path, body).finally(refresh)).json();

/** @typedef {{signal?: AbortSignal, onDelta?: (text: string) => void, onProgress?: (progress: Progress) => void}} Listener */

/** Posts to a route that answers with events, and returns its result. @param {string} path @param {unknown} body @param {Listener} listener */
export async function stream(path, body, { signal, onDelta, onProgress }) {
  try {
    const response = await request('POST', path, body, signal);
    const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
    const next = () => reader.read().catch((error) => Promise.reject(signal?.aborted ? error : new Refusal({ code: 'broken' })));
    let rest = '';
    for (let chunk = await next(); !chunk.done; chunk = await next()) {
      const lines = (rest + chunk.value).split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines.filter((line) => line.startsWith('data:'))) {
        const event = JSON.parse(line.slice('data:'.length));
        if (event.error) throw new Refusal(event.error);
        if (event.result) return event.result;
        if (event.delta) onDelta?.(event.delta);
        if (event.progress) onProgress?.(event.progress);
      }
    }
    throw new Refusal({ code: 'broken' });
  } finally {
    refresh();
  }
}
