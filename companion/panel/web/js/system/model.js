// Choosing a model, testing it and saving it. A key goes to the server and never comes back.
import * as api from '../api.js';
import { useDraft } from '../lib/draft.js';
import { named, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html, useState } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { confirm } from '../ui/dialog.js';
import { Form, Select, Text } from '../ui/fields.js';
import { Notice, show } from '../ui/page.js';
import { Found } from './finding.js';
import { parts } from './names.js';

/** @typedef {{group: string, submit: string, onSaved: () => void}} Props */
/** @typedef {{preset: string, provider: string, url: string, name: string, key: string}} Typed */

/** @param {string} address */
const hostOf = (address) => (URL.canParse(address) ? new URL(address).origin : '');

/** @param {Props & {providers: Provider[], settings: Settings}} props */
function Chooser({ group, submit, onSaved, providers, settings }) {
  const setting = (/** @type {string} */ field) => settings.items.find(({ key }) => key === `${group}.${field}`);
  const [url, name, provider] = ['url', 'name', 'provider'].map((field) => setting(field)?.text ?? '');
  const main = group === 'model';
  /** @param {Provider} preset @returns {Typed} */
  const fromPreset = (preset) => ({ preset: preset.id, provider: preset.provider, url: preset.url, name: preset.model, key: '' });
  const stored = { preset: providers.find((preset) => preset.url === url)?.id ?? 'other', provider, url, name, key: '' };
  const [draft, setDraft] = /** @type {typeof useDraft<Typed>} */ (useDraft)(`model ${group}`);
  const typed = draft ?? (main && !url && !name ? fromPreset(providers[0]) : stored);
  const [finding, setFinding] = useState(/** @type {Finding | undefined} */ (undefined));
  /** @param {Partial<Typed>} fields */
  const edit = (fields) => {
    setDraft({ ...typed, ...fields });
    setFinding(undefined);
  };
  /** @param {keyof Typed} field */
  const bind = (field) => ({ name: `${group}.${field}`, value: typed[field], onChange: (/** @type {string} */ value) => edit({ [field]: value }) });
  const choice = { group, provider: typed.provider, url: typed.url.trim(), name: typed.name.trim(), key: typed.key.trim() || undefined };
  const text = (/** @type {string} */ key) => settings.items.find((item) => item.key === key)?.text ?? '';
  // A key goes only to the host that it was given for. A model with no address of its own is at the chat model's.
  const moves = !!(url || name) && hostOf(url || text('model.url')) !== hostOf(choice.url || text('model.url'));
  const losing = Object.keys(settings.keys).filter((other) => moves && settings.keys[other] &&
    (other === group ? !choice.key : main && !text(`${other}.url`) && text(`${other}.name`)));
  const save = async (saved = choice) => {
    const whose = losing.map((other) => named(parts, other)).join(t(', ', '、'));
    const body = html`<p>${t(`A key is never sent to another host, so this deletes the saved key of: ${whose}. To go back, you would enter it again.`, `密钥不会发给别的主机，所以这些模型已保存的密钥会被删除：${whose}。以后想换回来，需要重新填写。`)}</p>`;
    if (whose && !(await confirm({ title: t('Delete the saved key?', '要删除已保存的密钥吗？'), body, yes: t('Delete it and save', '删除并保存') }))) return;
    await api.saveModel(saved);
    setDraft(undefined);
    onSaved();
  };
  const test = async () => {
    const found = await api.testModel(choice);
    setFinding(found);
    const field = { model_key: 'key', model_unknown: 'name', model_refuses: 'name', model_unreachable: 'url', model_loop: 'url' }[found.code ?? ''];
    if (field) document.getElementsByName(`${group}.${field}`)[0]?.focus();
  };
  const kept = settings.keys[group] && !moves;
  const locked = ['url', 'name'].map(setting).find((item) => item?.locked);
  if (locked) return html`<${Notice}>${name} · ${url}<br />${t(`This is set by ${locked.variable ?? locked.source}, so it cannot be changed here.`, `此项由 ${locked.variable ?? locked.source} 指定，无法在这里修改。`)}<//>`;
  const others = html`
    <${Button} icon="Activity" disabled=${!choice.name} onClick=${test}>${t('Test the connection', '测试连接')}<//>
    ${kept && html`<${Button} kind="quiet" onClick=${() => save({ ...choice, key: '' })}>${t('Save without a key', '删除密钥并保存')}<//>`}`;
  return html`
    <${Form} submit=${submit} onSubmit=${() => save()} others=${others}>
      ${main && html`
        <div class="options" role="radiogroup" aria-label=${t('Provider', '服务商')}>${providers.map((preset) => html`
          <label>
            <input type="radio" name="provider" checked=${preset.id === typed.preset} onChange=${() => edit(fromPreset(preset))} />
            ${preset.id === 'other' ? t('Other', '其他') : preset.name}
          </label>`)}
        </div>`}
      <div class="fields fit">
        <${Text} type="url" required=${main} label=${t('Address', '接口地址')} placeholder="https://…/v1" ...${bind('url')} />
        <${Text} required=${main} label=${t('Model name', '模型名称')} spellcheck=${false} ...${bind('name')} />
        ${typed.preset === 'other' && setting('provider') && html`
          <${Select} label=${t('Protocol', '协议')} options=${[['openai', 'OpenAI'], ['anthropic', 'Anthropic'], ['ollama', 'Ollama'], ['plain', t('OpenAI, basic fields only', 'OpenAI（仅基本字段）')]]} ...${bind('provider')} value=${typed.provider || 'openai'} />`}
      </div>
      <${Text} type="password" label=${t('API key', 'API 密钥')} ...${bind('key')}
        placeholder=${kept ? t('Saved. Leave empty to keep it', '已保存，留空则不变') : providers.find(({ id }) => id === typed.preset)?.needs_key ? '' : t('If it needs one', '不需要可留空')}
        hint=${t('Kept in a file of its own, for your account only. It is never shown or exported.', '密钥单独保存，仅你的账户可读，不会再显示，也不会被导出。')} />
      ${finding && html`<${Found} finding=${finding} title=${finding.ok ? t('It answers.', '连接成功。') : t('That did not work.', '连接失败。')} />`}
    <//>`;
}

/** @param {Props} props */
export const ModelForm = (props) => show(useLoad(() => Promise.all([api.providers(), api.settings()])),
  ([providers, settings]) => html`<${Chooser} ...${props} providers=${providers.items} settings=${settings} />`);
