// The open conversation. A reply goes on arriving while the user looks at another page.
import * as api from '../api.js';
import { Cell, preference } from '../lib/cell.js';
import { draft, draftsOf } from '../lib/draft.js';
import { reason } from '../lib/fault.js';
import { refused } from '../lib/http.js';
import { t } from '../lib/i18n.js';
import { go, route } from '../lib/router.js';
import { toast } from '../ui/toast.js';

const newID = () => `panel-${crypto.getRandomValues(new Uint32Array(2)).join('')}`;

export const session = preference('session', newID());
session.set(session.value); // so that a reload finds its draft

/** The id of the persona that answers; empty for the default one. */
export const speaker = preference('persona', '');

/** Opens a conversation, or a new one. @param {string} persona @param {string} [name] */
export function openChat(persona, name = newID()) {
  speaker.set(persona);
  session.set(name);
  go('/chat');
}

/**
 * @typedef {object} Said a message that has not been answered
 * @property {string} text
 * @property {string[]} images
 * @property {string} persona
 * @property {string} [id] under which it was sent before; the server stores an id once
 * @property {{stopped: boolean, why: string}} [back] why it has come back to the box
 */

/** The box of a conversation. @param {string} name @returns {Cell<Said | undefined>} */
export const box = (name) => draft(`chat ${name}`);

/** @returns {[string, Said][]} */
export const unsent = () => draftsOf('chat ');

/** @typedef {Said & {id: string, session: string, reply: string, unsaved?: boolean, lost?: boolean, stop?: AbortController}} Exchange stop is set while the reply is arriving */

/** The exchanges that the stored messages do not show yet. */
export const fresh = new Cell(/** @type {Exchange[]} */ ([]));

/** What the server does not keep of this tab's exchanges, by their message's id. @type {Map<string, Partial<Answer> & {images: string[]}>} */
export const extras = new Map();

/** Puts a message back in its own box, before what was typed since. @param {string} name @param {Said} said */
function giveBack(name, said) {
  const since = box(name).value;
  box(name).set(since ? { ...said, id: undefined, text: [said.text, since.text].filter(Boolean).join('\n'), images: [...said.images, ...since.images] } : said);
  if (session.value === name && ['', 'chat'].includes(route.value.page)) return;
  toast(t('A message got no reply. It is back in its conversation.', '有一条消息没有收到回复，已放回它所在的对话。'),
    { failed: true, action: [t('Open', '打开'), () => openChat(said.persona, name)] });
}

/** Holds one turn. If it fails or is stopped, the message returns to its box. @param {string} name @param {Said} message */
export async function send(name, { text, images, persona, id = newID() }) {
  const said = { text, images, persona, id };
  const stop = new AbortController();
  /** @type {Exchange} */
  const exchange = { ...said, session: name, reply: '', stop };
  /** @param {Partial<Exchange>} fields */
  const update = (fields) => {
    Object.assign(exchange, fields);
    fresh.set([...fresh.value]);
  };
  const ask = () => {
    update({ reply: '' });
    return api.chat({ ...said, session: name }, { signal: stop.signal, onDelta: (delta) => update({ reply: exchange.reply + delta }) });
  };
  draft(`sending ${name}`).set(said);
  extras.set(id, { images });
  fresh.set([...fresh.value, exchange]);
  try {
    const answer = await ask().catch((error) => (refused(error, 'broken') ? ask() : Promise.reject(error)));
    extras.set(id, { ...answer, text: '', images });
    update({ reply: answer.text, unsaved: answer.unsaved, lost: answer.lost, stop: undefined });
  } catch (error) {
    fresh.set(fresh.value.filter((other) => other !== exchange));
    giveBack(name, { ...said, back: { stopped: stop.signal.aborted, why: reason(error) } });
  } finally {
    draft(`sending ${name}`).set(undefined);
  }
}

/** Takes up the turns that a reload cut short. */
export function resume() {
  for (const [name, said] of /** @type {[string, Said][]} */ (draftsOf('sending '))) {
    if (!fresh.value.some(({ id }) => id === said.id)) send(name, said);
  }
}
