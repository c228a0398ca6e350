// A length of time, with its unit spelt out: "6m" is too easily meant as months.
import { choices, t } from '../lib/i18n.js';
import { html, useState } from '../lib/view.js';
import { Numeric } from '../ui/fields.js';

/** @type {import('../lib/i18n.js').Names} */
const names = { second: ['seconds', '秒'], minute: ['minutes', '分钟'], hour: ['hours', '小时'], day: ['days', '天'], month: ['months', '个月'], year: ['years', '年'] };
/** @type {Record<string, number>} */
const sizes = { second: 1, minute: 60, hour: 3600, day: 86_400, month: 30 * 86_400, year: 365 * 86_400 };
/** @type {Record<string, number>} */
const letters = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };

/** Reads a setting such as 1m30s. @param {string} text */
export const seconds = (text) => [...text.matchAll(/(-?[\d.]+)(ms|[smhd])/g)].reduce((sum, [, n, letter]) => sum + Number(n) * letters[letter], 0);

/** @param {{label: string, value: string, onChange: (value: string) => void, long?: boolean, disabled?: boolean}} props long is for days and more */
export function Duration({ value, onChange, long, ...rest }) {
  const length = seconds(value);
  const [chosen, choose] = useState('');
  const fitting = length ? Object.keys(sizes).findLast((unit) => length % sizes[unit] === 0) ?? 'second' : long ? 'day' : 'minute';
  const unit = chosen || fitting;
  /** @param {number | undefined} n @param {string} to */
  const set = (n, to) => {
    choose(to);
    onChange(n === undefined ? '' : `${Math.round(n * sizes[to])}s`);
  };
  const n = value === '' ? undefined : Number((length / sizes[unit]).toFixed(3));
  const units = choices(names).filter(([name]) => name === unit || (long ? sizes[name] >= sizes.day : sizes[name] <= sizes.day));
  return html`
    <${Numeric} ...${rest} min="0" step="any" value=${n} onChange=${(/** @type {number | undefined} */ typed) => set(typed, unit)} beside=${html`
      <select aria-label=${t(`Unit of: ${rest.label}`, `${rest.label}的单位`)} disabled=${rest.disabled} value=${unit}
        onChange=${(/** @type {{currentTarget: HTMLSelectElement}} */ e) => set(n, e.currentTarget.value)}>
        ${units.map(([name, text]) => html`<option value=${name}>${text}</option>`)}
      </select>`} />`;
}
