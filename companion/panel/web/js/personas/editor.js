// One persona's card.
import * as api from '../api.js';
import { openChat } from '../chat/state.js';
import { useDraft } from '../lib/draft.js';
import { t } from '../lib/i18n.js';
import { readPicture } from '../lib/picture.js';
import { go, link } from '../lib/router.js';
import { html, useState } from '../lib/view.js';
import { amount } from '../memory/forget.js';
import { Button, FileButton, LinkButton } from '../ui/button.js';
import { confirm } from '../ui/dialog.js';
import { Text } from '../ui/fields.js';
import { Avatar } from '../ui/icon.js';
import { Card } from '../ui/page.js';
import { SaveBar } from '../ui/savebar.js';
import { toast } from '../ui/toast.js';
import { Fields } from './form.js';
import { PromptPreview } from './preview.js';
import { sections } from './schema.js';

/** @param {{persona: Persona, onDeleted: () => void}} props */
function Manage({ persona, onDeleted }) {
  const { id, name } = persona;
  /** @param {'reset' | 'undo'} verb @param {string} said */
  const act = (verb, said) => async () => {
    await api.personaAction(id, verb);
    toast(said);
  };
  const remove = async () => {
    const goes = amount(await api.countPrivate(id));
    const body = html`
      <p>${goes ? t(`Its private conversations and memory go with it: ${goes}.`, `它的独立对话和记忆会一并删除：${goes}。`) : t('It has no private conversations or memory.', '它没有独立的对话和记忆。')}</p>
      <p>${t('What is in the shared memory stays. This cannot be undone.', '共用记忆里的内容会保留。删除后无法撤销。')}</p>`;
    if (!(await confirm({ title: t(`Delete ${name}?`, `删除${name}？`), body, yes: t('Delete', '删除') }))) return;
    go('/personas');
    await api.deletePersona(id);
    onDeleted();
  };
  return html`
    <${Card} title=${t('The saved card', '已保存的卡片')}>
      <div class="row">${[['png', 'PNG'], ['v3', 'JSON V3'], ['v2', 'JSON V2'], ['charx', 'CHARX']].map(([format, text]) => html`
        <${LinkButton} kind="small" icon="Download" download href=${api.cardURL(id, format)}>${text}<//>`)}
      </div>
      <div class="row">
        <${Button} kind="small" icon="Copy" onClick=${async () => go('/personas', { id: (await api.personaAction(id, 'copy')).id })}>${t('Make a copy', '复制一份')}<//>
        ${persona.version > 0 && html`<${Button} kind="small" icon="Undo2" onClick=${act('undo', t('Undone', '已撤销'))}>${t('Undo the last save', '撤销上次保存')}<//>`}
        ${persona.edited && html`<${Button} kind="small" icon="RefreshCw" onClick=${act('reset', t('Back to the original', '已恢复原样'))}>${t('Reset', '恢复原样')}<//>`}
        ${!persona.builtin && html`<${Button} kind="small danger" icon="Trash2" onClick=${remove}>${t('Delete', '删除')}<//>`}
      </div>
    <//>`;
}

/** @param {{persona: Persona}} props */
export function Editor({ persona }) {
  const [draft, setDraft, latest] = /** @type {typeof useDraft<{version: number, card: PersonaCard}>} */ (useDraft)(`persona ${persona.id}`);
  const [saved, setSaved] = useState(persona); // what a save returned, until the page has read it again
  const [section, setSection] = useState(0);
  const base = saved.version > persona.version ? saved : persona;
  const { version, card } = draft ?? base;
  const edit = (/** @type {PersonaCard} */ next) => setDraft({ version, card: next });
  /** @param {boolean} overwrite */
  const save = async (overwrite) => {
    const next = await api.savePersona(persona.id, overwrite ? (await api.persona(persona.id)).version : version, card);
    const since = latest()?.card; // typing may have gone on meanwhile
    setSaved(next);
    setDraft(since && since !== card ? { version: next.version, card: since } : undefined);
  };
  const all = sections();
  const pictured = card.avatar?.startsWith('data:');
  return html`
    <div class="page">
      <header class="page-head">
        <div class="persona-title">
          <${LinkButton} kind="quiet round" icon="ArrowLeft" href=${link('/personas')} aria-label=${t('All personas', '全部角色')} />
          <${Avatar} of=${{ id: persona.id, name: card.name, card }} /><h1 class="clip">${card.name || base.name}</h1>
        </div>
        <div class="row">
          ${!persona.default && html`<${Button} icon="Star" onClick=${() => api.personaAction(persona.id, 'use')}>${t('Make default', '设为默认')}<//>`}
          <${Button} icon="MessageCircle" onClick=${() => openChat(persona.id)}>${t('Start a chat', '去聊天')}<//>
        </div>
      </header>
      ${persona.id === 'memory' && html`
        <p class="muted">${t('This one has no character of its own. It adds your memory to another program’s prompt, and leaves the voice to that program or to the model.',
          '它没有自己的人设，只把你的记忆加进其他程序的提示词里，说话的方式由那个程序或模型决定。')}</p>`}
      <div class="tabs">${all.map(([title], i) => html`<button type="button" aria-current=${i === section ? 'true' : undefined} onClick=${() => setSection(i)}>${title}</button>`)}</div>
      <div class="editor">
        <div class="stack">
          <div class="card stack">
            <${Fields} key=${section} specs=${all[section][1]} value=${card} onChange=${edit} />
            ${section === 0 && html`
              <div class="row bottom">
                ${pictured
                  ? html`<${Button} icon="X" onClick=${() => edit({ ...card, avatar: '' })}>${t('Remove picture', '移除图片')}<//>`
                  : html`<${Text} label=${t('An emoji as its face', '用表情做头像')} value=${card.avatar} onChange=${(/** @type {string} */ avatar) => edit({ ...card, avatar })} />`}
                <${FileButton} icon="ImagePlus" accept="image/*"
                  onFiles=${async (/** @type {File[]} */ [file]) => edit({ ...card, avatar: await readPicture(file, 512, 'image/png') })}>${t('Choose a picture', '选择头像图片')}<//>
              </div>`}
          </div>
          ${section === all.length - 1 && html`<${Manage} persona=${base} onDeleted=${() => setDraft(undefined)} />`}
        </div>
        <${PromptPreview} card=${card} />
      </div>
      ${draft && html`<${SaveBar} save=${save} discard=${() => setDraft(undefined)} />`}
    </div>`;
}
