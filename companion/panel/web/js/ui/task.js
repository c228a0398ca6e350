// Long work with a progress bar. It goes on while the user looks at another page.
import { Cell, useCell } from '../lib/cell.js';
import { blame, reason } from '../lib/fault.js';
import { t } from '../lib/i18n.js';
import { html } from '../lib/view.js';
import { Button } from './button.js';
import { Notice } from './page.js';

/** @template T @extends {Cell<{stop?: AbortController, progress?: Progress, result?: T, stopped?: boolean, error?: string}>} */
export class Task extends Cell {
  /** @param {() => Promise<unknown>} [halt] asks the server to end the work, so that it still gives a result */
  constructor(halt) {
    super({});
    this.halt = halt;
  }

  /** Work that has reported no progress has nothing to tell of. */
  stop() {
    return this.halt && this.value.progress ? this.halt() : this.value.stop?.abort();
  }

  /** @param {(listener: import('../lib/http.js').Listener) => Promise<T>} work */
  async run(work) {
    if (this.value.stop) return;
    const stop = new AbortController();
    this.set({ stop });
    try {
      this.set({ result: await work({ signal: stop.signal, onProgress: (progress) => this.set({ stop, progress }) }) });
    } catch (error) {
      this.set(stop.signal.aborted ? { stopped: true } : blame(error) ? {} : { error: reason(error) });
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
      <${Button} kind="small" onClick=${() => task.stop()}>${t('Stop', '停止')}<//>
    </div>`;
}
