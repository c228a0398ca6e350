// Modal windows. The browser's own dialog holds the focus, closes on Escape and gives the focus back.
import { Cell, useCell } from '../lib/cell.js';
import { t } from '../lib/i18n.js';
import { html, useId, useLayoutEffect, useRef } from '../lib/view.js';
import { Button } from './button.js';
import { layers, Toast } from './toast.js';

/** @typedef {import('../lib/view.js').View} View */

/** It is open for as long as it is rendered. A sheet slides in from the side. @param {{title: string, sheet?: boolean, onClose: () => void, children: View}} props */
export function Dialog({ title, sheet, onClose, children }) {
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const id = useId();
  const edited = useRef(/** @type {Set<HTMLInputElement>} */ (new Set()));
  /** A click outside closes it, unless that would discard what was typed, or ends the double click that opened it. @param {MouseEvent} event */
  const pressed = ({ target, detail }) => {
    if (target === ref.current && detail < 2 && ![...edited.current].some((field) => field.isConnected && field.value)) onClose();
  };
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    layers.set([...layers.value, id]);
    return () => {
      dialog?.close();
      layers.set(layers.value.filter((layer) => layer !== id));
    };
  }, []);
  return html`
    <dialog ref=${ref} class=${sheet ? 'sheet' : 'box'} aria-labelledby=${id} onCancel=${(/** @type {Event} */ e) => e.target === ref.current && onClose()}
      onMouseDown=${pressed} onInput=${(/** @type {{target: HTMLInputElement}} */ e) => edited.current.add(e.target)}>
      <div class="dialog-body">
        <div class="row spread">
          <h2 id=${id}>${title}</h2>
          <${Button} kind="quiet" icon="X" label=${t('Close', '关闭')} onClick=${onClose} />
        </div>
        ${children}
      </div>
      <${Toast} layer=${id} />
    </dialog>`;
}

/** @typedef {{title: string, body: View, yes: string}} Question */

const question = new Cell(/** @type {Question & {answer: (yes: boolean) => void} | undefined} */ (undefined));

/** Asks before something that cannot be taken back. @param {Question} asked @returns {Promise<boolean>} */
export const confirm = (asked) => new Promise((answer) => question.set({ ...asked, answer }));

export function Confirmation() {
  const asked = useCell(question);
  if (!asked) return null;
  /** @param {boolean} yes */
  const answer = (yes) => () => {
    question.set(undefined);
    asked.answer(yes);
  };
  return html`
    <${Dialog} title=${asked.title} onClose=${answer(false)}>
      <div class="stack">${asked.body}</div>
      <div class="row end">
        <${Button} onClick=${answer(false)}>${t('Cancel', '取消')}<//>
        <${Button} kind="primary danger" onClick=${answer(true)}>${asked.yes}<//>
      </div>
    <//>`;
}
