// Health, the owner, and this browser's preferences.
import * as api from '../api.js';
import { useCell } from '../lib/cell.js';
import { useDraft } from '../lib/draft.js';
import { number } from '../lib/format.js';
import { signedOut } from '../lib/http.js';
import { language, named, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { theme } from '../lib/theme.js';
import { html, useState } from '../lib/view.js';
import { server } from '../server.js';
import { Button } from '../ui/button.js';
import { confirm } from '../ui/dialog.js';
import { Form, Select, Text } from '../ui/fields.js';
import { Card, Figure, show, Tag } from '../ui/page.js';
import { toast } from '../ui/toast.js';
import { Found } from './finding.js';
import { parts } from './names.js';

function Health() {
  const { pools, version, model } = useCell(server);
  const [findings, setFindings] = useState(/** @type {Finding[]} */ ([]));
  const total = (/** @type {'messages' | 'memories'} */ field) => number(pools.reduce((sum, pool) => sum + pool[field], 0));
  return show(useLoad(api.health), ({ status, checks = {} }) => {
    /** @type {Finding[]} */
    const running = Object.entries(checks).filter(([, said]) => said !== 'ok').map(([part, detail]) => (
      { part, ok: true, warning: true, detail, code: part === 'model' && !model.ready ? 'no_model' : undefined }));
    const troubles = [...running, ...findings].filter(({ ok, warning }) => !ok || warning);
    const title = troubles.some(({ ok }) => !ok) ? t('Something does not work', '有些地方出了故障')
      : troubles.length || status !== 'ok' ? t('Something needs attention', '有些地方需要留意') : t('All is well', '一切正常');
    const fine = Object.keys(checks).filter((name) => !troubles.some(({ part }) => part === name));
    return html`
      <${Card} title=${title} lead=${[model.name, `companion ${version}`].filter(Boolean).join(' · ')}
        actions=${html`<${Button} icon="Activity" onClick=${async () => setFindings((await api.check()).items)}>${t('Run a full check', '全面检查')}<//>`}>
        <div class="figures"><${Figure} label=${t('messages', '条消息')} value=${total('messages')} /><${Figure} label=${t('memories', '条记忆')} value=${total('memories')} /></div>
        <div class="row">${fine.map((part) => html`<${Tag} tone="good" icon="Check">${named(parts, part)}<//>`)}</div>
        ${[...running.filter(({ part }) => !findings.some((found) => found.part === part && !found.ok)), ...findings].map((finding) => html`<${Found} finding=${finding} />`)}
      <//>`;
  });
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
  /** @param {boolean} everywhere */
  const signOut = async (everywhere) => {
    const body = html`<p>${t('Every browser, this one too, then needs a new link. Programs keep their tokens.', '包括这个在内的所有浏览器都需要用新链接重新登录。其他程序的令牌不受影响。')}</p>`;
    if (everywhere && !(await confirm({ title: t('Sign out everywhere?', '要在所有地方退出吗？'), body, yes: t('Sign out everywhere', '在所有地方退出') }))) return;
    await api.signOut(everywhere);
    signedOut.set(true);
  };
  return html`
    <${Card} title=${t('This browser', '这个浏览器')}>
      <div class="fields">
        <${Select} label="Language / 语言" options=${[['en', 'English'], ['zh', '中文']]} value=${language.value} onChange=${(/** @type {string} */ value) => language.set(value)} />
        <${Select} label=${t('Theme', '主题')} options=${[['auto', t('As the system', '跟随系统')], ['light', t('Light', '浅色')], ['dark', t('Dark', '深色')]]}
          value=${useCell(theme)} onChange=${(/** @type {string} */ value) => theme.set(value)} />
      </div>
      <div class="row">
        <${Button} icon="LogOut" onClick=${() => signOut(false)}>${t('Sign out', '退出登录')}<//>
        <${Button} kind="quiet" onClick=${() => signOut(true)}>${t('Sign out everywhere', '在所有地方退出')}<//>
      </div>
    <//>`;
}

export const Overview = () => html`<${Health} /><div class="halves"><${You} /><${Browser} /></div>`;
