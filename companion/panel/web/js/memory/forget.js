// Forgetting, which first lists all that would go.
import * as api from '../api.js';
import { day } from '../lib/format.js';
import { count, t } from '../lib/i18n.js';
import { html, useState } from '../lib/view.js';
import { confirm } from '../ui/dialog.js';
import { Toggle } from '../ui/fields.js';
import { toast } from '../ui/toast.js';
import { who } from './card.js';
import { marked } from './marked.js';

/** @typedef {import('../lib/view.js').View} View */

/** Says how much goes, or returns '' if nothing does. @param {Forgotten} reach */
export const amount = ({ memories, messages, passages, reminders = 0 }) => [
  memories > 0 && count(memories, 'memory', 'memories', '条记忆'),
  messages > 0 && count(messages, 'message', 'messages', '条消息'),
  passages > 0 && count(passages, 'passage of a message', 'passages of messages', '处消息片段'),
  reminders > 0 && count(reminders, 'reminder', 'reminders', '条提醒'),
].filter(Boolean).join(t(', ', '、'));

/** @param {string} heading @param {View[]} lines @param {number} total */
const listed = (heading, lines, total) => total > 0 && html`
  <section class="stack tight">
    <h3>${heading}</h3>
    <ul class="lines doomed" tabindex="0" aria-label=${heading}>
      ${lines.map((line) => html`<li class="verbatim">${line}</li>`)}
      ${total > lines.length && html`<li class="muted">${t(`and ${total - lines.length} more`, `另有 ${total - lines.length} 条`)}</li>`}
    </ul>
  </section>`;

/** @param {Forgotten} reach @param {string} phrase */
function account(reach, phrase) {
  const { gone = [], texts = [] } = reach;
  /** @param {boolean} wholly */
  const said = (wholly) => texts.filter(({ whole }) => whole === wholly).map(({ message, quotes = [] }) => html`
    <small class="muted">${who(message)} · ${day(message.time)}</small><br />${marked(message.text, wholly ? [phrase] : [phrase, ...quotes])}`);
  return html`
    <p>${t(`This erases ${amount(reach)}. It cannot be undone.`, `将抹去 ${amount(reach)}，无法撤销。`)}</p>
    ${listed(t('These memories go', '这些记忆会被抹去'), gone.map(({ summary }) => summary), reach.memories)}
    ${listed(t('These messages go whole', '这些消息会被整条抹去'), said(true), reach.messages)}
    ${listed(t('These messages lose the words about it', '这些消息里相关的话会被抹去'), said(false), reach.passages)}
    ${listed(t('These reminders go', '这些提醒会被删除'), reach.reminder_texts ?? [], reach.reminders ?? 0)}`;
}

/** @param {{alone: Forgotten, wider?: Forgotten, phrase?: string, onWiden: (widen: boolean) => void}} props */
function Reach({ alone, wider, phrase = '', onWiden }) {
  const [widen, setWiden] = useState(false);
  return html`
    ${account(widen && wider ? wider : alone, phrase)}
    ${wider && html`
      <${Toggle} label=${t('Also forget what was true before', '更早的事实也一起忘掉')} hint=${alone.replaced?.map(({ summary }) => summary).join(' · ')}
        value=${widen} onChange=${(/** @type {boolean} */ on) => {
          setWiden(on);
          onWiden(on);
        }} />`}`;
}

/**
 * Shows what would go, asks, and erases it. It returns false if the user declines.
 * @param {{phrase?: string, [kind: string]: unknown}} target @param {() => void} [before] called once the user has agreed
 */
export async function forget(target, before) {
  const alone = await api.countForgotten(target);
  if (!amount(alone)) {
    toast(t('Nothing like that is remembered.', '没有找到相关的内容。'));
    return true;
  }
  const wider = alone.replaced && await api.countForgotten({ ...target, replaced: true });
  let replaced = false;
  const body = html`<${Reach} alone=${alone} wider=${wider} phrase=${target.phrase} onWiden=${(/** @type {boolean} */ on) => (replaced = on)} />`;
  if (!(await confirm({ title: t('Forget for good?', '要永远忘掉吗？'), body, yes: t('Forget for good', '永远忘掉') }))) return false;
  before?.();
  await api.forget({ ...target, replaced });
  toast(t('Forgotten', '已忘掉'));
  return true;
}
