// Form fields. Each has a visible label, and reports its value rather than an event.
import { useCell } from '../lib/cell.js';
import { fault } from '../lib/fault.js';
import { t } from '../lib/i18n.js';
import { useAction } from '../lib/load.js';
import { html, useId, useState } from '../lib/view.js';
import { parseWords, printWords } from '../lib/words.js';
import { Button } from './button.js';

/** @typedef {import('../lib/view.js').View} View */
/** @typedef {{currentTarget: HTMLInputElement}} Typed */
/** @template T @typedef {{label: string, name?: string, hint?: string, value?: T, onChange: (value: T) => void}} Props */

/** A refusal that gives the field's name is shown beside it. @param {{label: string, name?: string, hint?: string, wide?: boolean, beside?: View, control: (ids: object) => View}} props */
function Field({ label, name, hint, wide, beside, control }) {
  const id = useId();
  const marked = useCell(fault);
  const wrong = marked && marked.name === name ? marked.text : undefined;
  return html`
    <div class="field ${wide ? 'wide' : ''}" onInput=${() => wrong && fault.set(undefined)}>
      <label for=${id}>${label}</label>
      <div class="controls">${control({ id, name, 'aria-invalid': wrong && true, 'aria-describedby': wrong || hint ? `${id}-hint` : undefined })}${beside}</div>
      ${wrong ? html`<small key="wrong" id="${id}-hint" role="alert">${wrong}</small>` : hint && html`<small id="${id}-hint">${hint}</small>`}
    </div>`;
}

/** One line of text, or several if rows is set. @param {Props<string> & {rows?: number, beside?: View}} props */
export const Text = ({ label, name, hint, value = '', onChange, rows, beside, ...rest }) => html`
  <${Field} label=${label} name=${name} hint=${hint} wide=${!!rows} beside=${beside} control=${(/** @type {object} */ ids) => html`
    <${rows ? 'textarea' : 'input'} ...${ids} rows=${rows} value=${value} autocomplete="off"
      onInput=${(/** @type {Typed} */ e) => onChange(e.currentTarget.value)} ...${rest} />`} />`;

/**
 * Text that stands for a value. What is typed stays as typed for as long as it means that value.
 * @template T @param {Props<T> & {parse: (text: string) => T, print: (value?: T) => string}} props
 */
function Parsed({ value, onChange, parse, print, ...rest }) {
  const [typed, setTyped] = useState('');
  return html`<${Text} ...${rest} value=${print(parse(typed)) === print(value) ? typed : print(value)} onChange=${(/** @type {string} */ text) => {
    setTyped(text);
    onChange(parse(text));
  }} />`;
}

/** A number, or undefined if the field is empty. @param {Props<number | undefined>} props */
export const Numeric = (props) => html`
  <${Parsed} type="number" ...${props} parse=${(/** @type {string} */ text) => (text === '' ? undefined : Number(text))}
    print=${(/** @type {number | undefined} */ n) => String(n ?? '')} />`;

/** A list of words, with commas between. @param {Props<string[]>} props */
export const Words = (props) => html`<${Parsed} placeholder=${t('Separate with commas', '用逗号分隔')} ...${props} parse=${parseWords} print=${printWords} />`;

/** @param {Props<string> & {options: [string, string][]}} props */
export const Select = ({ label, name, hint, value, onChange, options, ...rest }) => html`
  <${Field} label=${label} name=${name} hint=${hint} control=${(/** @type {object} */ ids) => html`
    <select ...${ids} value=${value ?? options[0]?.[0]} onChange=${(/** @type {Typed} */ e) => onChange(e.currentTarget.value)} ...${rest}>
      ${options.map(([key, text]) => html`<option value=${key}>${text}</option>`)}
    </select>`} />`;

/** @param {Props<boolean>} props */
export const Toggle = ({ label, hint, value = false, onChange, ...rest }) => html`
  <label class="toggle">
    <input type="checkbox" role="switch" checked=${value} onChange=${(/** @type {Typed} */ e) => onChange(e.currentTarget.checked)} ...${rest} />
    <span>${label}${hint && html`<small>${hint}</small>`}</span>
  </label>`;

/** A form whose main button runs onSubmit. @param {{onSubmit: () => unknown, submit: string, onCancel?: () => void, others?: View, children: View}} props */
export function Form({ onSubmit, submit, onCancel, others, children }) {
  const [busy, run] = useAction();
  /** @param {Event} event */
  const submitted = (event) => {
    event.preventDefault();
    run(onSubmit);
  };
  return html`
    <form class="stack" onSubmit=${submitted}>
      ${children}
      <div class="row">
        <${Button} type="submit" kind="primary" busy=${busy}>${submit}<//>
        ${others}
        ${onCancel && html`<${Button} kind="quiet" onClick=${onCancel}>${t('Cancel', '取消')}<//>`}
      </div>
    </form>`;
}
