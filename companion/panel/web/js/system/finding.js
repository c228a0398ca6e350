// The outcome of a test. The server's own words for a fault are the command line's, so they stay folded away.
import { named, t } from '../lib/i18n.js';
import { worded } from '../lib/problems.js';
import { link } from '../lib/router.js';
import { html } from '../lib/view.js';
import { Notice } from '../ui/page.js';
import { parts, purposes } from './names.js';

/** Where a part's trouble is mended. @type {Record<string, string>} */
const remedies = { review: '/review/jobs', model: '/system/models', recall: '/system/models', settings: '/system/settings', care: '/life/outbox', store: '/system/data' };

/** @param {{finding: Finding, title?: string}} props with a title, it is shown where it can be mended */
export function Found({ finding: { part, ok, warning, code, detail, fix }, title }) {
  if (ok && !warning) return html`<${Notice} tone="good"><strong>${title ?? named(parts, part)}</strong> ${detail}<//>`;
  const remedy = !title && remedies[part in purposes ? 'model' : part];
  return html`
    <${Notice} tone=${ok ? 'warn' : 'bad'}>
      <strong>${title ?? named(parts, part)}</strong>${' '}
      ${worded(code) ?? (ok ? t('It needs a look.', '需要留意。') : t('It does not work.', '无法正常工作。'))}${' '}
      ${remedy && html`<a href=${link(remedy)}>${t('Have a look', '去看看')}</a>`}
      <details class="small"><summary>${t('Technical details', '技术细节')}</summary><p>${detail}</p>${fix && html`<p>${fix}</p>`}</details>
    <//>`;
}
