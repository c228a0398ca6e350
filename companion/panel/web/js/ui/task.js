// Long work with a progress bar. It goes on while the user looks at another page.
import { Cell, useCell } from '../lib/cell.js';
import { blame, reason } from '../lib/fault.js';
import { t } from '../lib/i18n.js';
import { html } from '../lib/view.js';
import { Button } from './button.js';
import { Notice } from './page.js';

/** @template T @extends {Cell<{stop?: AbortController, progress?: Progress, result?: T, error?: string}>} */
export class Task extends Cell {
  constructor() {
    super({});
  }

  /** @param {(listener: import('../lib/http.js').Listener) => Promise<T>} work */
  async run(work) {
    if (this.value.stop) return;
    const stop = new AbortController();
    this.set({ stop });
    try {
      this.set({ result: await work({ signal: stop.signal, onProgress: (progress) => this.set({ stop, progress }) }) });
    } catch (error) {
      this.set(stop.signal.aborted || blame(error) ? {} : { error: reason(error) });
    }
  }
}

/** Shows a task's progress while it runs, and then any failure. @param {{task: Task<unknown>, label: string}} props */
export function TaskStatus({ task, label }) {
  const { stop, progress, error } = useCell(task);
  if (error) return html`<${Notice} tone="bad">${error}<//>`;
  return stop && html`
    <div class="row">
      <label class="grow small">${label}${progress?.total ? html`<progress max=${progress.total} value=${progress.done} />` : html`<progress key="unknown" />`}</label>
      <${Button} kind="small" onClick=${() => stop.abort()}>${t('Stop', '停止')}<//>
    </div>`;
}
