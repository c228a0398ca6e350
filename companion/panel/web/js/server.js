// What every page knows of the server. It is read before any page is shown, and again on each refresh.
import { Cell } from './lib/cell.js';
import { t } from './lib/i18n.js';

export const server = new Cell(/** @type {State} */ ({}));

/** Names the files of the page that the server has now. */
export const build = new Cell('');

/** The owner's pools as the options of a select, the default one first. @returns {[string, string][]} */
export const pools = () => [
  ['', t('Shared', '共用')],
  ...server.value.pools.flatMap(({ pool }) => (pool ? [/** @type {[string, string]} */ ([pool, pool])] : [])),
];
