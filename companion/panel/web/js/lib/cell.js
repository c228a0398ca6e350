// State that outlives a component.
import { useLayoutEffect, useState } from './view.js';

/** @template T */
export class Cell {
  /** @type {Set<() => void>} */
  #watchers = new Set();

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    this.value = value;
    for (const watcher of this.#watchers) watcher();
  }

  /** Calls watcher after each change, until the returned function is called. @param {() => void} watcher */
  watch(watcher) {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }
}

/** Returns a cell's value, and renders again when it changes. @template T @param {Cell<T>} cell */
export function useCell(cell) {
  const [, redraw] = useState({});
  useLayoutEffect(() => cell.watch(() => redraw({})), [cell]);
  return cell.value;
}

/** Returns a cell that this browser keeps. It is for preferences, never for anyone's words. @param {string} key @param {string} fallback */
export function preference(key, fallback) {
  const cell = new Cell(localStorage.getItem(`companion.${key}`) ?? fallback);
  cell.watch(() => localStorage.setItem(`companion.${key}`, cell.value));
  return cell;
}
