// The prompt that a card makes, redrawn while it is edited.
import * as api from '../api.js';
import { number } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { reason } from '../lib/load.js';
import { html, useEffect, useState } from '../lib/view.js';
import { Text } from '../ui/fields.js';
import { Card, Notice, show, Tag } from '../ui/page.js';

/** @param {string} title @param {string} text */
const part = (title, text) => text && html`<div class="stack tight"><h3>${title}</h3><pre>${text}</pre></div>`;

/** @param {{card: PersonaCard}} props */
export function PromptPreview({ card }) {
  const [sample, setSample] = useState('');
  const [state, setState] = useState(/** @type {import('../lib/load.js').Loaded<Preview>} */ ({}));
  useEffect(() => {
    let wanted = true;
    const timer = setTimeout(async () => {
      const next = await api.previewPersona({ ...card, avatar: undefined, files: undefined }, sample).then((data) => ({ data }), (error) => ({ error: reason(error) }));
      if (wanted) setState(next);
    }, state.data ? 300 : 0);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [card, sample]);
  return html`
    <div class="preview" tabindex="0" role="region" aria-label=${t('Prompt preview', '提示词预览')}>
      <${Card} title=${t('Prompt preview', '提示词预览')} actions=${!!state.data?.tokens && html`<${Tag}>${t('about', '约')} ${number(state.data.tokens)} tokens<//>`}>
        <${Text} label=${t('Try a message', '试一条消息')} placeholder=${t('See what it triggers', '看看会触发什么')} value=${sample} onChange=${setSample} />
        ${show(state, (preview) => (preview.problem ? html`<${Notice}>${preview.problem}<//>` : html`
          ${preview.lore.length > 0 && html`<div class="row tags">${preview.lore.map((name) => html`<${Tag} tone="plum" icon="BookOpen">${name}<//>`)}</div>`}
          ${part(t('With the message', '随消息发送'), preview.message)}
          ${part(t('System text', '系统提示'), preview.system)}
          ${preview.opening.map(({ role, text }) => part(role, text))}`))}
      <//>
    </div>`;
}
