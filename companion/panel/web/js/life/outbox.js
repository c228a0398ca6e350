// When the companion may write first, and what it wrote.
import * as api from '../api.js';
import { useDraft } from '../lib/draft.js';
import { moment } from '../lib/format.js';
import { named, t } from '../lib/i18n.js';
import { byLimit, useLoad, usePaged } from '../lib/load.js';
import { html } from '../lib/view.js';
import { labels } from '../memory/names.js';
import { Numeric, Text, Toggle } from '../ui/fields.js';
import { Card, Empty, Notice, show, Tag } from '../ui/page.js';
import { SaveBar } from '../ui/savebar.js';
import { deliveries, subjects, waits } from './names.js';

/** @type {Record<string, string>} */
const tones = { confirmed: 'good', failed: 'bad', unknown: 'warn' };

/** @param {{care: Care}} props */
export function Rules({ care }) {
  const [draft, setDraft] = /** @type {typeof useDraft<Partial<Care>>} */ (useDraft)('care');
  const rules = { ...care, ...draft };
  const avoid = rules.avoid ?? [];
  /** @param {keyof Care} name */
  const bind = (name) => ({ name, value: rules[name], onChange: (/** @type {unknown} */ value) => setDraft({ ...draft, [name]: value }) });
  const save = async () => {
    await api.saveCare(draft ?? {});
    setDraft(undefined);
  };
  return html`
    <${Card} title=${t('Writing first', '主动联系')} lead="${named(waits, care.waiting ?? '')}${care.until ? t(` Until ${moment(care.until)}.`, `直到 ${moment(care.until)}。`) : ''}">
      ${care.problem && html`<${Notice}>${care.problem}<//>`}
      <${Toggle} label=${t('It may write to me first', '允许它主动找我')} ...${bind('enabled')} />
      ${rules.enabled && html`
        <div class="fields">
          <${Text} type="time" label=${t('Quiet from', '免打扰开始')} ...${bind('quiet_from')} />
          <${Text} type="time" label=${t('Quiet until', '免打扰结束')} ...${bind('quiet_until')} />
          <${Numeric} min="1" max="12" label=${t('Most messages a day', '每天最多几条')} ...${bind('daily_cap')} />
          <${Numeric} min="1" max="336" label=${t('Asks after silent hours', '多少小时没聊才问候')} ...${bind('silence_hours')} />
          ${Object.keys(labels).map((label) => html`
            <${Toggle} label=${t(`Avoid: ${named(labels, label)}`, `不提“${named(labels, label)}”话题`)} value=${avoid.includes(label)}
              onChange=${(/** @type {boolean} */ on) => bind('avoid').onChange(on ? [...avoid, label] : avoid.filter((other) => other !== label))} />`)}
        </div>`}
    <//>
    ${draft && html`<${SaveBar} save=${save} discard=${() => setDraft(undefined)} />`}`;
}

/** @param {Outgoing} message */
const letter = ({ id, name, about, time, text, status = '', reason }) => html`
  <li class="stack tight" key=${id}>
    <div class="row tags"><strong>${name}</strong><${Tag}>${named(subjects, about)}<//><${Tag} tone=${tones[status]}>${named(deliveries, status)}<//><small class="muted when">${moment(time)}</small></div>
    ${text && html`<p class="verbatim">${text}</p>`}
    ${reason && html`<small class="muted">${reason}</small>`}
  </li>`;

export const Outbox = () => html`
  ${show(useLoad(api.care), (care) => html`<${Rules} care=${care} />`)}
  ${show(usePaged(byLimit(async (limit) => (await api.outbox(limit)).messages, 500)), (list) => html`<ul class="card lines">${list.map(letter)}</ul>`,
    html`<${Empty} icon="MessageCircle" title=${t('It has not written first yet', '它还没有主动找过你')} />`)}`;
