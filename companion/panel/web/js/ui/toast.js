// Short notices of what an action did.
import { Cell, useCell } from '../lib/cell.js';
import { t } from '../lib/i18n.js';
import { html } from '../lib/view.js';
import { Icon } from './icon.js';

/** @typedef {{failed?: boolean, undo?: () => Promise<unknown>, action?: [label: string, run: () => void]}} Options */

const notice = new Cell(/** @type {Options & {text: string} | undefined} */ (undefined));

/** The open dialogs, innermost last. All outside that one is inert, so it shows the notice. */
export const layers = new Cell(/** @type {string[]} */ ([]));

/** Shows a notice. One of a failure stays until it is closed or replaced. @param {string} text @param {Options} [options] */
export function toast(text, options = {}) {
  const shown = { text, ...options };
  notice.set(shown);
  if (!options.failed) setTimeout(() => notice.value === shown && notice.set(undefined), options.undo ? 12_000 : 5000);
}

/** @param {{layer?: string}} props */
export function Toast({ layer }) {
  const shown = useCell(notice);
  if (useCell(layers).at(-1) !== layer) return null;
  const undo = () => {
    notice.set(undefined);
    shown?.undo?.().catch((error) => toast(error.message, { failed: true }));
  };
  const act = () => {
    notice.set(undefined);
    shown?.action?.[1]();
  };
  return html`
    <div class="toasts" role="status">
      ${shown && html`
        <div class="toast ${shown.failed ? 'failed' : ''}">
          <${Icon} name=${shown.failed ? 'CircleAlert' : 'Check'} /><span>${shown.text}</span>
          ${shown.undo && html`<button type="button" onClick=${undo}>${t('Undo', '撤销')}</button>`}
          ${shown.action && html`<button type="button" onClick=${act}>${shown.action[0]}</button>`}
          <button type="button" aria-label=${t('Dismiss', '关闭提示')} onClick=${() => notice.set(undefined)}><${Icon} name="X" /></button>
        </div>`}
    </div>`;
}
