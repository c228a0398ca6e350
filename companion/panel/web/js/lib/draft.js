// Unsaved edits. They live outside the components, so that changing page or reloading data never discards one.
import { Cell, useCell } from './cell.js';

/** @type {Map<string, Cell<any>>} */
const drafts = new Map();

addEventListener('beforeunload', (event) => {
  if ([...drafts.values()].some((cell) => cell.value)) event.preventDefault();
});

/**
 * Returns the draft of that name, or undefined if there is none; a function that replaces or drops it;
 * and one that reads it as it is by then.
 * @template T @param {string} name @returns {[T | undefined, (draft: T | undefined) => void, () => T | undefined]}
 */
export function useDraft(name) {
  const cell = drafts.get(name) ?? new Cell(undefined);
  drafts.set(name, cell);
  return [useCell(cell), (draft) => cell.set(draft), () => cell.value];
}
