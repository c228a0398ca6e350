// Reviews in the background.
import * as api from '../api.js';
import { relative } from '../lib/format.js';
import { count, named, t } from '../lib/i18n.js';
import { byLimit, usePaged, usePolling } from '../lib/load.js';
import { html } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { Empty, show, Tag } from '../ui/page.js';

/** @type {import('../lib/i18n.js').Names} */
const states = { failed: ['Failed', '失败'], running: ['Running', '进行中'], queued: ['Queued', '排队中'], done: ['Done', '完成'] };
/** @type {Record<string, string>} */
const tones = { failed: 'bad', running: 'blue', queued: 'warn', done: 'good' };

/** Those that need attention come first. */
async function read() {
  const order = Object.keys(states);
  return (await api.jobs()).items.sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state) || b.id - a.id);
}

/** @param {Job} job */
const row = (job) => html`
  <li class="stack tight" key=${job.id}>
    <div class="row">
      <${Tag} tone=${tones[job.state]}>${named(states, job.state)}<//>
      <span class="fill">${count(job.messages, 'message', 'messages', '条消息')}${!!job.set_aside && t(`, ${job.set_aside} set aside`, `，${job.set_aside} 条被搁置`)}</span>
      <small class="muted">${job.state === 'queued' && job.due ? t(`next try: ${relative(job.due)}`, `下次尝试：${relative(job.due)}`) : relative(job.updated)}</small>
      ${(job.state === 'failed' || !!job.set_aside) && html`<${Button} kind="small" icon="RefreshCw" onClick=${() => api.retry(job.id)}>${t('Retry', '重试')}<//>`}
    </div>
    ${job.reason && html`<p class="small muted verbatim">${job.reason}</p>`}
  </li>`;

export function Jobs() {
  const jobs = usePaged(byLimit(read, Infinity));
  usePolling(!!jobs.data?.some(({ state }) => state === 'queued' || state === 'running'), 2000);
  return show(jobs, (list) => html`<ul class="card lines">${list.map(row)}</ul>`,
    html`<${Empty} icon="RefreshCw" title=${t('No jobs', '没有任务')}>${t('A review starts a little after you stop talking.', '你停下来不久，整理就会开始。')}<//>`);
}
