// The latest turns, and what they cost.
import * as api from '../api.js';
import { duration, number, relative } from '../lib/format.js';
import { named, t } from '../lib/i18n.js';
import { byLimit, useLoad, usePaged } from '../lib/load.js';
import { link, route } from '../lib/router.js';
import { html } from '../lib/view.js';
import { LinkButton } from '../ui/button.js';
import { Card, Empty, Figure, Page, show } from '../ui/page.js';
import { spent, stages, Status, stopped, Tokens, Turn } from './turn.js';

function Spending() {
  const month = useLoad(() => api.usage(new Date(Date.now() - 30 * 86_400_000).toISOString().slice(0, 10)));
  return show(month, ({ usage }) => {
    /** @param {'calls' | 'input' | 'output' | 'cached'} field @param {string} [purpose] */
    const sum = (field, purpose) => (usage ?? []).reduce((total, spend) => total + (!purpose || spend.purpose === purpose ? (spend[field] ?? 0) : 0), 0);
    const purposes = [...new Set(usage?.map((spend) => spend.purpose))];
    return purposes.length > 0 && html`
      <${Card} title=${t('The last 30 days', '最近 30 天')} lead=${purposes.map((purpose) => `${named(stages, purpose)} ${number(sum('input', purpose) + sum('output', purpose))} tokens`).join(' · ')}>
        <div class="figures">
          <${Figure} label=${t('model calls', '模型调用')} value=${number(sum('calls'))} />
          <${Tokens} usage=${{ input: sum('input'), output: sum('output'), cached: sum('cached') }} />
        </div>
      <//>`;
  });
}

/** A turn that failed has stored no words. @param {Trace} trace */
function title({ input, reason, status, stages: [first] }) {
  if (input) return input;
  if (['diary', 'care'].includes(first?.name)) return named(stages, first.name);
  if (status !== 'failed') return t('No words were kept', '没有保留文字');
  return stopped(reason) ? t('A reply that was stopped', '一条被停止的回复') : t('A reply that failed', '一条失败的回复');
}

/** @param {Trace} trace */
const row = (trace) => html`
  <li key=${trace.id}>
    <a class="row turn" href=${link('/turns', { id: trace.id })}>
      <div class="grow">
        <div class="clip">${title(trace)}</div>
        <small class="muted">${relative(trace.time)} · ${duration(trace.took_ns)}${trace.usage.input > 0 && ` · ${spent(trace.usage)}`}</small>
      </div>
      <${Status} status=${trace.status} reason=${trace.reason} />
    </a>
  </li>`;

const List = () => html`
  <${Spending} />
  ${show(usePaged(byLimit(async (limit) => (await api.traces(limit)).traces, 500)), (list) => html`<ul class="card lines">${list.map(row)}</ul>`,
    html`<${Empty} icon="Activity" title=${t('No turns yet', '还没有记录')}>${t('Each reply leaves an account of how it was made.', '每次回复都会留下一份过程记录。')}<//>`)}`;

export function TurnsPage() {
  const id = route.value.query.get('id');
  return html`
    <${Page} title=${t('Turns', '轮次')} lead=${t('How each reply was made, step by step.', '每一条回复是怎样一步步生成的。')}
      actions=${id && html`<${LinkButton} icon="ArrowLeft" href=${link('/turns')}>${t('All turns', '全部轮次')}<//>`}>
      ${id ? html`<${Turn} id=${id} />` : html`<${List} />`}
    <//>`;
}
