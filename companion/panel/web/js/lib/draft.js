// Unsaved edits. They live outside the components, so that changing page or reloading data never discards one.
import { Cell, useCell } from './cell.js';

/** @type {Map<string, Cell<any>>} */
const drafts = new Map();

/** Drafts of these kinds outlast a reload too. No other is ever written down, since a form may hold a key. */
const LASTING = /^(chat|sending) /;
const STORED = 'companion.draft.';

/** Returns the cell of the draft of that name, which holds undefined while there is none. @template T @param {string} name @returns {Cell<T | undefined>} */
export function draft(name) {
  const cell = drafts.get(name) ?? new Cell(undefined);
  drafts.set(name, cell);
  return cell;
}

/** Lists the drafts whose name starts with a prefix, by the rest of their name. @template T @param {string} prefix @returns {[string, T][]} */
export const draftsOf = (prefix) => [...drafts].flatMap(([name, { value }]) => (value && name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : []));

/**
 * Returns the draft of that name, or undefined if there is none; a function that replaces or drops it;
 * and one that reads it as it is by then.
 * @template T @param {string} name @returns {[T | undefined, (draft: T | undefined) => void, () => T | undefined]}
 */
export function useDraft(name) {
  const cell = /** @type {typeof draft<T>} */ (draft)(name);
  return [useCell(cell), (value) => cell.set(value), () => cell.value];
}

/** Takes back what the page before a reload left, so that the browser holds it for no longer than that. */
function takeStored() {
  for (const key of Object.keys(sessionStorage).filter((key) => key.startsWith(STORED))) {
    draft(key.slice(STORED.length)).set(JSON.parse(sessionStorage[key]));
    sessionStorage.removeItem(key);
  }
}

function store() {
  for (const [name, value] of draftsOf('').filter(([name]) => LASTING.test(name))) {
    try {
      sessionStorage.setItem(STORED + name, JSON.stringify(value));
    } catch { // there is no room for its pictures
      sessionStorage.setItem(STORED + name, JSON.stringify({ ...value, images: [] }));
    }
  }
}

takeStored();
addEventListener('pageshow', takeStored);
addEventListener('pagehide', store);
addEventListener('beforeunload', (event) => draftsOf('').length > 0 && event.preventDefault());
