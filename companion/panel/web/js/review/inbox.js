// What waits for the user's word.
import * as api from '../api.js';
import { count, t } from '../lib/i18n.js';
import { usePaged } from '../lib/load.js';
import { html, useState } from '../lib/view.js';
import { done } from '../memory/actions.js';
import { Opener, Quote } from '../memory/card.js';
import { Button } from '../ui/button.js';
import { confirm } from '../ui/dialog.js';
import { Empty, show } from '../ui/page.js';

/** @param {Memory[]} memories @param {boolean} [keep] */
async function accept(memories, keep) {
  const erased = memories.filter((memory) => memory.forgetting);
  const body = html`
    ${erased.map((memory) => html`<p class="excerpt">${memory.summary}</p>`)}
    <p>${t('The words that this came from are erased too. It cannot be undone.', '相关的原话也会一并抹去，无法撤销。')}</p>`;
  if (erased.length && !(await confirm({ title: t('Forget for good?', '要永远忘掉吗？'), body, yes: t('Forget for good', '永远忘掉') }))) return;
  done(erased.length === memories.length ? t('Forgotten', '已忘掉') : t('Accepted', '已采纳'), await api.settle({ accept: memories.map(({ id }) => id), keep }));
}

/** @param {Memory[]} memories */
const reject = async (memories) => done(t('Rejected', '已拒绝'), await api.settle({ reject: memories.map(({ id }) => id) }));

/** @param {string} title @param {Memory[]} memories @param {string} tone */
const side = (title, memories, tone) => html`
  <div class="version stack tight ${tone}">
    ${title && html`<h3>${title}</h3>`}
    ${memories.map(({ id, summary, evidence }) => html`<${Opener} id=${id}>${summary}<//>${evidence?.slice(-1).map((last) => html`<${Quote} evidence=${last} />`)}`)}
  </div>`;

/** @param {InboxItem & {chosen: boolean, onChoose: () => void}} props */
function Item({ memory, conflicts, chosen, onChoose }) {
  const conflict = conflicts.length > 0 && !memory.forgetting;
  const [question, yes, no] = memory.forgetting ? [t('You asked to forget this', '你说过要忘掉这件事'), t('Forget it', '忘掉'), t('Keep it', '保留')]
    : conflict ? [t('Which is right?', '哪个是对的？'), t('Use the new', '采用新的'), t('Keep the old', '保留旧的')]
      : [t('Remember this?', '要记住这个吗？'), t('Accept', '采纳'), t('Reject', '拒绝')];
  return html`
    <li class="card stack">
      <div class="row"><input type="checkbox" aria-label=${t(`Select: ${memory.summary}`, `选择：${memory.summary}`)} checked=${chosen} onChange=${onChoose} /><h2>${question}</h2></div>
      ${conflict
        ? html`<div class="versions">${side(t('Until now', '原来记的'), conflicts, 'plain')}${side(t('Heard since', '后来听到的'), [memory], 'accent')}</div>`
        : side('', [memory], 'plain')}
      <div class="row">
        <${Button} kind="primary ${memory.forgetting ? 'danger' : ''}" onClick=${() => accept([memory])}>${yes}<//>
        <${Button} onClick=${() => reject([memory])}>${no}<//>
        ${conflict && html`<${Button} kind="quiet" onClick=${() => accept([memory], true)}>${t('Both are true', '两个都对')}<//>`}
      </div>
    </li>`;
}

export function Inbox() {
  const [ids, setIDs] = useState(/** @type {string[]} */ ([]));
  return show(usePaged(api.inbox), (items) => {
    const all = items.map(({ memory }) => memory);
    const chosen = all.filter(({ id }) => ids.includes(id));
    return html`
      <div class="row bulk">
        <label class="row fill">
          <input type="checkbox" checked=${chosen.length === all.length} onChange=${() => setIDs(chosen.length === all.length ? [] : all.map(({ id }) => id))} />
          ${t('Select all', '全选')}
        </label>
        ${chosen.length > 0 && html`
          <${Button} kind="primary small" onClick=${() => accept(chosen)}>${t('Accept', '采纳')} ${count(chosen.length, 'item', 'items', '条')}<//>
          <${Button} kind="small" onClick=${() => reject(chosen)}>${t('Reject', '拒绝')} ${count(chosen.length, 'item', 'items', '条')}<//>`}
      </div>
      <ul class="stack">${items.map((item) => {
        const { id } = item.memory;
        return html`<${Item} key=${id} ...${item} chosen=${ids.includes(id)} onChoose=${() => setIDs(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id])} />`;
      })}</ul>`;
  }, html`<${Empty} icon="Inbox" title=${t('Nothing waits for you', '没有需要你确认的事')}>${t('When something new contradicts what is remembered, you are asked here.', '新的说法和已有记忆冲突时，会在这里问你。')}<//>`);
}
