// Reviewing on request: what it would cost, and what it would change.
import * as api from '../api.js';
import { useCell } from '../lib/cell.js';
import { number } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html, useState } from '../lib/view.js';
import { done } from '../memory/actions.js';
import { pools } from '../server.js';
import { Button } from '../ui/button.js';
import { Select } from '../ui/fields.js';
import { Card, Figure, Notice, show } from '../ui/page.js';
import { Task, TaskStatus } from '../ui/task.js';
import { Diff } from './diff.js';

/** @type {Task<ReviewReport>} */
const task = new Task();

/** @param {ReviewReport} report */
const outcome = ({ messages, changed, left, dropped }) => html`
  <${Notice} tone="good">${t(`Messages read: ${messages}. Changes found: ${changed}.`, `读了 ${messages} 条消息，得出 ${changed} 处改动。`)}${left > 0 && t(` Left to read: ${left}.`, `还剩 ${left} 条。`)}<//>
  ${!!dropped?.length && html`
    <details><summary>${t(`Suggestions that failed the checks: ${dropped.length}`, `未通过检查的建议：${dropped.length} 条`)}</summary>
      <ul>${dropped.slice(0, 50).map((drop) => html`<li>${drop.op}: ${drop.reason}</li>`)}</ul>
    </details>`}`;

export function PlanTab() {
  const [pool, setPool] = useState('');
  const { stop, result } = useCell(task);
  /** @param {Plan} plan */
  const apply = async (plan) => {
    done(t('Plan applied', '已应用'), await api.apply(plan, pool));
    task.set({});
  };
  return html`
    ${pools().length > 1 && html`<div class="fields"><${Select} label=${t('Scope', '范围')} options=${pools()} value=${pool} onChange=${setPool} /></div>`}
    ${show(useLoad(() => api.backlog(pool), [pool]), ({ estimate, draft }) => html`
      <${Card} title=${t('Not read yet', '还没整理的对话')} lead=${t('Chats are reviewed by themselves. Imports wait until you ask, because it costs tokens.', '聊天会自动整理；导入的内容要消耗 token，所以等你来决定。')}>
        <div class="figures">
          <${Figure} label=${t('messages', '条消息')} value=${number(estimate.messages)} />
          <${Figure} label=${t('model calls, about', '次模型调用（估计）')} value=${number(estimate.calls)} />
          <${Figure} label=${t('tokens, about', 'token（估计）')} value=${number(estimate.tokens)} />
        </div>
        <div class="row">
          <${Button} kind=${draft ? '' : 'primary'} disabled=${!!stop || !estimate.messages}
            onClick=${() => task.run(async (listener) => (await api.previewReview(pool, listener)).report)}>${t('Preview the changes', '预览改动')}<//>
          <${Button} disabled=${!!stop || !estimate.messages} onClick=${() => task.run(api.runReview)}>${t('Review and apply everything', '全部整理并应用')}<//>
        </div>
        <${TaskStatus} task=${task} label=${t('Reading…', '正在整理…')} />
        ${result && outcome(result)}
      <//>
      ${draft && html`
        <${Card} title=${t('The plan', '改动计划')} lead=${t('Nothing changes until you apply it, and you can undo it afterwards.', '应用之前不会有任何改动，应用之后也可以撤销。')}
          actions=${html`<${Button} kind="primary" icon="Check" onClick=${() => apply(draft.plan)}>${t('Apply', '应用')}<//>`}>
          ${draft.refused.map((refusal) => html`<${Notice}>${refusal.reason}<//>`)}
          ${draft.changes?.length ? html`<${Diff} changes=${draft.changes} quoted />` : html`<p class="muted">${t('Nothing here was worth remembering.', '这些对话里没有需要记住的内容。')}</p>`}
        <//>`}`)}`;
}
