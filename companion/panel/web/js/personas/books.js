// The world books that all personas share.
import * as api from '../api.js';
import { count, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html, useState } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { confirm, Dialog } from '../ui/dialog.js';
import { Form, Select } from '../ui/fields.js';
import { Card, show } from '../ui/page.js';
import { toast } from '../ui/toast.js';
import { offered, pick, usePersonas } from './picker.js';

/** Asks which persona a book is for. The id is empty for all of them. @param {{book: string, everyone?: boolean, onChoose: (id: string) => unknown, onClose: () => void}} props */
export function Whom({ book, everyone, onChoose, onClose }) {
  const [id, setID] = useState(/** @type {string | undefined} */ (undefined));
  return html`
    <${Dialog} title=${t(`Whose is the world book ${book}?`, `世界书“${book}”给谁用？`)} onClose=${onClose}>
      ${show(usePersonas(), (all) => {
        const chosen = id ?? pick(all, '').id;
        const options = [...all.map((persona) => [persona.id, offered(persona, all)]), ...(everyone ? [['', t('Every persona', '所有角色')]] : [])];
        return html`
          <${Form} submit=${t('Attach', '添加')} onSubmit=${() => onChoose(chosen)} onCancel=${onClose}>
            <${Select} label=${t('Persona', '角色')} options=${options} value=${chosen} onChange=${setID} />
          <//>`;
      })}
    <//>`;
}

/** @param {number} n */
const entriesOf = (n) => count(n, 'entry', 'entries', '个条目');

/** @param {{name: string, entries: number}} props */
function Book({ name, entries }) {
  const [giving, setGiving] = useState(false);
  /** @param {string} id */
  const give = async (id) => {
    await api.giveBook(name, id);
    setGiving(false);
    toast(t('It is now on that persona’s card alone.', '现在只有这个角色使用它。'));
  };
  const remove = async () => {
    const body = html`<p>${t(`Every persona loses its ${entriesOf(entries)}. This cannot be undone.`, `所有角色都会失去它的 ${entriesOf(entries)}，无法撤销。`)}</p>`;
    if (await confirm({ title: t(`Delete ${name}?`, `删除${name}？`), body, yes: t('Delete', '删除') })) await api.deleteBook(name);
  };
  return html`
    <li class="row">
      <div class="grow"><p class="clip">${name}</p><small class="muted">${entriesOf(entries)}</small></div>
      <${Button} kind="small" onClick=${() => setGiving(true)}>${t('Give to one persona', '只给一个角色')}<//>
      <${Button} kind="quiet" icon="Trash2" label=${t(`Delete ${name}`, `删除${name}`)} onClick=${remove} />
      ${giving && html`<${Whom} book=${name} onChoose=${give} onClose=${() => setGiving(false)} />`}
    </li>`;
}

export function Books() {
  const books = useLoad(api.books).data?.items ?? [];
  return books.length > 0 && html`
    <${Card} title=${t('Shared world books', '共用的世界书')} lead=${t('Every persona uses these.', '所有角色都会用到。')}>
      <ul class="lines">${books.map((book) => html`<${Book} key=${book.name} ...${book} />`)}</ul>
    <//>`;
}
