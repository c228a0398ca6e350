// All memories, searched and filtered. A search finds messages too.
import * as api from '../api.js';
import { choices, t } from '../lib/i18n.js';
import { usePaged } from '../lib/load.js';
import { html } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { Select, Text } from '../ui/fields.js';
import { Card, Empty, show } from '../ui/page.js';
import { Search } from '../ui/search.js';
import { cards } from './card.js';
import { any, unfiltered, useFilters } from './filters.js';
import { FoundMessage } from './messages.js';
import { statuses } from './names.js';

/** @param {{q: string, pool?: string, since: string, until: string}} query */
function Messages({ q, pool, since, until }) {
  const found = usePaged((after) => api.searchMessages({ q, pool, since, until, after, limit: 20 }), [q, pool, since, until]);
  return html`
    <${Card} title=${t('In your conversations', '对话里的原话')}>
      ${show(found, (messages) => html`<ul class="lines found">${messages.map((message) => html`<${FoundMessage} key=${message.num} message=${message} query=${q} />`)}</ul>`,
        html`<p class="muted">${t('No message matches.', '没有符合的消息。')}</p>`)}
    <//>`;
}

export function List() {
  const { filter, change, bind, query, kindAndPool } = useFilters();
  const list = usePaged((after) => api.memories({ ...query, status: filter.status, after, limit: query.q ? 6 : 30 }), [query, filter.status]);
  const toggle = () => change({ ...unfiltered, q: filter.q, open: filter.open ? '' : '1' });
  return html`
    <div class="row">
      <${Search} label=${t('Search memory and chats', '搜索记忆和消息')} ...${bind('q')} />
      <${Button} aria-expanded=${!!filter.open} onClick=${toggle}>${filter.open ? t('Clear filters', '清除筛选') : t('Filters', '筛选')}<//>
    </div>
    ${filter.open && html`
      <div class="fields filters">
        ${kindAndPool}
        <${Select} label=${t('Status', '状态')} options=${[any(), ...choices(statuses)]} ...${bind('status')} />
        <${Text} type="date" label=${t('From', '起始日期')} ...${bind('since')} />
        <${Text} type="date" label=${t('To', '截止日期')} ...${bind('until')} />
      </div>`}
    ${show(list, cards, query.q || filter.open
      ? html`<p class="muted">${t('No memory matches.', '没有符合的记忆。')}</p>`
      : html`<${Empty} icon="BookOpen" title=${t('Nothing remembered yet', '还没有记忆')}>${t('Memories appear a little after you talk, each with the words that it came from.', '聊过之后不久，记忆就会出现在这里，每一条都附有你的原话。')}<//>`)}
    ${query.q && html`<${Messages} ...${query} />`}`;
}
