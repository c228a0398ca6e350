// Memories by when they happened, month by month.
import * as api from '../api.js';
import { month, shortDay } from '../lib/format.js';
import { named, t } from '../lib/i18n.js';
import { usePaged } from '../lib/load.js';
import { html } from '../lib/view.js';
import { Text } from '../ui/fields.js';
import { Empty, show } from '../ui/page.js';
import { Opener } from './card.js';
import { useFilters } from './filters.js';
import { kinds, kindTones } from './names.js';

/** @type {import('../lib/i18n.js').Names} */
const bases = { occurred: ['happened', '发生'], planned: ['planned', '计划'], mentioned: ['mentioned', '提到'] };

/** A day that the user named is that day in any zone. @param {Moment} moment */
const dateOf = ({ at, basis }) => (basis === 'mentioned' ? at : at.slice(0, 19));

/** @param {Moment[]} moments */
const byMonth = (moments) => [...new Set(moments.map((moment) => month(dateOf(moment))))].map((name) => html`
  <section class="month" key=${name}>
    <h2>${name}</h2>
    <ol class="rail">${moments.filter((moment) => month(dateOf(moment)) === name).map((moment) => html`
      <li class=${kindTones[moment.memory.kind]} key=${moment.memory.id}>
        <small class="muted">${shortDay(dateOf(moment))} · ${named(bases, moment.basis)} · ${named(kinds, moment.memory.kind)}</small>
        <${Opener} id=${moment.memory.id}>${moment.memory.summary}<//>
      </li>`)}
    </ol>
  </section>`);

export function Timeline() {
  const { bind, query, kindAndPool } = useFilters();
  const { kind, pool, until } = query;
  const list = usePaged((after) => api.timeline({ kind, pool, until, after }), [kind, pool, until]);
  const filtered = kind || until || pool !== undefined;
  return html`
    ${(filtered || list.data?.length !== 0) && html`
      <div class="fields filters few"><${Text} type="date" label=${t('Jump to', '跳到')} ...${bind('until')} />${kindAndPool}</div>`}
    ${show(list, byMonth, html`
      <${Empty} icon="History" title=${filtered ? t('No memory matches', '没有符合的记忆') : t('The story starts with your first memory', '故事会从第一条记忆开始')} />`)}`;
}
