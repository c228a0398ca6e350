import * as api from '../api.js';
import { days, relative } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html } from '../lib/view.js';
import { mark } from '../memory/actions.js';
import { Opener } from '../memory/card.js';
import { Button } from '../ui/button.js';
import { Card, Page, show } from '../ui/page.js';
import { Coming } from './coming.js';
import { Diary } from './diary.js';
import { Mood } from './mood.js';
import { Outbox } from './outbox.js';

/** @param {Memory[]} threads */
const open = (threads) => (threads.length ? html`
  <ul class="lines">${threads.map((memory) => html`
    <li class="row" key=${memory.id}>
      <div class="grow"><${Opener} id=${memory.id}>${memory.summary}<//><small class="muted">${memory.planned ? days(memory.planned) : relative(memory.mentioned)}</small></div>
      <${Button} icon="Check" label=${t('Mark as settled', '标为已了结')} onClick=${() => mark(memory, { op: 'close' })} />
    </li>`)}
  </ul>` : html`<p class="muted">${t('Nothing is open.', '暂时没有。')}</p>`);

const Threads = () => show(useLoad(api.agenda), ({ threads, agenda, intentions }) => html`
  <div class="halves top">
    <${Card} title=${t('Open in your life', '你的事')} lead=${t('What it means to ask you about.', '它惦记着、想问问你的事。')}>${open(threads)}<//>
    <${Card} title=${t('Its own agenda', '它的打算')} lead=${t('What it promised, or meant to do.', '它答应过或打算做的事。')}>
      ${(agenda.length > 0 || !intentions.length) && open(agenda)}
      ${intentions.length > 0 && html`<h3>${t('To ask next time', '下次想问')}</h3><ul class="lines">${intentions.map(({ next }) => html`<li>${next}</li>`)}</ul>`}
    <//>
  </div>`);

export const LifePage = () => html`
  <${Page} title=${t('Mood and life', '心情与生活')} lead=${t('What goes on between your conversations.', '在两次聊天之间，它过得怎么样。')} tabs=${[
    ['mood', t('Mood', '心情'), Mood],
    ['diary', t('Diary', '日记'), Diary],
    ['threads', t('Threads', '惦记的事'), Threads],
    ['coming', t('Coming up', '提醒和日子'), Coming],
    ['outbox', t('Outbox', '主动消息'), Outbox],
  ]} />`;
