// Fields drawn from the schema. An edit copies what it changes, so fields that the panel does not know are kept.
import { t } from '../lib/i18n.js';
import { html, useState } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { Numeric, Select, Text, Toggle, Words } from '../ui/fields.js';
import { show } from '../ui/page.js';
import { Search } from '../ui/search.js';

/** @typedef {import('./schema.js').Spec} Spec */
/** @template T @typedef {{spec: Spec, value?: T, onChange: (value: T) => void}} Props */

const STEP = 20;

/** @param {any} value @param {string[]} path @returns {any} */
const read = (value, path) => path.reduce((inner, key) => inner?.[key], value);

/** @param {any} value @param {string[]} path @param {unknown} leaf @returns {unknown} */
const write = (value, [key, ...rest], leaf) => (key === undefined ? leaf : { ...value, [key]: write(value?.[key], rest, leaf) });

/** @param {any} item @returns {string} */
const titleOf = (item) => (typeof item === 'string' ? item : item.name || item.label || item.keys?.join(', ') || item.text || item.content) || t('Untitled', '未命名');

/** @param {{spec: Spec, children: import('../lib/view.js').View}} props */
const Group = ({ spec, children }) => html`
  <fieldset class="wide"><legend>${spec.label}</legend>
    <div class="stack tight group">${spec.hint && html`<small class="muted">${spec.hint}</small>`}${children}</div>
  </fieldset>`;

/** One item is open at a time, so that a book of thousands stays quick. @param {Props<unknown[]>} props */
function List({ spec, value, onChange }) {
  const list = value ?? [];
  const [open, setOpen] = useState(spec.path === 'books' ? 0 : -1);
  const [listed, setListed] = useState(STEP);
  const [filter, setFilter] = useState('');
  const found = [...list.keys()].filter((i) => !filter || i === open || JSON.stringify(list[i]).toLowerCase().includes(filter.toLowerCase()));
  const more = found.length > listed ? async () => setListed(listed + STEP) : undefined;
  /** @param {unknown[]} next @param {number} opened */
  const replace = (next, opened) => {
    onChange(next);
    setOpen(opened);
  };
  /** @param {number} i */
  const toggle = (i) => (/** @type {Event} */ event) => {
    event.preventDefault();
    setOpen(i === open ? -1 : i);
  };
  return html`
    <${Group} spec=${spec}>
      ${(list.length > STEP || filter) && html`<div class="row"><${Search} label=${t('Search this list', '在列表中搜索')} value=${filter} onChange=${setFilter} /></div>`}
      ${show({ data: found.filter((i, place) => place < listed || i === open), more }, (shown) => shown.map((i) => html`
        <details class="item" key=${i} open=${i === open}>
          <summary onClick=${toggle(i)}><span class="clip">${titleOf(list[i]).slice(0, 120)}</span></summary>
          ${i === open && html`
            <div class="stack">
              <${Fields} specs=${spec.fields} value=${list[i]} onChange=${(/** @type {unknown} */ item) => onChange(list.with(i, item))} />
              <div class="row end"><${Button} kind="quiet danger small" icon="Trash2" onClick=${() => replace(list.toSpliced(i, 1), -1)}>${t('Remove', '删除')}<//></div>
            </div>`}
        </details>`))}
      <div><${Button} kind="small" icon="Plus" onClick=${() => replace([...list, spec.blank], list.length)}>${spec.add}<//></div>
    <//>`;
}

/** Values by name. The rows are kept apart, since two may share a name while one is being typed. @param {Props<Record<string, unknown>>} props */
function Pairs({ spec, value = {}, onChange }) {
  const [typed, setTyped] = useState(Object.entries(value));
  const toMap = (/** @type {[string, unknown][]} */ rows) => Object.fromEntries(rows.filter(([name]) => name));
  const sorted = (/** @type {object} */ map) => JSON.stringify(Object.entries(map).sort());
  const rows = sorted(toMap(typed)) === sorted(value) ? typed : Object.entries(value);
  /** @param {[string, unknown][]} next */
  const set = (next) => {
    setTyped(next);
    onChange(toMap(next));
  };
  return html`
    <${Group} spec=${spec}>
      ${rows.map(([name, held], i) => html`
        <div class="pair">
          <${Text} label=${t('Name', '名称')} value=${name} onChange=${(/** @type {string} */ next) => set(rows.with(i, [next, held]))} />
          <${Fields} specs=${spec.fields} value=${held} onChange=${(/** @type {unknown} */ next) => set(rows.with(i, [name, next]))} />
          <${Button} kind="quiet" icon="Trash2" label=${t('Remove', '删除')} onClick=${() => set(rows.toSpliced(i, 1))} />
        </div>`)}
      <div><${Button} kind="small" icon="Plus" onClick=${() => set([...rows, ['', spec.blank]])}>${spec.add}<//></div>
    <//>`;
}

/** @param {Props<any>} props */
function Field({ spec, value, onChange }) {
  const props = { label: spec.label, hint: spec.hint, value, onChange, ...spec.input };
  const options = spec.options ?? [];
  switch (spec.type) {
    case 'heading': return html`<h3 class="wide rule">${spec.label}</h3>`;
    case 'fold': return html`<details class="wide"><summary class="small muted">${spec.label}</summary><${Fields} specs=${spec.fields} value=${value} onChange=${onChange} /></details>`;
    case 'line': return html`<${Text} ...${props} />`;
    case 'text': return html`<${Text} rows="3" ...${props} />`;
    case 'words': return html`<${Words} ...${props} />`;
    case 'number': return html`<${Numeric} ...${props} />`;
    case 'flag': return html`<${Toggle} ...${props} />`;
    case 'list': return html`<${List} spec=${spec} value=${value} onChange=${onChange} />`;
    case 'map': return html`<${Pairs} spec=${spec} value=${value} onChange=${onChange} />`;
    case 'choice': return html`
      <${Select} ...${props} options=${options.map(([, text], i) => [String(i), text])} value=${String(Math.max(0, options.findIndex(([held]) => held === value)))}
        onChange=${(/** @type {string} */ i) => onChange(options[Number(i)][0])} />`;
  }
}

/** @param {{specs: Spec[], value: unknown, onChange: (value: unknown) => void}} props */
export const Fields = ({ specs, value, onChange }) => html`
  <div class="fields">${specs.map((spec) => {
    const path = spec.path.split('.').filter(Boolean);
    return html`<${Field} spec=${spec} value=${read(value, path)} onChange=${(/** @type {unknown} */ leaf) => onChange(write(value, path, leaf))} />`;
  })}</div>`;
