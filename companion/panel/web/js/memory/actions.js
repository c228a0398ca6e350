// What can be done to a memory from any page.
import * as api from '../api.js';
import { Cell } from '../lib/cell.js';
import { count, t } from '../lib/i18n.js';
import { html } from '../lib/view.js';
import { confirm } from '../ui/dialog.js';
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

/** Applies one operation to a memory. @param {Memory} memory @param {object} op */
export const mark = async (memory, op) => done(t('Saved', '已保存'), await api.apply({ ops: [{ id: memory.id, ...op }] }, memory.pool));

/** @param {{ summary?: string }[]} memories @param {string} heading */
const summaries = (memories, heading) =>
  memories.length > 0 && html`<p>${heading}</p><ul>${memories.map(({ summary }) => html`<li class="verbatim">${summary}</li>`)}</ul>`;

/** Shows what would go, asks, and erases it. @param {object} target @param {string} excerpt @param {() => void} [before] called once the user has agreed */
export async function forget(target, excerpt, before) {
  const { memories, messages, passages, gone = [], replaced = [] } = await api.countForgotten(target);
  const parts = [
    memories > 0 && count(memories, 'memory', 'memories', '条记忆'),
    messages > 0 && count(messages, 'message', 'messages', '条消息'),
    passages > 0 && count(passages, 'passage of a message', 'passages of messages', '处消息片段'),
  ].filter(Boolean).join(t(', ', '、'));
  if (!parts) return toast(t('Nothing like that is remembered.', '没有找到相关的内容。'));
  const body = html`<p class="excerpt verbatim">${excerpt}</p><p>${t(`This erases ${parts}. It cannot be undone.`, `将抹去 ${parts}，无法撤销。`)}</p>
    ${summaries(gone.filter(({ summary }) => summary !== excerpt), t('These memories go:', '这些记忆会被抹去：'))}
    ${summaries(replaced, t('These earlier facts stay. You can forget them separately:', '这些更早的事实会保留，可以另行忘掉：'))}`;
  if (!(await confirm({ title: t('Forget for good?', '要永远忘掉吗？'), body, yes: t('Forget for good', '永远忘掉') }))) return;
  before?.();
  await api.forget(target);
  toast(t('Forgotten', '已忘掉'));
}
