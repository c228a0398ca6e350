// The settings file, as a form. The draft holds only what was changed, and the version at which editing began.
import * as api from '../api.js';
import { useDraft } from '../lib/draft.js';
import { count, named, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html } from '../lib/view.js';
import { confirm } from '../ui/dialog.js';
import { Select, Text, Toggle } from '../ui/fields.js';
import { Card, Notice, show } from '../ui/page.js';
import { SaveBar } from '../ui/savebar.js';
import { Duration, seconds } from './duration.js';
import { careGroups, groups, hints, purposes, values } from './names.js';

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
  if (item.type === 'duration') return html`<${Duration} ...${props} long=${['retention', 'review.freeze_after'].includes(item.key)} />`;
  if (item.choices) return html`<${Select} ...${props} options=${[...new Set([...item.choices, item.text])].map((choice) => [choice, named(values, choice)])} />`;
  return html`<${Text} ...${props} rows=${item.key === 'safety.instruction' ? 2 : undefined} inputmode=${item.type === 'number' ? 'numeric' : undefined} />`;
}

/** Says what keeping messages for so long erases, and asks. @param {string} [retention] */
async function agreeToErase(retention = '') {
  if (!seconds(retention)) return true;
  const { messages } = await api.expiring(retention);
  const days = count(seconds(retention) / 86_400, 'day', 'days', '天');
  const erased = count(messages, 'message is', 'messages are', '条消息');
  const body = html`<p>${t(`Messages will be erased for good once they are ${days} old. ${erased} that old already. Memories stay, with their quotes.`,
    `消息保存满 ${days}后会被永久抹去，现在已有 ${erased}超过期限。记忆及其引用的原话会保留。`)}</p>`;
  return confirm({ title: t('Erase old messages?', '要抹去旧消息吗？'), body, yes: t('Erase old messages', '抹去旧消息') });
}

/** @param {{settings: Settings, shown: typeof groups}} props */
function Editor({ settings, shown }) {
  const [draft, setDraft, latest] = /** @type {typeof useDraft<{version: string, values: Record<string, string>}>} */ (useDraft)('settings');
  const { version, values: edits } = draft ?? { version: settings.version, values: {} };
  /** @param {boolean} overwrite */
  const save = async (overwrite) => {
    if (!(await agreeToErase(edits.retention))) return false;
    const saved = await api.saveSettings(overwrite ? (await api.settings()).version : version, edits);
    const since = latest(); // typing may have gone on meanwhile
    setDraft(since && since !== draft ? { ...since, version: saved.version } : undefined);
    return true;
  };
  /** @param {Setting[]} items @param {import('../lib/i18n.js').Names} names */
  const fields = (items, names) => html`
    <div class="fields">${items.map((item) => field(item, named(names, item.key), edits[item.key] ?? item.text, (text) => setDraft({ version, values: { ...edits, [item.key]: text } })))}</div>`;
  const onModelsTab = (/** @type {string} */ key) => ['model', ...Object.keys(purposes)].includes(key.split('.')[0]) &&
    !/\.(extra_body|\w+_prefix|path)$/.test(key);
  const others = settings.items.filter(({ key }) => !onModelsTab(key) && ![...groups, ...careGroups].some(([, names]) => key in names));
  return html`
    ${settings.problem && html`<${Notice} tone="bad">${settings.problem}<//>`}
    ${shown.map(([title, names]) => html`
      <${Card} title=${t(...title)}>${fields(Object.keys(names).flatMap((key) => settings.items.filter((item) => item.key === key)), names)}<//>`)}
    ${shown === groups && html`<details class="card"><summary>${t('Other settings', '其他设置')}</summary>${fields(others, {})}</details>`}
    ${draft && html`<${SaveBar} save=${save} discard=${() => setDraft(undefined)} />`}`;
}

/** @param {{shown?: typeof groups}} props */
export const SettingsTab = ({ shown = groups }) => show(useLoad(api.settings), (settings) => html`<${Editor} settings=${settings} shown=${shown} />`);
