// Every text is written where it is used, in both languages, so neither can lack one.
import { preference } from './cell.js';

export const language = preference('language', navigator.language.startsWith('zh') ? 'zh' : 'en');

/** @param {string} en @param {string} zh */
export const t = (en, zh) => (language.value === 'zh' ? zh : en);

/** The locale of dates and numbers: the browser's own, if it is of the chosen language. */
export const locale = () => (navigator.language.startsWith(language.value) ? navigator.language : t('en', 'zh-CN'));

/** @typedef {Record<string, [en: string, zh: string]>} Names */

/** Translates one of the server's words. An unknown one is shown as it came. @param {Names} names @param {string} key */
export const named = (names, key) => (Object.hasOwn(names, key) ? t(...names[key]) : key);

/** Turns names into the options of a select. @param {Names} names @returns {[string, string][]} */
export const choices = (names) => Object.keys(names).map((key) => [key, named(names, key)]);

/** @param {number} n @param {string} one @param {string} many @param {string} zh */
export const count = (n, one, many, zh) => `${n.toLocaleString(locale())} ${t(n === 1 ? one : many, zh)}`;
