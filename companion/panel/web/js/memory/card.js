// A memory as it appears in lists.
import { day, days, relative } from '../lib/format.js';
import { named, t } from '../lib/i18n.js';
import { html } from '../lib/view.js';
import { poolName } from '../server.js';
import { Tag } from '../ui/page.js';
import { opened } from './actions.js';
import { flags, kinds, kindTones, labels, statuses } from './names.js';

/** @param {{role?: string, speaker?: string}} said */
export const who = ({ role, speaker }) => speaker || (role === 'assistant' ? t('Companion', '伙伴') : t('You', '你'));

/** @param {{evidence: Evidence}} props */
export const Quote = ({ evidence }) => html`
  <blockquote class="quote"><p>${evidence.quote}</p><small>${who(evidence)}${evidence.time && ` · ${day(evidence.time)}`}</small></blockquote>`;

/** @param {Memory} memory */
export const flagsOf = (memory) => /** @type {(keyof flags)[]} */ (Object.keys(flags)).filter((flag) => memory[flag]);

/** @param {Memory} memory */
export const statusOf = ({ status, superseded_by: heir }) => (status === 'superseded' && !heir ? t('No longer true', '已成过去') : named(statuses, status));

/** @param {{memory: Memory}} props */
export const Tags = ({ memory }) => html`
  <div class="row tags">
    <${Tag} tone=${kindTones[memory.kind]}>${named(kinds, memory.kind)}<//>
    ${memory.status !== 'active' && html`<${Tag} tone=${memory.status === 'pending' ? 'warn' : 'plain'}>${statusOf(memory)}<//>`}
    ${flagsOf(memory).map((flag) => html`<${Tag} tone="plain">${named(flags, flag)}<//>`)}
    ${memory.yearly && html`<${Tag} tone="plain">${everyYear(memory.yearly)}<//>`}
    ${memory.labels?.map((label) => html`<${Tag} tone="plain" icon="Lock">${named(labels, label)}<//>`)}
    ${memory.pool && html`<${Tag} tone="plain">${poolName(memory.pool)}<//>`}
    <span class="small muted when">${when(memory)}</span>
  </div>`;

/** @param {NonNullable<Memory['yearly']>} yearly */
const everyYear = ({ month, day: date, lunar }) => t(`Every year: ${lunar ? 'lunar ' : ''}month ${month}, day ${date}`, `每年${lunar ? '农历' : ''} ${month} 月 ${date} 日`);

/** The date by which a memory is filtered, and placed in the timeline. @param {Memory} memory */
export function when({ planned, occurred, mentioned }) {
  if (occurred) return days(occurred);
  return planned ? t(`Planned: ${days(planned)}`, `计划于 ${days(planned)}`) : relative(mentioned);
}

/** A memory's summary, which opens it. @param {{id: string, children: import('../lib/view.js').View}} props */
export const Opener = ({ id, children }) => html`<button type="button" class="opener" onClick=${() => opened.set(id)}>${children}</button>`;

/** @param {{memory: Memory}} props */
export function MemoryCard({ memory }) {
  const evidence = memory.evidence?.at(-1);
  return html`
    <article class="card memory ${memory.status}">
      <${Tags} memory=${memory} />
      <${Opener} id=${memory.id}>${memory.summary}<//>
      ${evidence && evidence.quote !== memory.summary && html`<${Quote} evidence=${evidence} />`}
    </article>`;
}

/** @param {Memory[]} memories */
export const cards = (memories) => html`<div class="grid">${memories.map((memory) => html`<${MemoryCard} key=${memory.id} memory=${memory} />`)}</div>`;
