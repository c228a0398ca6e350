// What waits for the user's word.
import * as api from '../api.js';
import { Cell, useCell } from '../lib/cell.js';
import { count, t } from '../lib/i18n.js';
import { useAction, usePaged } from '../lib/load.js';
import { html, useEffect } from '../lib/view.js';
import { done } from '../memory/actions.js';
import { Opener, Quote } from '../memory/card.js';
import { forget } from '../memory/forget.js';
import { Button } from '../ui/button.js';
import { Empty, show } from '../ui/page.js';

const selection = new Cell(/** @type {Memory[]} */ ([]));

/** @param {Memory[]} memories @param {boolean} on */
const choose = (memories, on) => selection.set([...selection.value.filter(({ id }) => !memories.some((memory) => memory.id === id)), ...(on ? memories : [])]);

/** Accepting one that waits to be erased erases it. @param {Memory[]} memories @param {boolean} [keep] */
async function accept(memories, keep) {
  const [erased, adopted] = [true, false].map((hidden) => memories.filter(({ forgetting = false }) => forgetting === hidden).map(({ id }) => id));
  const { gone = [] } = erased.length ? await api.countForgotten({ memories: erased }) : {};
  if (erased.length && !(await forget({ memories: erased }))) return;
  const left = adopted.filter((id) => !gone.some((memory) => memory.id === id));
  if (left.length) done(t('Accepted', '已采纳'), await api.settle({ accept: left, keep }));
  choose(memories, false);
}

/** @param {Memory[]} memories */
async function reject(memories) {
  done(t('Rejected', '已拒绝'), await api.settle({ reject: memories.map(({ id }) => id) }));
  choose(memories, false);
}

/** Selects all that wait, on every page. */
async function chooseAll() {
  let after;
  const all = [];
  do {
    const page = await api.inbox(after, 200);
    all.push(...page.items.map(({ memory }) => memory));
    after = page.next;
  } while (after);
  selection.set(all);
}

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
  const chosen = useCell(selection);
  const [choosing, run] = useAction();
  const list = usePaged(api.inbox);
  useEffect(() => () => selection.set([]), []);
  /** @param {InboxItem} item */
  const isChosen = ({ memory }) => chosen.some(({ id }) => id === memory.id);
  return show(list, (items) => {
    const all = items.every(isChosen) && (!list.more || chosen.length > items.length);
    return html`
      <div class="row bulk">
        <label class="row fill">
          <input type="checkbox" checked=${all || choosing} onChange=${() => (all ? selection.set([]) : run(chooseAll))} />
          ${t('Select all', '全选')}
        </label>
        ${chosen.length > 0 && html`
          <${Button} kind="primary small" onClick=${() => accept(chosen)}>${t('Accept', '采纳')} ${count(chosen.length, 'item', 'items', '条')}<//>
          <${Button} kind="small" onClick=${() => reject(chosen)}>${t('Reject', '拒绝')} ${count(chosen.length, 'item', 'items', '条')}<//>`}
      </div>
      <ul class="stack">${items.map((item) => html`
        <${Item} key=${item.memory.id} ...${item} chosen=${isChosen(item)} onChoose=${() => choose([item.memory], !isChosen(item))} />`)}
      </ul>`;
  }, html`<${Empty} icon="Inbox" title=${t('Nothing waits for you', '没有需要你确认的事')}>${t('When something new contradicts what is remembered, you are asked here.', '新的说法和已有记忆冲突时，会在这里问你。')}<//>`);
}
