// "Why did you say that?": what was recalled for one reply.
import * as api from '../api.js';
import { t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { link } from '../lib/router.js';
import { html } from '../lib/view.js';
import { MemoryCard, Quote } from '../memory/card.js';
import { Dialog } from '../ui/dialog.js';
import { Markdown } from '../ui/markdown.js';
import { Empty, show } from '../ui/page.js';

/** @param {{reply: Message, onClose: () => void}} props */
export function Why({ reply, onClose }) {
  const why = useLoad(() => api.why(reply.num), [reply.num]);
  return html`
    <${Dialog} sheet title=${t('Why did you say that?', '为什么这么说？')} onClose=${onClose}>
      <div class="excerpt"><${Markdown} text=${reply.text} /></div>
      ${show(why, ({ trace, memories, messages }) => html`
        ${memories.length > 0 && html`
          <section class="stack tight"><h3>${t('Memories that were in mind', '当时想起的记忆')}</h3>${memories.map((memory) => html`<${MemoryCard} memory=${memory} />`)}</section>`}
        ${messages.length > 0 && html`
          <section class="stack tight"><h3>${t('Earlier words that were in mind', '当时想起的原话')}</h3>
            <div class="card stack">${messages.map((message) => html`<${Quote} evidence=${{ ...message, quote: message.text }} />`)}</div>
          </section>`}
        ${memories.length + messages.length === 0 && (trace
          ? html`<${Empty} icon="Sparkles" title=${t('Nothing was recalled', '没有想起别的事')}>${t('This reply came from the persona, your profile and the conversation itself.', '这条回复只依据角色设定、你的画像和当前对话。')}<//>`
          : html`<${Empty} icon="History" title=${t('No account of this reply', '没有这条回复的记录')}>${t('It was imported, or its account has expired or was switched off.', '它是导入的，或者记录已过期、已关闭。')}<//>`)}
        ${trace && html`<a href=${link('/turns', { id: trace.id })}>${t('See every step of this turn', '查看这一轮的每个步骤')}</a>`}`)}
    <//>`;
}
