// One turn's stages, as a waterfall.
import * as api from '../api.js';
import { duration, moment, number, percent } from '../lib/format.js';
import { named, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html } from '../lib/view.js';
import { Hits } from '../memory/probe.js';
import { Markdown } from '../ui/markdown.js';
import { Card, Figure, Notice, show, Tag } from '../ui/page.js';
import { Given } from './given.js';

/** @type {import('../lib/i18n.js').Names} */
export const stages = {
  input: ['Input', '输入'], plan: ['Plan', '规划'], recall: ['Recall', '回想'], mood: ['Mood', '心情'], continuity: ['Continuity', '衔接'],
  prompt: ['Prompt', '提示词'], model: ['Model', '模型'], tools: ['Tools', '工具'], replyer: ['Rewrite', '改写'], delivery: ['Delivery', '送达'],
  save: ['Save', '保存'], review: ['Review', '整理'], reply: ['Replies', '回复'], planner: ['Plan', '规划'], care: ['Diary and care', '日记与问候'],
  standing: ['What it knows', '常驻记忆'], lore: ['World book', '世界书'], hook: ['Hook', '钩子'],
  risk: ['Risk', '风险'], notices: ['Notices', '提示'], days: ['Coming dates', '快到的日子'], owning: ['Owning up', '认错'], forgetting: ['Forgetting', '遗忘'], pictures: ['Pictures', '图片'],
  diary: ['Diary', '写日记'], vision: ['Pictures', '看图'], side: ['Passed through', '转发'],
};

/** @type {import('../lib/i18n.js').Names} */
const statuses = { ok: ['Fine', '正常'], degraded: ['Degraded', '降级'], failed: ['Failed', '失败'], skipped: ['Skipped', '跳过'], pending: ['Pending', '等待中'], unknown: ['Unknown', '未知'] };
/** @type {Record<string, string>} */
const tones = { ok: 'good', degraded: 'warn', failed: 'bad' };

/** The reasons with which a turn ends when its caller stops it. @param {string} [reason] */
export const stopped = (reason = '') => /(^|: )(cancelled|the caller stopped reading)$/.test(reason);

/** @param {{status: string, reason?: string}} props */
export const Status = ({ status, reason }) => (status === 'failed' && stopped(reason)
  ? html`<${Tag}>${t('Stopped', '已停止')}<//>`
  : html`<${Tag} tone=${tones[status]}>${named(statuses, status)}<//>`);

/** @param {{usage: Usage}} props */
export const Tokens = ({ usage }) => html`
  <${Figure} label=${t('tokens in, not cached', '未缓存输入 token')} value=${number(usage.input - (usage.cached ?? 0))} />
  <${Figure} label=${t('tokens in, cached', '已缓存输入 token')} value=${number(usage.cached)} />
  <${Figure} label=${t('tokens out', '输出 token')} value=${number(usage.output)} />
  <${Figure} label=${t('from the cache', '缓存命中')} value=${usage.input ? percent((usage.cached ?? 0) / usage.input) : '–'} />`;

/** @param {Usage} usage */
export const spent = ({ input, output, cached = 0 }) => t(`Tokens: ${number(input - cached)} in, ${number(cached)} more from the cache, ${number(output)} out`,
  `Token：输入 ${number(input - cached)}，另有 ${number(cached)} 来自缓存，输出 ${number(output)}`);

/** A trace has each stage's length but not its start, so the bars are laid end to end. @param {Stage[]} list */
function waterfall(list) {
  const ends = list.map((_, i) => list.slice(0, i + 1).reduce((sum, stage) => sum + (stage.took_ns ?? 0), 0));
  const share = (/** @type {number} */ ns) => `${99 * ns / (ends.at(-1) || 1)}%`;
  return html`
    <ol class="waterfall">${list.map(({ name, status, reason, took_ns: took = 0, usage }, i) => html`
      <li>
        <span>${named(stages, name)}</span>
        <span class="meter">${took > 0 && html`<i class=${tones[status] ?? 'plain'} style=${{ marginLeft: share(ends[i] - took), width: share(took) }} />`}</span>
        <small>${status !== 'ok' && html`<${Status} status=${status} reason=${reason} />`} ${took > 0 && duration(took)}</small>
        ${(reason || usage) && html`<small class="muted note">${[reason, usage && spent(usage)].filter(Boolean).join(' · ')}</small>`}
      </li>`)}
    </ol>`;
}

/** @param {{id: string}} props */
const Prompt = ({ id }) => show(useLoad(() => api.why({ trace: id }), [id]), ({ trace, given }) => trace && given.length > 0 && html`
  <${Card} title=${t('What the model was given', '交给模型的内容')}><${Given} given=${given} trace=${trace} /><//>`);

/** @param {{id: string}} props */
export const Turn = ({ id }) => show(useLoad(() => api.trace(id), [id]), (trace) => {
  const hits = trace.stages.flatMap((stage) => stage.candidates ?? []).filter(({ score }) => score > 0);
  return html`
    <${Card} title=${moment(trace.time)} actions=${html`<${Status} status=${trace.status} reason=${trace.reason} />`}>
      ${(trace.input || trace.reply) && html`
        <div class="context">${trace.input && html`<p class="verbatim user">${trace.input}</p>`}${trace.reply && html`<${Markdown} text=${trace.reply} />`}</div>`}
      ${trace.reason && !stopped(trace.reason) && html`<${Notice}>${trace.reason}<//>`}
      <div class="figures"><${Figure} label=${t('in all', '总耗时')} value=${duration(trace.took_ns)} /><${Tokens} usage=${trace.usage} /></div>
    <//>
    <${Prompt} id=${id} />
    <${Card} title=${t('Stages', '各个步骤')}>${waterfall(trace.stages)}<//>
    ${hits.length > 0 && html`<${Card} title=${t('How recall ranked it', '回想的排序依据')}><${Hits} hits=${hits} /><//>`}`;
});
