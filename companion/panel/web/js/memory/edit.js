// The forms that change what a memory says, and its date.
import * as api from '../api.js';
import { useDraft } from '../lib/draft.js';
import { shifted } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { html, useEffect, useRef, useState } from '../lib/view.js';
import { Form, Numeric, Text, Toggle } from '../ui/fields.js';
import { toast } from '../ui/toast.js';
import { done, mark, opened } from './actions.js';

/** Returns the text being typed for a memory, if any, and a function that sets or drops it. @param {Memory} memory */
export const useCorrection = (memory) => /** @type {typeof useDraft<string>} */ (useDraft)(`correction ${memory.id}`);

/** A form for one text, which is selected at first. @param {{label: string, hint?: string, submit: string, value: string, onChange: (text?: string) => void, onSave: () => unknown}} props */
export function Rewording({ submit, onSave, ...field }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => box.current?.querySelector('textarea')?.select(), []);
  return html`
    <div ref=${box}><${Form} submit=${submit} onSubmit=${onSave} onCancel=${() => field.onChange(undefined)}><${Text} rows="2" required ...${field} /><//></div>`;
}

/** @param {{memory: Memory}} props */
export function Correction({ memory }) {
  const [text = '', setText] = useCorrection(memory);
  const save = async () => {
    if (text.trim() === memory.summary) return setText(undefined);
    const { id } = await api.correct(memory.id, text);
    setText(undefined);
    if (opened.value === memory.id) opened.set(id);
    const entry = (await api.history(undefined, 5)).items.find(({ changes }) => changes?.some(({ after }) => after?.id === id));
    if (entry) done(t('Corrected', '已更正'), entry);
    else toast(t('Corrected', '已更正'));
  };
  return html`
    <${Rewording} label=${t('What is right?', '正确的说法是？')} hint=${t('The old version stays as history.', '旧的说法会作为历史保留。')}
      submit=${t('Save correction', '保存更正')} value=${text} onChange=${setText} onSave=${save} />`;
}

/** @param {{memory: Memory, onClose: () => void}} props */
export function Redating({ memory, onClose }) {
  const span = memory.occurred ?? memory.planned;
  const [from, setFrom] = useState((span?.from ?? memory.mentioned).slice(0, 10));
  const last = span && (span.to.includes('T00:00:00') ? shifted(span.to.slice(0, 10), -1) : span.to.slice(0, 10));
  const [to, setTo] = useState(last && last > from ? last : '');
  const [yearly, setYearly] = useState(memory.yearly);
  /** @param {'month' | 'day' | 'lunar'} name */
  const bind = (name) => ({ value: yearly?.[name], onChange: (/** @type {unknown} */ value) => setYearly(yearly && { ...yearly, [name]: value }) });
  const save = async () => {
    if (yearly) await mark(memory, { op: 'refine', yearly });
    else done(t('Saved', '已保存'), await api.redate(memory.id, from, to));
    onClose();
  };
  return html`
    <${Form} submit=${t('Save the date', '保存日期')} onSubmit=${save} onCancel=${onClose}>
      <div class="fields">${yearly ? html`
        <${Numeric} required min="1" max="12" label=${t('Month', '月')} ...${bind('month')} />
        <${Numeric} required min="1" max="31" label=${t('Day', '日')} ...${bind('day')} />
        <${Toggle} label=${t('By the lunar calendar', '按农历')} ...${bind('lunar')} />` : html`
        <${Text} type="date" required label=${t('Date', '日期')} value=${from} onChange=${setFrom} />
        <${Text} type="date" min=${from} label=${t('Last day, if it took longer', '结束日期（可不填）')} value=${to} onChange=${setTo} />`}
      </div>
    <//>`;
}
