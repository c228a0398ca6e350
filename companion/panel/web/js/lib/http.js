// Calls to the server. The sign-in cookie goes along by itself.
import { Cell } from './cell.js';
import { t } from './i18n.js';
import { refresh } from './load.js';
import { withQuery } from './router.js';

/** It turns true when the server no longer takes the cookie. */
export const signedOut = new Cell(false);

/** What the server said in refusing a call. */
export class Refusal extends Error {
  /** @param {{message: string, code?: string}} error */
  constructor({ message, code }) {
    super(message);
    this.code = code;
  }
}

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
    throw signal?.aborted ? error : new Error(t('The companion does not answer. Is it still running?', '连接不上伙伴服务，它还在运行吗？'));
  });
  if (response.ok) return response;
  if (response.status === 401) signedOut.set(true);
  const answer = await response.json().catch(() => ({}));
  throw new Refusal(answer.error ?? { message: `${response.status} ${response.statusText}` });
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
    let rest = '';
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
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
    throw new Error(t('The connection broke before the end.', '连接中途断开了。'));
  } finally {
    refresh();
  }
}
