// All personas, and the import of cards.
import * as api from '../api.js';
import { t } from '../lib/i18n.js';
import { useLoad, usePaged } from '../lib/load.js';
import { go, link, route } from '../lib/router.js';
import { html, useState } from '../lib/view.js';
import { Button, FileButton, useDrop } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import { Form, Text } from '../ui/fields.js';
import { Avatar } from '../ui/icon.js';
import { Page, show, Tag } from '../ui/page.js';
import { Books } from './books.js';
import { Editor } from './editor.js';
import { importCard, ImportQuestion } from './import.js';

function Create() {
  const [name, setName] = useState(/** @type {string | undefined} */ (undefined));
  return html`
    <${Button} icon="Plus" onClick=${() => setName('')}>${t('New persona', '新建角色')}<//>
    ${name !== undefined && html`
      <${Dialog} title=${t('New persona', '新建角色')} onClose=${() => setName(undefined)}>
        <${Form} submit=${t('Create', '创建')} onSubmit=${async () => go('/personas', { id: (await api.createPersona({ name })).id })}>
          <${Text} required autofocus maxlength="200" label=${t('Name', '名字')} value=${name} onChange=${setName} />
        <//>
      <//>`}`;
}

/** @param {PersonaInfo} persona */
const tile = (persona) => html`
  <a class="card persona" key=${persona.id} href=${link('/personas', { id: persona.id })}>
    <${Avatar} of=${persona} size="large" />
    <div class="stack tight">
      <h2 class="clip">${persona.name}</h2>
      ${persona.id === 'memory' && html`<small class="muted">${t('No character, only memory', '没有人设，只有记忆')}</small>`}
      <div class="row tags">
        ${persona.default && html`<${Tag} tone="accent" icon="Star">${t('Default', '默认')}<//>`}
        ${persona.builtin && html`<${Tag}>${t('Built in', '内置')}<//>`}
        ${persona.tags?.slice(0, 3).map((tag) => html`<${Tag}>${tag}<//>`)}
      </div>
    </div>
  </a>`;

function Gallery() {
  const [notes, setNotes] = useState(/** @type {import('../lib/view.js').View[]} */ ([]));
  /** @param {File[]} files */
  const onFiles = async (files) => {
    const said = [];
    for (const file of files) {
      said.push(await importCard(file));
      setNotes([...said]);
    }
  };
  return html`
    <div class="whole" ...${useDrop(onFiles)}>
      <${Page} title=${t('Personas', '角色')} lead=${t('Who you talk to.', '陪你说话的人。')} actions=${html`<${Create} />`}>
        <div class="drop">
          ${t('Drop a character card or a world book here: PNG, JSON or CHARX.', '把角色卡或世界书拖到这里：PNG、JSON 或 CHARX。')}
          <${FileButton} icon="Upload" accept=".png,.json,.charx" multiple onFiles=${onFiles}>${t('Import a card', '导入角色卡')}<//>
        </div>
        ${notes}
        ${show(usePaged(api.personas), (personas) => html`<div class="grid">${personas.map(tile)}</div>`)}
        <${Books} />
        <${ImportQuestion} />
      <//>
    </div>`;
}

/** @param {{id: string}} props */
const Loader = ({ id }) => show(useLoad(() => api.persona(id), [id]), (persona) => html`<${Editor} key=${id} persona=${persona} />`);

export function PersonasPage() {
  const id = route.value.query.get('id');
  return id ? html`<${Loader} id=${id} />` : html`<${Gallery} />`;
}
