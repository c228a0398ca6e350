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
import { fresh, openChat, send, session, speaker } from './state.js';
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

/** @param {{persona: Persona, all: PersonaInfo[], name: string}} props */
function Conversation({ persona, all, name }) {
  const { model, memory } = useCell(server);
  const loaded = usePaged(async (after) => (memory ? api.messages({ session: name, after }) : { items: [] }), [name, memory]);
  const stored = (loaded.data ?? []).filter((message) => (message.state ?? 'live') === 'live').reverse();
  const answered = new Set(stored.filter(({ role }) => role === 'assistant').map(({ parent }) => parent));
  const unstored = useCell(fresh).filter(({ id, stop }) => stop || !answered.has(id));
  useEffect(() => void (unstored.length < fresh.value.length && fresh.set(fresh.value.filter(({ id, stop }) => stop || !answered.has(id)))));
  const mine = unstored.filter((exchange) => exchange.session === name);
  const shown = stored.filter((message) => !mine.some(({ id }) => id === message.id || id === message.parent));
  const begun = shown.length + mine.length > 0;
  const first = stored[0]?.persona ?? persona.id;
  const opening = useLoad(async () => (begun && memory ? api.opening(name, first) : undefined), [begun, first]).data;
  const scroller = useRef(/** @type {HTMLElement | null} */ (null));
  /** @param {import('./state.js').Said} said */
  const onSend = (said) => {
    scroller.current?.scrollTo(0, 0); // which is its end: it is laid out from the bottom
    send(name, said);
  };
  /** @param {string} [id] @returns {Partial<PersonaInfo>} */
  const voice = (id) => (!id || id === persona.id ? persona : all.find((other) => other.id === id) ?? { id, name: (id === first && opening?.deleted) || t('A deleted persona', '已删除的角色') });
  return html`
    <div class="thread" ref=${scroller} tabindex="0" role="log" aria-label=${t('Conversation', '对话')}>
      <div>
        ${show({ ...loaded, data: loaded.data && [] }, () => null)}
        ${loaded.data && !begun && html`<${Greeting} persona=${persona} name=${name} />`}
        <${Thread} greeting=${loaded.more ? '' : opening?.greeting} stored=${shown} fresh=${mine} voice=${voice} />
      </div>
    </div>
    <div class="chat-foot stack tight">
      ${!model.ready && html`<${Notice}>${t('There is no model to answer yet.', '还没有可用的模型。')} <a href=${link('/system/models')}>${t('Choose one', '去选择')}</a><//>`}
      ${opening?.deleted && html`<${Notice}>${t(`${opening.deleted} has been deleted. From here on, ${persona.name} answers.`, `${opening.deleted}已被删除，接下来由${persona.name}回复。`)}<//>`}
      ${loaded.data && html`<${Composer} name=${name} persona=${persona} stop=${mine.at(-1)?.stop} onSend=${onSend} />`}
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
    ${show(persona, (data) => html`<${Conversation} key=${name} persona=${data} all=${all} name=${name} />`)}
    ${listing && html`<${Sessions} onClose=${() => setListing(false)} />`}`;
}

export const ChatPage = () => html`<div class="chat">${show(usePersonas(), (all) => html`<${Chat} all=${all} />`)}</div>`;
