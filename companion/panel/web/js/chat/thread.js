// The messages of a conversation.
import * as api from '../api.js';
import { clock, day } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { html, useState } from '../lib/view.js';
import { forget } from '../memory/forget.js';
import { Button } from '../ui/button.js';
import { Avatar } from '../ui/icon.js';
import { Markdown } from '../ui/markdown.js';
import { Notice, Tag } from '../ui/page.js';
import { extras } from './state.js';
import { Why } from './why.js';

/** @typedef {import('../lib/view.js').View} View */

/** @param {{persona?: Partial<PersonaInfo>, text: string, pictures?: View, beside?: View, children?: View}} props */
const Bubble = ({ persona, text, pictures, beside, children }) => html`
  <article class="said ${persona ? 'theirs' : 'mine'}">
    ${persona && html`<${Avatar} of=${persona} />`}
    <div>
      <div class="bubble">
        <span class="unseen">${persona?.name ?? t('You', '你')}: </span>${pictures}
        ${!persona ? html`<p class="verbatim">${text}</p>` : text ? html`<${Markdown} text=${text} />` : html`<div class="loading"><i /><i /><i /></div>`}
      </div>
      ${beside}
      <div class="under">${children}</div>
    </div>
  </article>`;

/** @param {string} src */
const picture = (src) => html`<img src=${src} alt=${t('A picture', '一张图片')} />`;

/** Only a description tells that the server has the picture. @param {Message} message */
const attached = ({ id, attachments }) => extras.get(id)?.images.map(picture) ?? attachments?.map(({ type, hash, description }) => (hash && description
  ? html`<img src=${api.pictureURL(hash)} alt=${description} />`
  : html`<${Tag} icon="ImagePlus">${type === 'image' ? t('A picture was sent', '发过一张图片') : type}<//>`));

/** What the duty of care puts beside the reply to a message. @param {string} [id] */
function notices(id = '') {
  const { risk, ai_notice: notice, break_reminder: rest } = extras.get(id) ?? {};
  const care = risk && t('If you are in danger right now, please call your local emergency number, or someone you trust.', '如果你现在有危险，请马上拨打当地的急救电话，或联系你信任的人。');
  return [care, notice, rest].map((text) => text && html`<${Notice}>${text}<//>`);
}

/** @param {{greeting?: string, stored: Message[], fresh: import('./state.js').Exchange[], voice: (persona?: string) => Partial<PersonaInfo>}} props */
export function Thread({ greeting, stored, fresh, voice }) {
  const [asked, setAsked] = useState(/** @type {Message | undefined} */ (undefined));
  const dates = stored.map((message) => day(message.time));
  return html`
    ${greeting && html`<div class="opening"><${Bubble} persona=${voice(stored[0]?.persona)} text=${greeting} /></div>`}
    ${stored.map((message, i) => html`
      <div key=${message.num}>
        ${dates[i] !== dates[i - 1] && html`<p class="date">${dates[i]}</p>`}
        <${Bubble} persona=${message.role === 'assistant' ? voice(message.persona) : undefined} text=${message.text} pictures=${attached(message)}
          beside=${message.role === 'assistant' && notices(message.parent)}>
          <time>${clock(message.time)}</time>
          ${message.role === 'assistant'
            ? html`<${Button} kind="quiet small" icon="Sparkles" onClick=${() => setAsked(message)}>${t('Why did you say that?', '为什么这么说？')}<//>`
            : html`<${Button} kind="quiet small" icon="Trash2" label=${t('Forget this message', '忘掉这条消息')}
                onClick=${() => forget({ messages: [{ session: message.session, id: message.id }] })} />`}
        <//>
      </div>`)}
    ${fresh.map((exchange) => html`
      <div aria-busy=${!!exchange.stop}>
        <${Bubble} text=${exchange.text} pictures=${exchange.images.map(picture)} />
        <${Bubble} persona=${voice(exchange.persona)} text=${exchange.reply} beside=${notices(exchange.id)}>${exchange.unsaved && html`<${Tag} tone="warn">${exchange.lost ? t('Could not be saved', '没能保存') : t('Not saved yet', '尚未保存')}<//>`}<//>
      </div>`)}
    ${asked && html`<${Why} reply=${asked} onClose=${() => setAsked(undefined)} />`}`;
}
