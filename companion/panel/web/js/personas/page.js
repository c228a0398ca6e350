// All personas, and the import of cards.
import * as api from '../api.js';
import { refused } from '../lib/http.js';
import { named, t } from '../lib/i18n.js';
import { reason, useLoad, usePaged } from '../lib/load.js';
import { go, link, route } from '../lib/router.js';
import { html, useState } from '../lib/view.js';
import { Button, FileButton, useDrop } from '../ui/button.js';
import { confirm, Dialog } from '../ui/dialog.js';
import { Form, Text } from '../ui/fields.js';
import { Avatar } from '../ui/icon.js';
import { Notice, Page, show, Tag } from '../ui/page.js';
import { Editor } from './editor.js';

/** @type {import('../lib/i18n.js').Names} */
const outcomes = { added: ['added', '已添加'], replaced: ['updated', '已更新'], unchanged: ['already here', '已存在，没有变化'], kept: ['yours was kept', '保留了你的版本'] };

/** Imports one file, and returns what to say of it. @param {File} file */
async function importCard(file) {
  try {
    const { name, kind, outcome, warnings } = await api.importCard(file, false).catch(async (error) => {
      const body = html`<p>${t(`${file.name} has the name of one that you have already.`, `${file.name} 与已有的角色或世界书重名。`)}</p>`;
      if (refused(error, 'exists') && (await confirm({ title: t('Replace it?', '要替换吗？'), body, yes: t('Replace', '替换') }))) return api.importCard(file, true);
      throw error;
    });
    return html`
      <${Notice} tone=${warnings.length ? 'warn' : 'good'}>
        ${name}${kind === 'book' && t(' (a world book for all personas)', '（所有角色共用的世界书）')}${t(': ', '：')}${named(outcomes, outcome)}
        ${warnings.slice(0, 20).map((warning) => html`<div class="small">${warning}</div>`)}
      <//>`;
  } catch (error) {
    return html`<${Notice} tone="bad">${file.name}: ${reason(error)}<//>`;
  }
}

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
      <div class="row tags">
        ${persona.default && html`<${Tag} tone="accent" icon="Star">${t('Default', '默认')}<//>`}
        ${persona.builtin && html`<${Tag}>${t('Built in', '内置')}<//>`}
        ${persona.id === 'memory' && html`<${Tag}>${t('No character, only memory', '没有人设，只有记忆')}<//>`}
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
      <//>
    </div>`;
}

/** @param {{id: string}} props */
const Loader = ({ id }) => show(useLoad(() => api.persona(id), [id]), (persona) => html`<${Editor} key=${id} persona=${persona} />`);

export function PersonasPage() {
  const id = route.value.query.get('id');
  return id ? html`<${Loader} id=${id} />` : html`<${Gallery} />`;
}
