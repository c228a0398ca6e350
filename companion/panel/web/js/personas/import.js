// The import of one file, which asks whom a world book is for, and what to do with a name that is taken.
import * as api from '../api.js';
import { Cell, useCell } from '../lib/cell.js';
import { refused } from '../lib/http.js';
import { named, t } from '../lib/i18n.js';
import { reason } from '../lib/load.js';
import { html } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import { Notice } from '../ui/page.js';
import { Whom } from './books.js';

/** @typedef {import('../lib/router.js').Query} Query */
/** @typedef {(answer: (options?: Query) => void) => import('../lib/view.js').View} Asking */

/** @type {import('../lib/i18n.js').Names} */
const outcomes = { added: ['added', '已添加'], replaced: ['updated', '已更新'], unchanged: ['already here', '已存在，没有变化'], kept: ['yours was kept', '保留了你的版本'] };

const question = new Cell(/** @type {import('../lib/view.js').View} */ (null));

export const ImportQuestion = () => useCell(question);

/** Resolves to the options that the user chose, or to nothing. @param {Asking} view @returns {Promise<Query | undefined>} */
const ask = (view) => new Promise((resolve) => question.set(view((options) => {
  question.set(null);
  resolve(options);
})));

/** @param {string} name */
const askWhom = (name) => ask((answer) => html`<${Whom} book=${name} everyone onClose=${() => answer()} onChoose=${(/** @type {string} */ persona) => answer({ persona })} />`);

/** @param {string} name */
const askWhich = (name) => ask((answer) => html`
  <${Dialog} title=${t(`You already have ${name}`, `已经有“${name}”了`)} onClose=${() => answer()}>
    <p>${t('Keep both, and the new one gets a number after its name. Or let it replace the one that you have.', '可以两个都留下，新的名字后面会加上编号；也可以用它替换现有的。')}</p>
    <div class="row end">
      <${Button} kind="danger" onClick=${() => answer({ overwrite: true })}>${t('Replace', '替换')}<//>
      <${Button} kind="primary" onClick=${() => answer({ keep_both: true })}>${t('Keep both', '都留下')}<//>
    </div>
  <//>`);

/** Returns nothing if the user gives up. @param {File} file */
async function store(file) {
  const { kind, name, taken } = await api.importCard(file, { dry_run: true });
  const place = kind === 'book' ? await askWhom(name) : {};
  if (!place) return undefined;
  const settle = async () => {
    const choice = await askWhich(name);
    return choice && api.importCard(file, { ...place, ...choice });
  };
  if (taken && kind !== 'book') return settle();
  return api.importCard(file, place).catch((error) => (refused(error, 'exists') ? settle() : Promise.reject(error)));
}

/** Imports one file, and returns what to say of it. @param {File} file */
export async function importCard(file) {
  try {
    const stored = await store(file);
    return stored && html`
      <${Notice} tone=${stored.warnings.length ? 'warn' : 'good'}>
        ${stored.name}${stored.kind === 'book' && t(' (a world book)', '（世界书）')}${t(': ', '：')}${named(outcomes, stored.outcome)}
        ${stored.warnings.slice(0, 20).map((warning) => html`<div class="small">${warning}</div>`)}
      <//>`;
  } catch (error) {
    return html`<${Notice} tone="bad">${file.name}: ${reason(error)}<//>`;
  }
}
