// Messages as they were said: among their neighbours, and as the results of a search.
import * as api from '../api.js';
import { openChat } from '../chat/state.js';
import { moment } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html, useState } from '../lib/view.js';
import { server } from '../server.js';
import { Button } from '../ui/button.js';
import { show } from '../ui/page.js';
import { who } from './card.js';
import { forget } from './forget.js';
import { matched } from './marked.js';

/** @param {Message[]} messages @param {(message: Message) => import('../lib/view.js').View} text */
export const bubbles = (messages, text) => messages.filter((message) => message.text).map((message) => html`
  <p class="verbatim ${message.role}"><span class="unseen">${who(message)}: </span>${text(message)}</p>`);

/** @param {{num: number, query: string}} props */
const Around = ({ num, query }) => show(useLoad(() => api.messages({ around: num }), [num]), ({ items }) => html`
  <div class="context">${bubbles(items, (message) => matched(message.text, message.num === num ? query : ''))}</div>`);

/** @param {{message: Message, query: string}} props */
export function FoundMessage({ message, query }) {
  const [around, setAround] = useState(false);
  const { id, num, session, persona = '', role } = message;
  const speaker = message.speaker || (role === 'assistant' && server.value.personas?.[`persona:${persona}`]) || who(message);
  return html`
    <li class="stack tight">
      <div class="row spread">
        <small class="muted"><strong>${speaker}</strong> · ${moment(message.time)}</small>
        <${Button} kind="quiet" icon="Trash2" label=${t('Forget this message', '忘掉这条消息')} onClick=${() => forget({ messages: [{ session, id }] })} />
      </div>
      ${around ? html`<${Around} num=${num} query=${query} />` : html`<p class="verbatim">${matched(message.text, query)}</p>`}
      <div class="row">
        <${Button} kind="small" aria-pressed=${around} onClick=${() => setAround(!around)}>${t('In context', '看上下文')}<//>
        ${session && html`<${Button} kind="small" icon="MessageCircle" onClick=${() => openChat(persona, session)}>${t('Open the conversation', '打开对话')}<//>`}
      </div>
    </li>`;
}
