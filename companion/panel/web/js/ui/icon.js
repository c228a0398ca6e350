import * as icons from '../../vendor/icons.js';
import { h, html } from '../lib/view.js';

/** The built-in persona's emoji, for which the panel has a drawing. */
const SUNRISE = '🌅';

/** @typedef {keyof typeof icons} IconName */

/** An ornament: screen readers pass over it. @param {{name: IconName}} props */
export const Icon = ({ name }) => html`
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">${icons[name].map(([tag, attributes]) => h(tag, attributes))}</svg>`;

/** A persona's picture, emoji or initial. An address that a card names is never fetched. @param {{of?: Partial<PersonaInfo> & {card?: PersonaCard}, size?: string}} props */
export function Avatar({ of = { id: 'companion' }, size = '' }) {
  const own = (of.card ? of.card.avatar : of.emoji) ?? '';
  const emoji = /^\p{Extended_Pictographic}/u.test(own) ? [...new Intl.Segmenter().segment(own.slice(0, 32))][0].segment : '';
  const picture = own.startsWith('data:image/') ? own : (of.avatar_url ?? (of.id === 'companion' && ['', SUNRISE].includes(emoji) ? 'icon.svg' : ''));
  if (picture) return html`<img class="avatar ${size}" src=${picture} alt="" />`;
  return html`<span class="avatar ${size}" aria-hidden="true">${emoji || (of.name?.match(/[\p{L}\p{N}]/u)?.[0].toUpperCase() ?? '·')}</span>`;
}
