// Where a failure is shown: beside the field whose name it gives, or else as a notice.
import { toast } from '../ui/toast.js';
import { Cell } from './cell.js';
import { Refusal } from './problems.js';

/** The one field that is marked as wrong. */
export const fault = new Cell(/** @type {{name: string, text: string} | undefined} */ (undefined));

addEventListener('hashchange', () => fault.set(undefined));

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));

/** Marks the field that an error names and goes there. It returns false if the page has none. @param {unknown} error */
export function blame(error) {
  const name = error instanceof Refusal && error.field;
  const field = name && [...document.getElementsByName(name)].findLast((element) => element.closest('.field'));
  if (!field) return false;
  fault.set({ name, text: reason(error) });
  field.closest('details')?.setAttribute('open', '');
  field.focus();
  field.scrollIntoView({ block: 'center' }); // clear of the save bar
  return true;
}

/** @param {unknown} error */
export const report = (error) => void (blame(error) || toast(reason(error), { failed: true }));
