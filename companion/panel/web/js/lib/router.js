// The address after "#": /page/tab?query. Reloading and the back button keep the user's place.
import { Cell } from './cell.js';

function read() {
  const [path, query] = location.hash.slice(1).split('?');
  const [, page = '', tab = ''] = path.split('/');
  return { page, tab, query: new URLSearchParams(query) };
}

export const route = new Cell(read());
addEventListener('hashchange', () => route.set(read()));

/** @typedef {Record<string, string | number | boolean | undefined>} Query */

/** Appends the values that are not empty. @param {string} path @param {Query} [query] */
export function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/** @param {string} path @param {Query} [query] */
export const link = (path, query) => `#${withQuery(path, query)}`;

/** @param {string} path @param {Query} [query] */
export function go(path, query) {
  location.hash = link(path, query);
}
