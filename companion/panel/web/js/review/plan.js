// Reviewing on request: what it would cost, and what it would change.
import * as api from '../api.js';
import { useCell } from '../lib/cell.js';
import { number } from '../lib/format.js';
import { count, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { useQuery } from '../lib/router.js';
import { html } from '../lib/view.js';
import { done } from '../memory/actions.js';
import { poolName } from '../server.js';
import { Button } from '../ui/button.js';
import { confirm } from '../ui/dialog.js';
import { Select } from '../ui/fields.js';
import { Card, Figure, Notice, show } from '../ui/page.js';
import { Task, TaskStatus } from '../ui/task.js';
import { Steps } from './steps.js';

/** @type {Task<ReviewReport>} */
const task = new Task();

/** @param {ReviewReport} report */
const outcome = ({ messages, changed, left, dropped }) => html`
  <${Notice} tone="good">${t(`Messages read: ${messages}. Changes found: ${changed}.`, `读了 ${messages} 条消息，得出 ${changed} 处改动。`)}${left > 0 && t(` Left to read: ${left}.`, `还剩 ${left} 条。`)}<//>
  ${!!dropped?.length && html`
    <details><summary>${t(`Suggestions that failed the checks: ${dropped.length}`, `未通过检查的建议：${dropped.length} 条`)}</summary>
      <ul>${dropped.slice(0, 50).map((drop) => html`<li>${drop.op}: ${drop.reason}</li>`)}</ul>
    </details>`}`;

/** @param {{pool: string}} props */
function PoolPlan({ pool }) {
  const { stop, result } = useCell(task);
  /** @param {Draft} draft */
  const discard = async ({ plan }) => {
    const steps = count(plan.ops.length, 'step', 'steps', '个步骤');
    const body = html`<p>${t(`This drops ${steps}. The messages stay unread, and a new preview costs tokens again.`, `将丢弃 ${steps}。这些消息仍算未整理，再次预览会重新消耗 token。`)}</p>`;
    if (!(await confirm({ title: t('Discard the plan?', '丢弃这份计划？'), body, yes: t('Discard', '丢弃') }))) return;
    await api.discardPlan(pool);
    task.set({});
  };
  /** @param {Plan} plan */
  const apply = async (plan) => {
    done(t('Plan applied', '已应用'), await api.apply(plan, pool));
    task.set({});
  };
  return html`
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
          actions=${html`
            <${Button} kind="primary" icon="Check" onClick=${() => apply(draft.plan)}>${t('Apply', '应用')}<//>
            <${Button} onClick=${() => discard(draft)}>${t('Discard the plan', '丢弃计划')}<//>`}>
          ${draft.refused.length > 0 && html`
            <${Notice}>${t(`Steps left out, since their memories have changed meanwhile: ${draft.refused.length}`, `有 ${draft.refused.length} 步涉及的记忆已经变了，所以没有列入。`)}<//>`}
          <${Steps} pool=${pool} draft=${draft} />
        <//>`}`)}`;
}

/** It opens on a pool that has something to read, such as the private persona's that was just imported into. */
export function PlanTab() {
  const [wanted, change] = useQuery({ pool: '' });
  return show(useLoad(api.unreadPools), ({ items }) => {
    const pool = items.includes(wanted.pool) ? wanted.pool : items[0] ?? '';
    return html`
      ${items.some(Boolean) && html`
        <div class="fields">
          <${Select} label=${t('Conversations of', '对话范围')} options=${items.map((name) => [name, poolName(name)])} value=${pool}
            onChange=${(/** @type {string} */ name) => change({ pool: name })} />
        </div>`}
      <${PoolPlan} key=${pool} pool=${pool} />`;
  });
}
