// The filters of a list of memories. They are kept in the address, so Back returns to them.
import { shifted } from '../lib/format.js';
import { choices, t } from '../lib/i18n.js';
import { useSettled } from '../lib/load.js';
import { useQuery } from '../lib/router.js';
import { html } from '../lib/view.js';
import { pools } from '../server.js';
import { Select } from '../ui/fields.js';
import { kinds } from './names.js';

/** No pool has this name, since names hold no control characters. */
const EVERY_POOL = '\t';

export const unfiltered = { q: '', kind: '', status: 'active', pool: EVERY_POOL, since: '', until: '', open: '' };

/** @type {() => [string, string]} */
export const any = () => ['', t('Any', '全部')];

export function useFilters() {
  const [filter, change] = useQuery(unfiltered);
  const { kind, pool, since, until } = filter;
  /** @param {keyof unfiltered} name */
  const bind = (name) => ({ value: filter[name], onChange: (/** @type {string} */ value) => change({ [name]: value }) });
  return {
    filter,
    change,
    bind,
    query: { q: useSettled(filter.q.trim()), kind, pool: pool === EVERY_POOL ? undefined : pool, since, until: shifted(until, 1) },
    kindAndPool: html`
      <${Select} label=${t('Kind', '类型')} options=${[any(), ...choices(kinds)]} ...${bind('kind')} />
      ${pools().length > 1 && html`<${Select} label=${t('Scope', '范围')} options=${[[EVERY_POOL, any()[1]], ...pools()]} ...${bind('pool')} />`}`,
  };
}
