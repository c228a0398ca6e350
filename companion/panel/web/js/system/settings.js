// The settings file, as a form. The draft holds only what was changed, and the version at which editing began.
import * as api from '../api.js';
import { useDraft } from '../lib/draft.js';
import { named, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html } from '../lib/view.js';
import { Select, Text, Toggle } from '../ui/fields.js';
import { Card, Notice, show } from '../ui/page.js';
import { SaveBar } from '../ui/savebar.js';
import { groups, hints, purposes, values } from './names.js';

/** @param {Setting} item */
function hintOf({ key, locked, variable, source, restart }) {
  if (locked) return variable && /^env/.test(source) ? t(`Set by ${variable}`, `由 ${variable} 指定`) : t('Cannot be changed here', '无法在这里修改');
  if (restart) return t('Needs a restart', '重启后生效');
  return key in hints ? named(hints, key) : undefined;
}

/** @param {Setting} item @param {string} label @param {string} value @param {(value: string) => void} onChange */
function field(item, label, value, onChange) {
  const props = { key: item.key, name: item.key, label, hint: hintOf(item), disabled: item.locked, value, onChange };
  if (item.type === 'bool') return html`<${Toggle} ...${props} value=${value === 'true'} onChange=${(/** @type {boolean} */ on) => onChange(String(on))} />`;
  if (item.choices) return html`<${Select} ...${props} options=${[...new Set([...item.choices, item.text])].map((choice) => [choice, named(values, choice)])} />`;
  return html`<${Text} ...${props} inputmode=${item.type === 'number' ? 'numeric' : undefined} />`;
}

/** @param {{settings: Settings}} props */
function Editor({ settings }) {
  const [draft, setDraft, latest] = /** @type {typeof useDraft<{version: string, values: Record<string, string>}>} */ (useDraft)('settings');
  const { version, values: edits } = draft ?? { version: settings.version, values: {} };
  /** @param {boolean} overwrite */
  const save = async (overwrite) => {
    const saved = await api.saveSettings(overwrite ? (await api.settings()).version : version, edits);
    const since = latest(); // typing may have gone on meanwhile
    setDraft(since && since !== draft ? { ...since, version: saved.version } : undefined);
  };
  /** @param {Setting[]} items @param {import('../lib/i18n.js').Names} names */
  const fields = (items, names) => html`
    <div class="fields">${items.map((item) => field(item, named(names, item.key), edits[item.key] ?? item.text, (text) => setDraft({ version, values: { ...edits, [item.key]: text } })))}</div>`;
  const onModelsTab = (/** @type {string} */ key) => ['model', ...Object.keys(purposes)].includes(key.split('.')[0]) &&
    !/\.(extra_body|\w+_prefix|path)$/.test(key);
  const others = settings.items.filter(({ key }) => !onModelsTab(key) && !groups.some(([, names]) => key in names));
  return html`
    ${settings.problem && html`<${Notice} tone="bad">${settings.problem}<//>`}
    ${groups.map(([title, names]) => html`
      <${Card} title=${t(...title)}>${fields(Object.keys(names).flatMap((key) => settings.items.filter((item) => item.key === key)), names)}<//>`)}
    <details class="card"><summary>${t('Other settings', '其他设置')}</summary>${fields(others, {})}</details>
    ${draft && html`<${SaveBar} save=${save} discard=${() => setDraft(undefined)} />`}`;
}

export const SettingsTab = () => show(useLoad(api.settings), (settings) => html`<${Editor} settings=${settings} />`);
