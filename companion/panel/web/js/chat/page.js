import * as api from '../api.js';
import { useCell } from '../lib/cell.js';
import { t } from '../lib/i18n.js';
import { useLoad, usePaged } from '../lib/load.js';
import { link } from '../lib/router.js';
import { html, useEffect, useRef, useState } from '../lib/view.js';
import { PersonaPicker, pick, usePersonas } from '../personas/picker.js';
import { server } from '../server.js';
import { Button } from '../ui/button.js';
import { Avatar } from '../ui/icon.js';
import { Markdown } from '../ui/markdown.js';
import { Notice, show } from '../ui/page.js';
import { Composer } from './composer.js';
import { Sessions } from './sessions.js';
import { fresh, openChat, send, sentPictures, session, speaker } from './state.js';
import { Thread } from './thread.js';

/** @param {{persona: Persona, name: string}} props */
function Greeting({ persona, name }) {
  const { data } = useLoad(() => api.greeting(name, persona.id), [name, persona.id]);
  return html`
    <div class="greeting">
      <${Avatar} of=${persona} size="large" />
      ${data && html`<${Markdown} text=${data.text || t('What is on your mind?', '想聊点什么？')} />`}
    </div>`;
}

/** @param {{persona: Persona, name: string}} props */
function Conversation({ persona, name }) {
  const { model, memory } = useCell(server);
  const loaded = usePaged(async (after) => (memory ? api.messages({ session: name, after }) : { items: [] }), [name, memory]);
  const stored = (loaded.data ?? []).filter((message) => (message.state ?? 'live') === 'live').reverse();
  const newest = Math.max(0, ...stored.filter((message) => message.role === 'assistant').map((message) => message.num));
  const unstored = useCell(fresh).filter((exchange) => exchange.session !== name || exchange.after >= newest);
  for (const { after, images } of fresh.value.filter((exchange) => !unstored.includes(exchange))) {
    const message = stored.find(({ num }) => num > after);
    if (message?.attachments) sentPictures.set(message.num, images);
  }
  useEffect(() => void (unstored.length < fresh.value.length && fresh.set(unstored)), [newest]);
  const mine = unstored.filter((exchange) => exchange.session === name);
  const scroller = useRef(/** @type {HTMLElement | null} */ (null));
  /** @param {import('./composer.js').Said} said */
  const onSend = (said) => {
    scroller.current?.scrollTo(0, 0); // which is its end: it is laid out from the bottom
    return send(said, persona.id, newest);
  };
  return html`
    <div class="thread" ref=${scroller} tabindex="0" role="log" aria-label=${t('Conversation', '对话')}>
      <div>
        ${show({ ...loaded, data: loaded.data && [] }, () => null)}
        ${loaded.data && stored.length + mine.length === 0 && html`<${Greeting} persona=${persona} name=${name} />`}
        <${Thread} stored=${stored} fresh=${mine} persona=${persona} />
      </div>
    </div>
    <div class="chat-foot stack tight">
      ${!model.ready && html`<${Notice}>${t('There is no model to answer yet.', '还没有可用的模型。')} <a href=${link('/system/models')}>${t('Choose one', '去选择')}</a><//>`}
      ${loaded.data && html`<${Composer} persona=${persona} stop=${mine.at(-1)?.stop} onSend=${onSend} />`}
    </div>`;
}

/** @param {{all: PersonaInfo[]}} props */
function Chat({ all }) {
  const info = pick(all, useCell(speaker));
  const name = useCell(session);
  const persona = useLoad(() => api.persona(info.id), [info.id]);
  const [listing, setListing] = useState(false);
  return html`
    <header class="chat-head">
      <h1 class="unseen">${t('Chat', '聊天')}</h1>
      <${Avatar} of=${info} /><${PersonaPicker} all=${all} value=${info.id} onChange=${(/** @type {string} */ id) => openChat(id)} />
      <${Button} kind="quiet" icon="History" label=${t('Conversations', '历史对话')} onClick=${() => setListing(true)} />
      <${Button} kind="quiet" icon="Plus" label=${t('New conversation', '新对话')} onClick=${() => openChat(speaker.value)} />
    </header>
    ${show(persona, (data) => html`<${Conversation} key=${name} persona=${data} name=${name} />`)}
    ${listing && html`<${Sessions} onClose=${() => setListing(false)} />`}`;
}

export const ChatPage = () => html`<div class="chat">${show(usePersonas(), (all) => html`<${Chat} all=${all} />`)}</div>`;
