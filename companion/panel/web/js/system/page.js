import * as api from '../api.js';
import { named, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html, useState } from '../lib/view.js';
import { Notifications } from '../life/notify.js';
import { Rules } from '../life/outbox.js';
import { Card, Page, show } from '../ui/page.js';
import { toast } from '../ui/toast.js';
import { Data } from './data.js';
import { ModelForm } from './model.js';
import { careGroups, parts, purposes } from './names.js';
import { Overview } from './overview.js';
import { SettingsTab } from './settings.js';
import { TokensTab } from './tokens.js';

/** @param {string} group */
const form = (group) => html`<${ModelForm} group=${group} submit=${t('Save', '保存')} onSaved=${() => toast(t('Saved', '已保存'))} />`;

/** @param {{group: string}} props */
function Optional({ group }) {
  const [open, setOpen] = useState(false);
  return html`
    <details class="card" onToggle=${(/** @type {{currentTarget: HTMLDetailsElement}} */ e) => setOpen(e.currentTarget.open)}>
      <summary><span>${named(parts, group)}<br /><small class="muted">${named(purposes, group)}</small></span></summary>
      ${open && form(group)}
    </details>`;
}

const Models = () => html`
  <${Card} title=${named(parts, 'model')} lead=${t('It writes the replies, so it sees what you say and what is recalled.', '它负责回复，因此会看到你说的话和想起的记忆。')}>${form('model')}<//>
  ${Object.keys(purposes).map((group) => html`<${Optional} group=${group} />`)}`;

const Care = () => html`
  ${show(useLoad(api.care), (care) => html`<${Rules} care=${care} />`)}
  <${Notifications} />
  <${SettingsTab} shown=${careGroups} />`;

export const SystemPage = () => html`
  <${Page} title=${t('System', '系统')} lead=${t('How it runs, and where your data goes.', '运行状况，以及你的数据。')} tabs=${[
    ['health', t('Overview', '概览'), Overview],
    ['models', t('Models', '模型'), Models],
    ['settings', t('Settings', '设置'), SettingsTab],
    ['care', t('Care', '关怀'), Care],
    ['tokens', t('Tokens', '令牌'), TokensTab],
    ['data', t('Data', '数据'), Data],
  ]} />`;
