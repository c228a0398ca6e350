// Where a message is written.
import { useCell } from '../lib/cell.js';
import { t } from '../lib/i18n.js';
import { useAction } from '../lib/load.js';
import { readPicture } from '../lib/picture.js';
import { html, useRef } from '../lib/view.js';
import { Button, FileButton, useDrop } from '../ui/button.js';
import { Notice } from '../ui/page.js';
import { box } from './state.js';

/** @typedef {import('./state.js').Said} Said */

const MAX_PICTURES = 4;

/** A phone's keyboard has no Shift+Enter, so there Enter starts a line and the button sends. */
const touch = matchMedia('(hover: none) and (pointer: coarse)');

/** @param {{name: string, persona: Persona, stop?: AbortController, onSend: (said: Said) => void}} props */
export function Composer({ name, persona, stop, onSend }) {
  const cell = box(name);
  const [, run] = useAction();
  const { text = '', images = [], back } = useCell(cell) ?? {};
  const field = useRef(/** @type {HTMLElement | null} */ (null));

  /** An edited message is a new one, and loses its id. @param {(said: Said) => Partial<Said>} fields */
  const edit = (fields) => {
    const said = { text: cell.value?.text ?? '', images: cell.value?.images ?? [], persona: persona.id };
    const next = { ...said, ...fields(said) };
    cell.set(next.text || next.images.length ? next : undefined);
  };
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    const said = cell.value;
    if (stop || !said || !(said.text.trim() || said.images.length)) return;
    cell.set(undefined);
    field.current?.focus(); // the button is about to go
    onSend({ ...said, text: said.text.trim(), persona: persona.id });
  };
  const halt = () => {
    field.current?.focus();
    stop?.abort();
  };
  /** @param {File[]} files */
  const attach = async (files) => {
    if (images.length + files.length > MAX_PICTURES) throw new Error(t(`A message takes at most ${MAX_PICTURES} pictures.`, `一条消息最多带 ${MAX_PICTURES} 张图片。`));
    const added = await Promise.all(files.map((file) => readPicture(file, 1600, 'image/jpeg')));
    edit((said) => ({ images: [...said.images, ...added] }));
  };
  // Enter also picks a word in an input method, which Safari tells only by the key code.
  const onKeyDown = (/** @type {KeyboardEvent} */ e) => void (e.key === 'Enter' && !e.shiftKey && !touch.matches && !e.isComposing && e.keyCode !== 229 && submit(e));
  const onPaste = (/** @type {ClipboardEvent} */ { clipboardData: pasted }) => {
    const files = [...(pasted?.files ?? [])];
    if (files.length && !pasted?.getData('text')) run(() => attach(files));
  };

  return html`
    <form class="composer stack tight" onSubmit=${submit} ...${useDrop(attach)}>
      ${back && (back.stopped
        ? html`<${Notice}>${t('You stopped the reply. Your message is back below.', '你停止了这条回复，消息已放回输入框。')}<//>`
        : html`<${Notice} tone="bad">${t('No reply came. Your message is back below.', '没有收到回复，你的消息已放回输入框。')}<br />${back.why}<//>`)}
      ${persona.quick_replies.length > 0 && html`
        <div class="quick">${persona.quick_replies.map((quick) => html`
          <${Button} kind="small" disabled=${!!stop} onClick=${() => onSend({ text: quick.text, images: [], persona: persona.id })}>${quick.label || quick.text}<//>`)}
        </div>`}
      ${images.length > 0 && html`
        <div class="row">${images.map((image, i) => html`
          <span class="thumb"><img src=${image} alt=${t('Picture to send', '待发送的图片')} />
            <${Button} icon="X" label=${t('Remove picture', '移除图片')} onClick=${() => edit(() => ({ images: images.toSpliced(i, 1) }))} /></span>`)}
        </div>`}
      <div class="pen">
        <${FileButton} kind="quiet" icon="ImagePlus" label=${t('Add a picture', '添加图片')} accept="image/*" multiple onFiles=${attach} />
        <textarea ref=${field} rows="1" aria-label=${t('Message', '消息')} placeholder=${t(`Say something to ${persona.name}…`, `和${persona.name}说点什么…`)} value=${text}
          onInput=${(/** @type {{currentTarget: HTMLTextAreaElement}} */ e) => edit(() => ({ text: e.currentTarget.value }))} onKeyDown=${onKeyDown} onPaste=${onPaste} />
        ${stop
          ? html`<${Button} key="stop" icon="Square" label=${t('Stop', '停止')} onClick=${halt} />`
          : html`<${Button} key="send" type="submit" kind="primary" icon="ArrowUp" label=${t('Send', '发送')} />`}
      </div>
    </form>`;
}
