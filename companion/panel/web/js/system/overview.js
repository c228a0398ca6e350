// Health, the owner, and this browser's preferences.
import * as api from '../api.js';
import { useCell } from '../lib/cell.js';
import { useDraft } from '../lib/draft.js';
import { number } from '../lib/format.js';
import { signedOut } from '../lib/http.js';
import { language, named, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { link } from '../lib/router.js';
import { theme } from '../lib/theme.js';
import { html, useState } from '../lib/view.js';
import { server } from '../server.js';
import { Button } from '../ui/button.js';
import { Form, Select, Text } from '../ui/fields.js';
import { Card, Figure, Notice, show, Tag } from '../ui/page.js';
import { toast } from '../ui/toast.js';
import { parts } from './names.js';

/** Where a part's trouble is mended. @type {Record<string, string>} */
const remedies = { review: '/review/jobs', model: '/system/models', recall: '/system/models', settings: '/system/settings', care: '/life/outbox' };

function Health() {
  const { pools, version, model } = useCell(server);
  const [findings, setFindings] = useState(/** @type {Finding[]} */ ([]));
  const total = (/** @type {'messages' | 'memories'} */ field) => number(pools.reduce((sum, pool) => sum + pool[field], 0));
  return show(useLoad(api.health), ({ status, checks = {} }) => html`
    <${Card} title=${status === 'ok' ? t('All is well', '一切正常') : t('Something needs attention', '有些地方需要留意')} lead=${[model.name, `companion ${version}`].filter(Boolean).join(' · ')}
      actions=${html`<${Button} icon="Activity" onClick=${async () => setFindings((await api.check()).items)}>${t('Run a full check', '全面检查')}<//>`}>
      <div class="figures"><${Figure} label=${t('messages', '条消息')} value=${total('messages')} /><${Figure} label=${t('memories', '条记忆')} value=${total('memories')} /></div>
      <div class="row">${Object.entries(checks).map(([part, said]) => said === 'ok' && html`<${Tag} tone="good" icon="Check">${named(parts, part)}<//>`)}</div>
      ${Object.entries(checks).map(([part, said]) => said !== 'ok' && html`<${Notice}><strong>${named(parts, part)}</strong> ${said} ${part in remedies && html`<a href=${link(remedies[part])}>${t('Have a look', '去看看')}</a>`}<//>`)}
      ${findings.map(({ part, ok, warning, detail, fix }) => html`
        <${Notice} tone=${warning ? 'warn' : ok ? 'good' : 'bad'}><strong>${named(parts, part)}</strong> ${detail}${fix && html`<br />${fix}`}<//>`)}
    <//>`);
}

function You() {
  const [draft, setDraft] = /** @type {typeof useDraft<Owner>} */ (useDraft)('owner');
  const owner = { ...useCell(server).owner, ...draft };
  /** @param {keyof Owner} field */
  const bind = (field) => ({ name: field, value: owner[field] ?? '', onChange: (/** @type {string} */ value) => setDraft({ ...draft, [field]: value }) });
  const save = async () => {
    await api.saveOwner(owner);
    setDraft(undefined);
    toast(t('Saved', '已保存'));
  };
  return html`
    <${Card} title=${t('You', '你')}>
      <${Form} submit=${t('Save', '保存')} onSubmit=${save}>
        <div class="fields">
          <${Text} label=${t('Your name', '你的称呼')} ...${bind('name')} />
          <${Text} label=${t('Time zone', '时区')} placeholder=${Intl.DateTimeFormat().resolvedOptions().timeZone} ...${bind('zone')} />
          <${Select} label=${t('The companion’s language', '伙伴的语言')} options=${[['', t('Default', '默认')], ['en', 'English'], ['zh', '中文']]} ...${bind('language')} />
        </div>
      <//>
    <//>`;
}

function Browser() {
  const signOut = async () => {
    await api.signOut();
    signedOut.set(true);
  };
  return html`
    <${Card} title=${t('This browser', '这个浏览器')}>
      <div class="fields">
        <${Select} label="Language / 语言" options=${[['en', 'English'], ['zh', '中文']]} value=${language.value} onChange=${(/** @type {string} */ value) => language.set(value)} />
        <${Select} label=${t('Theme', '主题')} options=${[['auto', t('As the system', '跟随系统')], ['light', t('Light', '浅色')], ['dark', t('Dark', '深色')]]}
          value=${useCell(theme)} onChange=${(/** @type {string} */ value) => theme.set(value)} />
      </div>
      <div><${Button} icon="LogOut" onClick=${signOut}>${t('Sign out', '退出登录')}<//></div>
    <//>`;
}

export const Overview = () => html`<${Health} /><div class="halves"><${You} /><${Browser} /></div>`;
