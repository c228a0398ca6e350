// A query tried against the memory, with the scores that ranked each hit.
import * as api from '../api.js';
import { percent } from '../lib/format.js';
import { named, t } from '../lib/i18n.js';
import { useLoad, useSettled } from '../lib/load.js';
import { html, useState } from '../lib/view.js';
import { Toggle } from '../ui/fields.js';
import { Empty, Notice, show, Tag } from '../ui/page.js';
import { Search } from '../ui/search.js';
import { Opener } from './card.js';
import { marks, signals } from './names.js';

/** @type {Record<string, string>} */
const tones = { words: 'accent', vectors: 'blue', time: 'warn', graph: 'plum', neighbours: 'good' };

/** Each bar is as long as its hit's score, and split by the signals behind it. @param {{hits: Hit[]}} props */
export function Hits({ hits }) {
  const best = Math.max(...hits.map((hit) => hit.score)) || 1;
  return html`
    <ol class="lines">${hits.map((hit) => {
      const shares = (hit.why ?? []).filter(({ share }) => share > 0);
      const sum = shares.reduce((total, { share }) => total + share, 0);
      return html`
        <li class="stack tight">
          ${hit.memory ? html`<${Opener} id=${hit.memory}>${hit.text}<//>` : html`<p class="verbatim">${hit.text}</p>`}
          <div class="shares" style=${{ width: percent(hit.score / best) }}>
            ${shares.map(({ signal, share }) => html`<i class=${tones[signal] ?? 'plain'} style=${{ flexGrow: 100 * share / sum }} />`)}
          </div>
          <div class="row tags small">
            <strong>${hit.score.toFixed(2)}</strong><span class="muted">${hit.memory ? t('Memory', '记忆') : t('Message', '消息')}</span>
            ${shares.map(({ signal, share }) => html`<${Tag} tone=${tones[signal]}>${named(signals, signal)} ${percent(share / sum)}<//>`)}
            ${hit.marks?.map((mark) => html`<${Tag}>${named(marks, mark)}<//>`)}
          </div>
        </li>`;
    })}</ol>`;
}

/** @param {{query: string, weak: boolean}} props */
const Results = ({ query, weak }) => show(useLoad(() => api.explain(query, weak), [query, weak]), ({ hits, text, degraded }) => html`
  ${degraded.map((cause) => html`<${Notice}>${cause}<//>`)}
  ${hits.length ? html`<div class="card"><${Hits} hits=${hits} /></div>` : html`<${Empty} icon="Search" title=${t('Nothing comes to mind', '什么也没想起来')} />`}
  ${text && html`<details class="card"><summary>${t('As the model would see it', '模型会看到的内容')}</summary><pre>${text}</pre></details>`}`);

export function Probe() {
  const [text, setText] = useState('');
  const [weak, setWeak] = useState(false);
  const query = useSettled(text.trim());
  return html`
    <div class="row wide-gaps">
      <${Search} label=${t('Ask as you would in a chat', '像聊天时那样问一句')} value=${text} onChange=${setText} />
      <${Toggle} label=${t('Weak matches too', '包括较弱的匹配')} value=${weak} onChange=${setWeak} />
    </div>
    ${query ? html`<${Results} query=${query} weak=${weak} />` : html`
      <${Empty} icon="Sparkles" title=${t('See what would come to mind', '看看会想起什么')}>${t('Memories and messages are ranked as for a reply. Nothing is saved.', '记忆和消息会像真正回复时那样排序，不会保存任何内容。')}<//>`}`;
}
