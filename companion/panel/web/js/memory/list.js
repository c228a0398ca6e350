// All memories, searched and filtered.
import * as api from '../api.js';
import { startOf } from '../lib/format.js';
import { choices, t } from '../lib/i18n.js';
import { usePaged, useSettled } from '../lib/load.js';
import { html, useState } from '../lib/view.js';
import { pools } from '../server.js';
import { Button } from '../ui/button.js';
import { Select, Text } from '../ui/fields.js';
import { Empty, show } from '../ui/page.js';
import { Search } from '../ui/search.js';
import { cards } from './card.js';
import { kinds, statuses } from './names.js';

/** No pool has this name, since names hold no control characters. */
const EVERY_POOL = '\t';

const unfiltered = { q: '', kind: '', status: 'active', pool: EVERY_POOL, since: '', until: '' };

export function List() {
  const [filter, setFilter] = useState(unfiltered);
  const [filtering, setFiltering] = useState(false);
  const query = { ...filter, q: useSettled(filter.q.trim()), pool: filter.pool === EVERY_POOL ? undefined : filter.pool, since: startOf(filter.since), until: startOf(filter.until, 1) };
  const list = usePaged((after) => api.memories({ ...query, after, limit: 30 }), [query]);
  /** @param {keyof unfiltered} name */
  const bind = (name) => ({ value: filter[name], onChange: (/** @type {string} */ value) => setFilter({ ...filter, [name]: value }) });
  const any = ['', t('Any', '全部')];
  const toggle = () => {
    setFilter({ ...unfiltered, q: filter.q });
    setFiltering(!filtering);
  };
  return html`
    <div class="row">
      <${Search} label=${t('Search memories', '搜索记忆')} ...${bind('q')} />
      <${Button} aria-expanded=${filtering} onClick=${toggle}>${filtering ? t('Clear filters', '清除筛选') : t('Filters', '筛选')}<//>
    </div>
    ${filtering && html`
      <div class="fields filters">
        <${Select} label=${t('Kind', '类型')} options=${[any, ...choices(kinds)]} ...${bind('kind')} />
        <${Select} label=${t('Status', '状态')} options=${[any, ...choices(statuses)]} ...${bind('status')} />
        <${Select} label=${t('Scope', '范围')} options=${[[EVERY_POOL, any[1]], ...pools()]} ...${bind('pool')} />
        <${Text} type="date" label=${t('From', '起始日期')} ...${bind('since')} />
        <${Text} type="date" label=${t('To', '截止日期')} ...${bind('until')} />
      </div>`}
    ${show(list, cards, query.q || filtering
      ? html`<${Empty} icon="Search" title=${t('No memory matches', '没有符合的记忆')}>${t('“Try a query” also searches the conversations themselves.', '“试着回想”还会搜索对话原文。')}<//>`
      : html`<${Empty} icon="BookOpen" title=${t('Nothing remembered yet', '还没有记忆')}>${t('Memories appear a little after you talk, each with the words that it came from.', '聊过之后不久，记忆就会出现在这里，每一条都附有你的原话。')}<//>`)}`;
}
