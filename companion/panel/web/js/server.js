// What every page knows of the server. It is read before any page is shown, and again on each refresh.
import { Cell } from './lib/cell.js';
import { t } from './lib/i18n.js';

export const server = new Cell(/** @type {State} */ ({}));

/** Names the files of the page that the server has now. */
export const build = new Cell('');

/** A pool's name as a person would say it. @param {string} pool */
export function poolName(pool) {
  const persona = server.value.personas?.[pool];
  return persona ? t(`Private to ${persona}`, `${persona}的独立记忆`) : pool || t('Shared', '共用');
}

/** The owner's pools as the options of a select, the default one first. @returns {[string, string][]} */
export const pools = () => ['', ...server.value.pools.flatMap(({ pool }) => pool || [])].map((pool) => [pool, poolName(pool)]);
