// Where a message is written.
import { useDraft } from '../lib/draft.js';
import { t } from '../lib/i18n.js';
import { reason, useAction } from '../lib/load.js';
import { readPicture } from '../lib/picture.js';
import { html, useState } from '../lib/view.js';
import { Button, FileButton, useDrop } from '../ui/button.js';
import { Notice } from '../ui/page.js';

/** @typedef {{text: string, images: string[]}} Said */

const MAX_PICTURES = 4;

/** @param {{persona: Persona, stop?: AbortController, onSend: (said: Said) => Promise<void>}} props */
export function Composer({ persona, stop, onSend }) {
  const [draft, setDraft, latest] = /** @type {typeof useDraft<Said>} */ (useDraft)('chat');
  const [problem, setProblem] = useState('');
  const [, run] = useAction();
  const { text = '', images = [] } = draft ?? {};

  /** @param {(said: Said) => Partial<Said>} fields */
  const edit = (fields) => {
    const said = latest() ?? { text: '', images: [] };
    const next = { ...said, ...fields(said) };
    setDraft(next.text || next.images.length ? next : undefined);
  };
  /** @param {Said} said */
  const send = (said) => {
    setProblem('');
    onSend(said).catch((error) => {
      edit((since) => ({ text: [said.text, since.text].filter(Boolean).join('\n'), images: [...said.images, ...since.images] }));
      if (error.name !== 'AbortError') setProblem(reason(error));
    });
  };
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    if (stop || !(text.trim() || images.length)) return;
    setDraft(undefined);
    send({ text: text.trim(), images });
  };
  /** @param {File[]} files */
  const attach = async (files) => {
    if (images.length + files.length > MAX_PICTURES) throw new Error(t(`A message takes at most ${MAX_PICTURES} pictures.`, `一条消息最多带 ${MAX_PICTURES} 张图片。`));
    const added = await Promise.all(files.map((file) => readPicture(file, 1600, 'image/jpeg')));
    edit((said) => ({ images: [...said.images, ...added] }));
  };
  // Enter also picks a word in an input method, which Safari tells only by the key code.
  const onKeyDown = (/** @type {KeyboardEvent} */ e) => void (e.key === 'Enter' && !e.shiftKey && !e.isComposing && e.keyCode !== 229 && submit(e));
  const onPaste = (/** @type {ClipboardEvent} */ { clipboardData: pasted }) => {
    const files = [...(pasted?.files ?? [])];
    if (files.length && !pasted?.getData('text')) run(() => attach(files));
  };

  return html`
    <form class="composer stack tight" onSubmit=${submit} ...${useDrop(attach)}>
      ${problem && html`<${Notice} tone="bad">${t('No reply came. Your message is back below.', '没有收到回复，你的消息已放回输入框。')}<br />${problem}<//>`}
      ${persona.quick_replies.length > 0 && html`
        <div class="quick">${persona.quick_replies.map((quick) => html`
          <${Button} kind="small" disabled=${!!stop} onClick=${() => send({ text: quick.text, images: [] })}>${quick.label || quick.text}<//>`)}
        </div>`}
      ${images.length > 0 && html`
        <div class="row">${images.map((image, i) => html`
          <span class="thumb"><img src=${image} alt=${t('Picture to send', '待发送的图片')} />
            <${Button} icon="X" label=${t('Remove picture', '移除图片')} onClick=${() => edit(() => ({ images: images.toSpliced(i, 1) }))} /></span>`)}
        </div>`}
      <div class="pen">
        <${FileButton} kind="quiet" icon="ImagePlus" label=${t('Add a picture', '添加图片')} accept="image/*" multiple onFiles=${attach} />
        <textarea rows="1" aria-label=${t('Message', '消息')} placeholder=${t(`Say something to ${persona.name}…`, `和${persona.name}说点什么…`)} value=${text}
          onInput=${(/** @type {{currentTarget: HTMLTextAreaElement}} */ e) => edit(() => ({ text: e.currentTarget.value }))} onKeyDown=${onKeyDown} onPaste=${onPaste} />
        ${stop
          ? html`<${Button} key="stop" icon="Square" label=${t('Stop', '停止')} onClick=${() => stop.abort()} />`
          : html`<${Button} key="send" type="submit" kind="primary" icon="ArrowUp" label=${t('Send', '发送')} />`}
      </div>
    </form>`;
}
