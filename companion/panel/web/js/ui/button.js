import { useAction } from '../lib/load.js';
import { html, useRef, useState } from '../lib/view.js';
import { Icon } from './icon.js';

/**
 * @typedef {object} Look
 * @property {import('./icon.js').IconName} [icon]
 * @property {string} [label] names a button that shows only its icon
 * @property {string} [kind] any of primary, quiet, danger and small
 * @property {import('../lib/view.js').View} [children]
 */

// The second click of a double click would act again, or on whatever the first has moved under the pointer.
addEventListener('click', (event) => {
  if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest('button, a')) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

/** A button that is busy while its action runs, and shows why it failed. @param {Look & {onClick?: () => unknown, busy?: boolean}} props */
export function Button({ icon, label, kind = '', children, onClick, busy, ...rest }) {
  const [running, run] = useAction();
  return html`
    <button type="button" class="button ${kind} ${children ? '' : 'round'}" aria-label=${label} title=${label} aria-busy=${running || busy}
      onClick=${onClick && (() => run(onClick))} ...${rest}>
      ${icon && html`<${Icon} name=${icon} />`}${children}
    </button>`;
}

/** A link that looks like a button. @param {Look} props */
export const LinkButton = ({ icon, kind = '', children, ...rest }) => html`
  <a class="button ${kind}" ...${rest}>${icon && html`<${Icon} name=${icon} />`}${children}</a>`;

/** A button that asks for files. @param {Look & {accept?: string, multiple?: boolean, onFiles: (files: File[]) => unknown}} props */
export function FileButton({ accept, multiple, onFiles, ...look }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  const [busy, run] = useAction();
  /** @param {{currentTarget: HTMLInputElement}} event */
  const chosen = ({ currentTarget }) => {
    const files = [...(currentTarget.files ?? [])];
    currentTarget.value = ''; // so that the same file can be chosen again
    if (files.length) run(() => onFiles(files));
  };
  return html`
    <${Button} ...${look} busy=${busy} onClick=${() => input.current?.click()} />
    <input ref=${input} type="file" hidden accept=${accept} multiple=${multiple} onChange=${chosen} />`;
}

/** Returns the attributes that let an element take dropped files. @param {(files: File[]) => unknown} onFiles */
export function useDrop(onFiles) {
  const [over, setOver] = useState(false);
  const [, run] = useAction();
  /** @param {(files: File[]) => void} then @returns {(event: DragEvent) => void} */
  const withFiles = (then) => (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    then([...event.dataTransfer.files]);
  };
  return {
    'data-over': over,
    onDragOver: withFiles(() => setOver(true)),
    onDragLeave: () => setOver(false),
    onDrop: withFiles((files) => {
      setOver(false);
      run(() => onFiles(files));
    }),
  };
}
