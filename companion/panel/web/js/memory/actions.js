// What can be done to a memory from any page.
import * as api from '../api.js';
import { Cell } from '../lib/cell.js';
import { t } from '../lib/i18n.js';
import { toast } from '../ui/toast.js';

/** The id of the memory whose sheet is open, if any. */
export const opened = new Cell('');

/** Says what was done, and offers to take it back. @param {string} text @param {Entry} entry */
export function done(text, entry) {
  const undo = async () => {
    if (entry.changes?.some(({ before, after }) => !before && after?.id === opened.value)) opened.set('');
    await api.undo(entry.id);
    toast(t('Undone', '已撤销'));
  };
  toast(text, { undo: entry.id && !entry.final ? undo : undefined });
}

/** Applies one operation to a memory. @param {Memory} memory @param {Step & Record<string, unknown>} op */
export const mark = async (memory, op) => done(t('Saved', '已保存'), await api.apply({ ops: [{ id: memory.id, ...op }] }, memory.pool));
