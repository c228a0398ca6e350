// The messages of a conversation.
import * as api from '../api.js';
import { clock, day } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { html, useState } from '../lib/view.js';
import { forget } from '../memory/actions.js';
import { Button } from '../ui/button.js';
import { Avatar } from '../ui/icon.js';
import { Markdown } from '../ui/markdown.js';
import { Tag } from '../ui/page.js';
import { sentPictures } from './state.js';
import { Why } from './why.js';

/** @typedef {import('../lib/view.js').View} View */

/** @param {{persona?: Persona, text: string, pictures?: View, children?: View}} props */
const Bubble = ({ persona, text, pictures, children }) => html`
  <article class="said ${persona ? 'theirs' : 'mine'}">
    ${persona && html`<${Avatar} of=${persona} />`}
    <div>
      <div class="bubble">
        <span class="unseen">${persona?.name ?? t('You', '你')}: </span>${pictures}
        ${!persona ? html`<p class="verbatim">${text}</p>` : text ? html`<${Markdown} text=${text} />` : html`<div class="loading"><i /><i /><i /></div>`}
      </div>
      <div class="under">${children}</div>
    </div>
  </article>`;

/** @param {string} src */
const picture = (src) => html`<img src=${src} alt=${t('A picture', '一张图片')} />`;

/** Only a description tells that the server has the picture. @param {Message} message */
const attached = ({ num, attachments }) => sentPictures.get(num)?.map(picture) ?? attachments?.map(({ type, hash, description }) => (hash && description
  ? html`<img src=${api.pictureURL(hash)} alt=${description} />`
  : html`<${Tag} icon="ImagePlus">${type === 'image' ? t('A picture was sent', '发过一张图片') : type}<//>`));

/** @param {{stored: Message[], fresh: import('./state.js').Exchange[], persona: Persona}} props */
export function Thread({ stored, fresh, persona }) {
  const [asked, setAsked] = useState(/** @type {Message | undefined} */ (undefined));
  const dates = stored.map((message) => day(message.time));
  return html`
    ${stored.map((message, i) => html`
      <div key=${message.num}>
        ${dates[i] !== dates[i - 1] && html`<p class="date">${dates[i]}</p>`}
        <${Bubble} persona=${message.role === 'assistant' ? persona : undefined} text=${message.text} pictures=${attached(message)}>
          <time>${clock(message.time)}</time>
          ${message.role === 'assistant'
            ? html`<${Button} kind="quiet small" icon="Sparkles" onClick=${() => setAsked(message)}>${t('Why did you say that?', '为什么这么说？')}<//>`
            : html`<${Button} kind="quiet small" icon="Trash2" label=${t('Forget this message', '忘掉这条消息')}
                onClick=${() => forget({ messages: [{ session: message.session, id: message.id }] }, message.text)} />`}
        <//>
      </div>`)}
    ${fresh.map((exchange) => html`
      <div aria-busy=${!!exchange.stop}>
        <${Bubble} text=${exchange.text} pictures=${exchange.images.map(picture)} />
        <${Bubble} persona=${persona} text=${exchange.reply}>${exchange.unsaved && html`<${Tag} tone="warn">${t('Not saved yet', '尚未保存')}<//>`}<//>
      </div>`)}
    ${asked && html`<${Why} reply=${asked} onClose=${() => setAsked(undefined)} />`}`;
}
