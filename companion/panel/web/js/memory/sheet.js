// One memory in full: its three layers, its corrections, and all that can be done to it.
import * as api from '../api.js';
import { useCell } from '../lib/cell.js';
import { day, moment } from '../lib/format.js';
import { named, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html, useState } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import { Toggle } from '../ui/fields.js';
import { show } from '../ui/page.js';
import { toast } from '../ui/toast.js';
import { done, mark, opened } from './actions.js';
import { MemoryCard, Opener, Quote, statusOf, Tags } from './card.js';
import { Correction, Redating, useCorrection } from './edit.js';
import { forget } from './forget.js';
import { marked } from './marked.js';
import { bubbles } from './messages.js';
import { labels, marks } from './names.js';

/** @param {MemoryDetail['sources'][number]} source */
function inContext({ evidence, context }) {
  if (!context.length) return html`<div class="card"><${Quote} evidence=${evidence} /></div>`;
  return html`
    <div class="card context">
      ${evidence.time && html`<p class="date">${moment(evidence.time)}</p>`}
      ${bubbles(context, (message) => marked(message.text, message.num === evidence.num ? [evidence.quote] : []))}
    </div>`;
}

/** @param {{memory: Memory}} props */
function Actions({ memory }) {
  const [correction, setCorrection] = useCorrection(memory);
  const [redating, setRedating] = useState(false);
  if (correction !== undefined) return html`<div class="card"><${Correction} memory=${memory} /></div>`;
  if (redating) return html`<div class="card"><${Redating} memory=${memory} onClose=${() => setRedating(false)} /></div>`;
  const retire = async () => done(t('Kept as history. The conversation stays.', '已归入过去，对话仍然保留。'), await api.apply({ ops: [{ op: 'retire', id: memory.id }] }, memory.pool));
  /** @param {string} op @param {boolean | undefined} on @param {string} icon @param {string} text */
  const flag = (op, on, icon, text) => html`<${Button} icon=${icon} aria-pressed=${!!on} onClick=${() => mark(memory, { op, off: on })}>${text}<//>`;
  return html`
    <div class="row">
      ${memory.status === 'active' && html`
        <${Button} kind="primary" icon="Pencil" onClick=${() => setCorrection(memory.summary)}>${t('Correct', '更正')}<//>
        <${Button} onClick=${() => setRedating(true)}>${t('Change the date', '修改日期')}<//>
        ${flag('protect', memory.protected, 'Shield', t('Protect', '保护'))}
        ${flag('core', memory.core, 'Star', t('Keep in mind', '常记在心'))}
        ${memory.kind === 'thread' && flag('close', memory.closed, 'Check', t('Settled', '已了结'))}
        ${memory.kind !== 'chapter' && html`<${Button} icon="History" onClick=${retire}>${t('No longer true', '已成过去')}<//>`}`}
      ${['pending', 'rejected'].includes(memory.status) && !memory.forgetting && html`
        <${Button} kind="primary" icon="Check" onClick=${() => mark(memory, { op: 'accept' })}>${t('Accept', '采纳')}<//>`}
      <${Button} kind="danger" icon="Trash2" onClick=${() => forget({ memories: [memory.id] }, () => opened.set(''))}>${t('Forget', '忘掉')}<//>
    </div>`;
}

/** @param {string} title @param {import('../lib/view.js').View} content */
const section = (title, content) => html`<section class="stack tight"><h3>${title}</h3>${content}</section>`;

/** @param {MemoryDetail} detail */
const layers = ({ memory, sources, chain, conflicts, links }) => html`
  <div class="stack tight"><${Tags} memory=${memory} /><p class="summary">${memory.summary}</p></div>
  <${Actions} key=${memory.id} memory=${memory} />
  ${memory.detail && section(t('Detail', '详情'), html`<p class="verbatim">${memory.detail}</p>`)}
  ${!!memory.keywords?.length && section(t('Found by', '关键词'), html`<p>${memory.keywords.join(' · ')}</p>`)}
  ${chain.length > 1 && section(t('How it changed', '更正经过'), html`
    <ol class="rail">${chain.map((step) => html`
      <li class=${step.id === memory.id ? 'accent' : 'plain'}>
        <small class="muted">${day(step.mentioned)} · ${step.untrue ? named(marks, 'untrue') : statusOf(step)}</small>
        <${Opener} id=${step.id}>${step.summary}<//>
      </li>`)}
    </ol>`)}
  ${section(t('Where it comes from', '出自这些话'), sources.map(inContext))}
  ${conflicts.length > 0 && section(t('In conflict with', '与这些记忆冲突'), conflicts.map((other) => html`<${MemoryCard} memory=${other} />`))}
  ${links.length > 0 && section(t('Linked', '相关记忆'), links.map((other) => html`<${MemoryCard} memory=${other} />`))}
  ${section(t('Labels, which keep it from programs that may not see them', '标签（无权查看该标签的程序看不到这条记忆）'), html`
    <div class="row wide-gaps">${Object.keys(labels).map((label) => html`
      <${Toggle} label=${named(labels, label)} value=${memory.labels?.includes(label)}
        onChange=${(/** @type {boolean} */ on) => mark(memory, { op: 'label', labels: [label], off: !on }).catch((error) => toast(error.message, { failed: true }))} />`)}
    </div>`)}`;

/** @param {{id: string}} props */
const Detail = ({ id }) => show(useLoad(() => api.memory(id), [id]), layers);

export function MemorySheet() {
  const id = useCell(opened);
  return id && html`<${Dialog} sheet title=${t('A memory', '一条记忆')} onClose=${() => opened.set('')}><${Detail} id=${id} /><//>`;
}
