// Reading from the server and acting on it, with the states in between.
import { Cell, useCell } from './cell.js';
import { fault, reason, report } from './fault.js';
import { OUTAGES } from './problems.js';
import { useEffect, useRef, useState } from './view.js';

const revision = new Cell(0);

/** Has everything on the screen read its data again. */
export const refresh = () => revision.set(revision.value + 1);

document.addEventListener('visibilitychange', () => document.hidden || refresh());

export { reason };

/** @template T @typedef {{data?: T, error?: string}} Loaded */

/**
 * Calls read at first, when a key changes, and on refresh. Over a refresh the earlier data stays. An outage is no error of one read.
 * @template T @param {() => Promise<T>} read @param {unknown[]} [keys] @returns {Loaded<T>}
 */
export function useLoad(read, keys = []) {
  const key = JSON.stringify(keys);
  const [state, setState] = useState(/** @type {Loaded<T> & {key?: string}} */ ({}));
  useEffect(() => {
    let wanted = true;
    read().then(
      (data) => wanted && setState({ key, data }),
      (error) => wanted && setState((old) => ({ key, data: old.key === key ? old.data : undefined, error: OUTAGES.includes(error.code) ? undefined : reason(error) })),
    );
    return () => void (wanted = false);
  }, [key, useCell(revision)]);
  return state.key === key ? state : {};
}

/** @template T @typedef {{items: T[], next?: string}} Page */
/** @template T @typedef {Loaded<T[]> & {more?: () => Promise<void>}} Paged */

/**
 * Reads a list page by page. A refresh reads as many pages as are shown.
 * @template T @param {(cursor?: string) => Promise<Page<T>>} read @param {unknown[]} [keys] @returns {Paged<T>}
 */
export function usePaged(read, keys = []) {
  const key = JSON.stringify(keys);
  const depth = useRef({ key, pages: 1 });
  const [, redraw] = useState({});
  if (depth.current.key !== key) depth.current = { key, pages: 1 };
  /** @param {Page<T>} list */
  const extend = async (list) => {
    const page = await read(list.next);
    return Object.assign(list, { items: [...list.items, ...page.items], next: page.next });
  };
  const { data, error } = useLoad(async () => {
    const list = await extend({ items: [] });
    for (let n = 1; n < depth.current.pages && list.next; n++) await extend(list);
    return list;
  }, keys);
  if (!data?.next) return { data: data?.items, error };
  const more = async () => {
    await extend(data);
    depth.current.pages++;
    redraw({});
  };
  return { data: data.items, error, more };
}

/**
 * Returns whether an action is running, and a function that runs one at a time and shows its failure.
 * @returns {[boolean, (action: () => unknown) => Promise<void>]}
 */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const running = useRef(false);
  return [busy, async (action) => {
    if (running.current) return;
    setBusy((running.current = true));
    fault.set(undefined);
    try {
      await action();
    } catch (error) {
      report(error);
    } finally {
      setBusy((running.current = false));
    }
  }];
}

/** Returns value once it has stopped changing. @template T @param {T} value */
export function useSettled(value, ms = 250) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** Refreshes the screen at an interval, while on holds and the tab is visible. @param {boolean} on @param {number} ms */
export function usePolling(on, ms) {
  useEffect(() => {
    const timer = on ? setInterval(() => document.hidden || refresh(), ms) : undefined;
    return () => clearInterval(timer);
  }, [on]);
}

/**
 * Pages a route that takes only a limit, by asking for a longer list each time.
 * @template T @param {(limit: number) => Promise<T[] | null>} read @param {number} most the route's highest limit
 * @returns {(cursor?: string) => Promise<Page<T>>}
 */
export const byLimit = (read, most) => async (cursor = '0') => {
  const from = Number(cursor);
  const to = Math.min(from + 25, most);
  const items = (await read(Math.min(to + 1, most))) ?? [];
  return { items: items.slice(from, to), next: items.length > to ? String(to) : undefined };
};
