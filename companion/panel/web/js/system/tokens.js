// Access for other programs.
import * as api from '../api.js';
import { day } from '../lib/format.js';
import { named, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html, useState } from '../lib/view.js';
import { labels } from '../memory/names.js';
import { Button } from '../ui/button.js';
import { confirm } from '../ui/dialog.js';
import { Form, Numeric, Text, Toggle, Words } from '../ui/fields.js';
import { Card, Notice, show, Tag } from '../ui/page.js';
import { toast } from '../ui/toast.js';

/** Says all that a token reads, and where it speaks. @param {Reads} reads @param {string} [scene] @param {string} [users] */
function reach({ pools = [''], every_pool: everyPool, persona_pools: personas, scenes = [], every_scene: everyScene }, scene, users) {
  const list = (/** @type {string[]} */ names) => names.join(t(', ', '、'));
  const where = everyScene ? t('every scene', '所有场景') : t(`only ${list(scenes)}`, `仅场景 ${list(scenes)}`);
  const what = everyPool ? t('all memory', '全部记忆') : list([
    ...pools.map((pool) => (pool ? t(`the pool ${pool}`, `记忆池 ${pool}`) : t('the shared memory', '共用记忆'))),
    ...personas ? [t('a private persona’s own when it talks to that persona', '与私密角色对话时该角色的记忆')] : [],
  ]);
  return t(`Reads ${where}, in ${what}. Speaks in ${scene || 'main'}.`, `可读取：${where}；范围：${what}。发言场景：${scene || 'main'}。`) +
    (users ? t(` That is for each user under ${users}, and none of it is yours.`, `以上针对前缀为 ${users} 的各个用户，不含你的内容。`) : '');
}

/** What the server will make of the form. @param {typeof blank} grant */
function promised({ scene = '', scenes = [], pool = '', users }) {
  const speaks = scene || (scenes.length && !scenes.includes('main') ? scenes[0] : 'main');
  return reach({ pools: [pool], scenes: [...new Set([...scenes, speaks])], every_scene: !scenes.length }, speaks, users);
}

/** @param {Grant} grant */
function row({ id, name, created, view, reads = {}, users, per_minute: rate }) {
  const revoke = async () => {
    const body = html`<p>${t('The program that uses it loses its access.', '使用它的程序将无法再访问。')}</p>`;
    if (await confirm({ title: t(`Revoke ${name}?`, `吊销 ${name}？`), body, yes: t('Revoke', '吊销') })) await api.revokeToken(id);
  };
  return html`
    <li class="row" key=${id}>
      <div class="grow row tags">
        <strong>${name}</strong><small class="muted">${day(created)}</small>
        ${view.deny?.map((label) => html`<${Tag} icon="Lock">${t(`Hidden: ${named(labels, label)}`, `看不到“${named(labels, label)}”`)}<//>`)}
        ${!!rate && html`<${Tag}>${t(`${rate} a minute`, `每分钟 ${rate} 次`)}<//>`}
        <p class="small muted reach">${reach(reads, view.scene, users)}</p>
      </div>
      <${Button} kind="small danger" onClick=${revoke}>${t('Revoke', '吊销')}<//>
    </li>`;
}

/** @type {{name: string, deny: string[], scene?: string, scenes?: string[], pool?: string, users?: string, per_minute?: number}} */
const blank = { name: '', deny: ['sensitive'] };

function Create() {
  const [grant, setGrant] = useState(blank);
  const [token, setToken] = useState('');
  /** @param {keyof blank} field */
  const bind = (field) => ({ name: field, value: grant[field], onChange: (/** @type {unknown} */ value) => setGrant({ ...grant, [field]: value }) });
  const create = async () => {
    setToken((await api.createToken(grant)).token);
    setGrant(blank);
  };
  const copy = async () => {
    await navigator.clipboard.writeText(token);
    toast(t('Copied', '已复制'));
  };
  return html`
    <${Card} title=${t('A new token', '新建令牌')}>
      <${Form} submit=${t('Create', '创建')} onSubmit=${create}>
        <${Text} required label=${t('Who is it for?', '给谁用？')} placeholder=${t('Desktop pet', '桌面宠物')} ...${bind('name')} />
        ${Object.keys(labels).map((label) => html`
          <${Toggle} label=${t(`Hide what is labelled ${named(labels, label)}`, `隐藏标为“${named(labels, label)}”的内容`)} value=${grant.deny.includes(label)}
            onChange=${(/** @type {boolean} */ on) => bind('deny').onChange(on ? [...grant.deny, label] : grant.deny.filter((other) => other !== label))} />`)}
        <details><summary>${t('More limits', '更多限制')}</summary>
          <div class="fields">
            <${Text} label=${t('Speaks in the scene', '发言场景')} placeholder=${grant.scenes?.includes('main') ? 'main' : grant.scenes?.[0] ?? 'main'} ...${bind('scene')} />
            <${Words} label=${t('Reads only these scenes', '只能读取这些场景')} ...${bind('scenes')} />
            <${Text} label=${t('Memory pool', '记忆池')} ...${bind('pool')} />
            <${Text} label=${t('Prefix, if it serves many users', '多用户前缀')} ...${bind('users')} />
            <${Numeric} min="0" label=${t('Requests a minute', '每分钟请求数')} ...${bind('per_minute')} />
          </div>
        </details>
        <p class="small muted reach" role="status">${promised(grant)}</p>
      <//>
      ${token && html`
        <${Notice} tone="good">${t('Copy it now. It is not shown again.', '请现在复制，之后不会再显示。')}<//>
        <pre class="token">${token}</pre>
        ${navigator.clipboard && html`<div><${Button} icon="Copy" onClick=${copy}>${t('Copy', '复制')}<//></div>`}`}
    <//>`;
}

export const TokensTab = () => html`
  <div class="halves top">
    <${Card} title=${t('Programs with access', '可以访问的程序')} lead=${t(`Give a program a token and the address ${location.origin}/v1.`, `把令牌和地址 ${location.origin}/v1 填给其他程序即可。`)}>
      ${show(useLoad(async () => (await api.tokens()).items), (grants) => html`<ul class="lines">${grants.map(row)}</ul>`, html`<p class="muted">${t('No tokens yet.', '还没有令牌。')}</p>`)}
    <//>
    <${Create} />
  </div>`;
