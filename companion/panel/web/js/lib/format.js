// Dates and numbers as people read them.
import { locale, t } from './i18n.js';

const DAY = 86_400_000;

/** @typedef {string | number | Date} Time */

/** @param {Time} time @param {Intl.DateTimeFormatOptions} options */
const show = (time, options) => new Date(time).toLocaleString(locale(), options);

/** @param {Time} time */
export const day = (time) => show(time, { dateStyle: 'medium' });
/** @param {Time} time */
export const shortDay = (time) => show(time, { month: 'short', day: 'numeric' });
/** @param {Time} time */
export const month = (time) => show(time, { year: 'numeric', month: 'long' });
/** @param {Time} time */
export const clock = (time) => show(time, { timeStyle: 'short' });
/** @param {Time} time */
export const moment = (time) => show(time, { dateStyle: 'medium', timeStyle: 'short' });

/** Says how far off a time is, or its date if that is over a week. @param {Time} time */
export function relative(time) {
  const ms = new Date(time).getTime() - Date.now();
  const words = new Intl.RelativeTimeFormat(locale(), { numeric: 'auto' });
  if (Math.abs(ms) < 60_000) return t('just now', '刚刚');
  if (Math.abs(ms) < 3_600_000) return words.format(Math.trunc(ms / 60_000), 'minute');
  if (Math.abs(ms) < DAY) return words.format(Math.trunc(ms / 3_600_000), 'hour');
  const days = Math.round((new Date(time).setHours(0, 0, 0, 0) - new Date().setHours(0, 0, 0, 0)) / DAY);
  return Math.abs(days) < 7 ? words.format(days, 'day') : day(time);
}

/** Shows a span, whose end is not part of it, by its days in the owner's zone. @param {{from: string, to: string}} span */
export function days(span) {
  const wall = (/** @type {string} */ time) => new Date(time.slice(0, 19)).getTime();
  const from = wall(span.from);
  return new Intl.DateTimeFormat(locale(), { dateStyle: 'medium' }).formatRange(from, Math.max(from, wall(span.to) - 1));
}

/** Returns the date of a later day, as a date field holds it. @param {string} date @param {number} later */
export const shifted = (date, later) => new Date(Date.parse(date) + later * DAY).toJSON()?.slice(0, 10) ?? '';

/** @param {number} [ns] */
export function duration(ns = 0) {
  const ms = ns / 1e6;
  return ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
}

/** @param {number} [n] */
export const number = (n = 0) => n.toLocaleString(locale());
/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;
/** @param {number} n */
export const bytes = (n) => (n < 1 << 20 ? `${Math.ceil(n / 1024)} KB` : `${(n / (1 << 20)).toFixed(1)} MB`);
