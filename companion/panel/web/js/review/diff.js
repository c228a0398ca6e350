// Changes to memories, as lines taken out and put in.
import { days } from '../lib/format.js';
import { named, t } from '../lib/i18n.js';
import { html, useState } from '../lib/view.js';
import { flagsOf, statusOf } from '../memory/card.js';
import { flags, labels } from '../memory/names.js';
import { show, Tag } from '../ui/page.js';

const STEP = 20;

/** All about a memory, beside its summary, that a plan can change. @param {Memory} [memory] */
const traits = (memory) => (!memory ? [] : [
  ...(memory.status === 'active' ? [] : [statusOf(memory)]),
  ...flagsOf(memory).map((flag) => named(flags, flag)),
  ...(memory.labels ?? []).map((label) => named(labels, label)),
  ...[memory.occurred, memory.planned].flatMap((span) => (span ? [days(span)] : [])),
]);

/** @param {'+' | '−' | '~'} sign @param {Memory} memory @param {Memory} [other] what it is compared with */
function line(sign, memory, other) {
  const [tone, verb] = { '+': ['good', t('Added', '新增')], '−': ['bad', t('Removed', '移除')], '~': ['warn', t('Changed', '修改')] }[sign];
  const [now, then] = [traits(memory), traits(other)];
  return html`
    <li class=${tone}>
      <b role="img" aria-label=${verb}>${sign}</b>
      <div class="stack tight">
        <div class="row tags">
          <span>${memory.summary}</span>
          ${now.filter((trait) => !then.includes(trait)).map((trait) => html`<${Tag}>${trait}<//>`)}
          ${then.filter((trait) => !now.includes(trait) && sign === '~').map((trait) => html`<${Tag}><del>${trait}</del><//>`)}
        </div>
        ${other?.detail && other.detail !== memory.detail && html`<del class="small">${other.detail}</del>`}
        ${memory.detail && other?.detail !== memory.detail && other && html`<p class="small">${memory.detail}</p>`}
      </div>
    </li>`;
}

/** @param {{changes: Change[]}} props */
export function Diff({ changes }) {
  const [listed, setListed] = useState(STEP);
  const more = changes.length > listed ? async () => setListed(listed + STEP) : undefined;
  return show({ data: changes.slice(0, listed), more }, (list) => html`
    <ul class="diff">${list.map(({ before, after }) => {
      if (before && after?.summary === before.summary) return line(['superseded', 'rejected'].includes(after.status) && after.status !== before.status ? '−' : '~', after, before);
      return [before && line('−', before), after && line('+', after, before)];
    })}</ul>`);
}
