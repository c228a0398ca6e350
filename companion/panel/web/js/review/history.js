// The plans that were applied.
import * as api from '../api.js';
import { moment } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { usePaged } from '../lib/load.js';
import { html } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { Card, Empty, show, Tag } from '../ui/page.js';
import { toast } from '../ui/toast.js';
import { Diff } from './diff.js';

/** @param {Entry} entry */
function action({ id, undone, final }) {
  if (undone) return html`<${Tag}>${t('Undone', '已撤销')}<//>`;
  if (final) return html`<${Tag}>${t('Final: part was forgotten', '部分已遗忘，无法撤销')}<//>`;
  const undo = async () => {
    await api.undo(id);
    toast(t('Undone', '已撤销'));
  };
  return html`<${Button} kind="small" icon="Undo2" onClick=${undo}>${t('Undo', '撤销')}<//>`;
}

export const History = () => show(usePaged(api.history), (entries) => entries.map((entry) => html`
  <${Card} key=${entry.id} title=${entry.by === 'review' ? t('Learned from conversation', '从对话中整理') : t('Changed by you', '由你修改')} lead=${moment(entry.time)} actions=${action(entry)}>
    ${!!entry.changes?.length && html`<${Diff} changes=${entry.changes} />`}
  <//>`), html`<${Empty} icon="History" title=${t('No changes yet', '还没有改动')}>${t('Every change to memory is listed here, and can be undone.', '记忆的每次改动都会列在这里，并且可以撤销。')}<//>`);
