// The address after "#": /page/tab?query. Reloading and the back button keep the user's place.
import { Cell, useCell } from './cell.js';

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

/**
 * Returns fields that are kept in the address, and a function that changes some. A change makes no new entry in the history.
 * @template {Record<string, string>} T @param {T} defaults @returns {[T, (changed: Partial<T>) => void]}
 */
export function useQuery(defaults) {
  const { query } = useCell(route);
  const fields = /** @type {T} */ (Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, query.get(name) ?? value])));
  return [fields, (changed) => {
    const kept = new URLSearchParams(Object.entries({ ...fields, ...changed }).filter(([name, value]) => value !== defaults[name]));
    history.replaceState(null, '', `#/${route.value.page}/${route.value.tab}${kept.size ? `?${kept}` : ''}`);
    route.set(read());
  }];
}
