// The open conversation. A reply goes on arriving while the user looks at another page.
import * as api from '../api.js';
import { Cell, preference } from '../lib/cell.js';
import { go } from '../lib/router.js';

const newSession = () => `panel-${crypto.getRandomValues(new Uint32Array(2)).join('')}`;

export const session = preference('session', newSession());

/** The id of the persona that answers; empty for the default one. */
export const speaker = preference('persona', '');

/** Opens a conversation, or a new one. @param {string} persona @param {string} [name] */
export function openChat(persona, name = newSession()) {
  speaker.set(persona);
  session.set(name);
  go('/chat');
}

/**
 * @typedef {object} Exchange one that the stored messages do not show yet
 * @property {string} session
 * @property {number} after the num of the newest stored message before it
 * @property {string} text
 * @property {string[]} images
 * @property {string} reply
 * @property {boolean} [unsaved]
 * @property {AbortController} [stop] while the reply is arriving
 */

export const fresh = new Cell(/** @type {Exchange[]} */ ([]));

/** The pictures sent from this tab, by their message's num. Without a vision model the server keeps none. @type {Map<number, string[]>} */
export const sentPictures = new Map();

/** Holds one turn. One that fails or is stopped leaves nothing behind. @param {{text: string, images: string[]}} said @param {string} persona @param {number} after */
export async function send(said, persona, after) {
  const stop = new AbortController();
  /** @type {Exchange} */
  const exchange = { ...said, session: session.value, after, reply: '', stop };
  /** @param {Partial<Exchange>} fields */
  const update = (fields) => {
    Object.assign(exchange, fields);
    fresh.set([...fresh.value]);
  };
  session.set(session.value); // a new conversation is now worth coming back to
  fresh.set([...fresh.value, exchange]);
  try {
    const { text, unsaved } = await api.chat({ ...said, session: exchange.session, persona }, { signal: stop.signal, onDelta: (delta) => update({ reply: exchange.reply + delta }) });
    update({ reply: text, unsaved, stop: undefined });
  } catch (error) {
    fresh.set(fresh.value.filter((other) => other !== exchange));
    throw error;
  }
}
