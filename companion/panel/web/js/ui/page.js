// The parts that pages are laid out with.
import { t } from '../lib/i18n.js';
import { refresh } from '../lib/load.js';
import { link, route } from '../lib/router.js';
import { html } from '../lib/view.js';
import { Button } from './button.js';
import { Icon } from './icon.js';

/** @typedef {import('../lib/view.js').View} View */
/** @typedef {[path: string, title: string, view: () => View]} Tab */

/** A page with a heading, and tabs that are links. @param {{title: string, lead?: string, actions?: View, tabs?: Tab[], children?: View}} props */
export function Page({ title, lead, actions, tabs, children }) {
  const { page, tab } = route.value;
  const open = tabs?.find(([path]) => path === tab) ?? tabs?.[0];
  return html`
    <div class="page">
      <header class="page-head">
        <h1>${title}</h1>
        ${actions && html`<div class="row">${actions}</div>`}
        ${lead && html`<p class="muted">${lead}</p>`}
      </header>
      ${tabs && html`
        <nav class="tabs" aria-label=${title}>
          ${tabs.map(([path, text]) => html`<a href=${link(`/${page}/${path}`)} aria-current=${path === open?.[0] ? 'page' : undefined}>${text}</a>`)}
        </nav>`}
      ${open && html`<${open[2]} key=${open[0]} />`}
      ${children}
    </div>`;
}

/** @param {{title: string, lead?: string, actions?: View, children?: View}} props */
export const Card = ({ title, lead, actions, children }) => html`
  <section class="card stack">
    <div class="row spread">
      <div class="grow"><h2>${title}</h2>${lead && html`<p class="muted small">${lead}</p>`}</div>
      ${actions && html`<div class="row">${actions}</div>`}
    </div>
    ${children}
  </section>`;

/** @param {{icon: import('./icon.js').IconName, title: string, children?: View}} props */
export const Empty = ({ icon, title, children }) => html`
  <div class="empty"><${Icon} name=${icon} /><strong>${title}</strong>${children && html`<p>${children}</p>`}</div>`;

/** @param {{tone?: 'good' | 'warn' | 'bad', children: View}} props */
export const Notice = ({ tone = 'warn', children }) => html`
  <div class="notice ${tone}" role=${tone === 'bad' ? 'alert' : 'status'}><${Icon} name=${tone === 'good' ? 'Check' : 'CircleAlert'} /><div>${children}</div></div>`;

/** @param {{tone?: string, icon?: import('./icon.js').IconName, children: View}} props */
export const Tag = ({ tone = '', icon, children }) => html`<span class="tag ${tone}">${icon && html`<${Icon} name=${icon} />`}${children}</span>`;

/** A big figure with its name. @param {{label: string, value: View}} props */
export const Figure = ({ label, value }) => html`<div class="figure"><strong>${value}</strong><span>${label}</span></div>`;

/**
 * Shows loaded data through view; else that it is loading, why it failed, or that a list is empty.
 * @template T @param {import('../lib/load.js').Loaded<T> & {more?: () => Promise<void>}} state
 * @param {(data: T) => View} view @param {View} [empty]
 */
export function show({ data, error, more }, view, empty) {
  const none = empty && Array.isArray(data) && !data.length && !more;
  return html`
    ${error && html`<${Notice} tone="bad">${error} <button type="button" class="link" onClick=${refresh}>${t('Try again', '重试')}</button><//>`}
    ${data === undefined && !error && html`<div class="loading" role="status" aria-label=${t('Loading', '加载中')}><i /><i /><i /></div>`}
    ${data !== undefined && (none ? empty : view(data))}
    ${more && html`<div class="row center"><${Button} onClick=${more}>${t('Show more', '显示更多')}<//></div>`}`;
}
