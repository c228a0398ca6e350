import * as api from '../api.js';
import { day, days, relative } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { byLimit, useLoad, usePaged } from '../lib/load.js';
import { html } from '../lib/view.js';
import { mark, opened } from '../memory/actions.js';
import { Opener } from '../memory/card.js';
import { Button } from '../ui/button.js';
import { Card, Empty, Page, show } from '../ui/page.js';
import { Mood } from './mood.js';
import { Outbox } from './outbox.js';

const Diary = () => show(usePaged(byLimit(async (limit) => (await api.diary(limit)).entries, 500)), (entries) => entries.map(({ id, date, text }) => html`
  <${Card} key=${id} title=${day(`${date}T12:00`)} actions=${html`<${Button} kind="quiet small" onClick=${() => opened.set(id)}>${t('Sources', '查看来源')}<//>`}>
    <p class="diary verbatim">${text}</p>
  <//>`), html`<${Empty} icon="BookHeart" title=${t('The diary is still blank', '日记还是空白的')}>${t('With the diary on in the settings, a day on which you talked gets a page.', '在设置中开启日记后，聊过天的日子都会有一页。')}<//>`);

/** @param {Memory[]} threads */
const open = (threads) => (threads.length ? html`
  <ul class="lines">${threads.map((memory) => html`
    <li class="row" key=${memory.id}>
      <div class="grow"><${Opener} id=${memory.id}>${memory.summary}<//><small class="muted">${memory.planned ? days(memory.planned) : relative(memory.mentioned)}</small></div>
      <${Button} icon="Check" label=${t('Mark as settled', '标为已了结')} onClick=${() => mark(memory, { op: 'close' })} />
    </li>`)}
  </ul>` : html`<p class="muted">${t('Nothing is open.', '暂时没有。')}</p>`);

const Threads = () => show(useLoad(api.agenda), ({ threads, agenda }) => html`
  <div class="halves">
    <${Card} title=${t('Open in your life', '你的事')} lead=${t('What it means to ask you about.', '它惦记着、想问问你的事。')}>${open(threads)}<//>
    <${Card} title=${t('Its own agenda', '它的打算')} lead=${t('What it promised, or meant to do.', '它答应过或打算做的事。')}>${open(agenda)}<//>
  </div>`);

export const LifePage = () => html`
  <${Page} title=${t('Mood and life', '心情与生活')} lead=${t('What goes on between your conversations.', '在两次聊天之间，它过得怎么样。')} tabs=${[
    ['mood', t('Mood', '心情'), Mood],
    ['diary', t('Diary', '日记'), Diary],
    ['threads', t('Threads', '惦记的事'), Threads],
    ['outbox', t('Outbox', '主动消息'), Outbox],
  ]} />`;
