// "Why did you say that?": all that the model was given for one reply.
import * as api from '../api.js';
import { t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { link } from '../lib/router.js';
import { html } from '../lib/view.js';
import { Given } from '../turns/given.js';
import { spent } from '../turns/turn.js';
import { Dialog } from '../ui/dialog.js';
import { Markdown } from '../ui/markdown.js';
import { Empty, show } from '../ui/page.js';

/** @param {{reply: Message, onClose: () => void}} props */
export function Why({ reply, onClose }) {
  const why = useLoad(() => api.why({ message: reply.num }), [reply.num]);
  return html`
    <${Dialog} sheet title=${t('Why did you say that?', '为什么这么说？')} onClose=${onClose}>
      <div class="excerpt"><${Markdown} text=${reply.text} /></div>
      ${show(why, ({ trace, given }) => (trace ? html`
        <p class="muted small">${t('This is what the model was given. What it made of it, only the model knows.', '下面是交给模型的全部内容。至于它怎么用，只有模型自己知道。')}</p>
        <${Given} given=${given} trace=${trace} onLeave=${onClose} />
        <p class="small">
          ${trace.usage.input > 0 && html`<span class="muted">${spent(trace.usage)}</span><br />`}
          <a href=${link('/turns', { id: trace.id })}>${t('See every step of this turn', '查看这一轮的每个步骤')}</a>
        </p>` : html`
        <${Empty} icon="History" title=${t('No account of this reply', '没有这条回复的记录')}>${t('It was imported, or its account has expired or was switched off.', '它是导入的，或者记录已过期、已关闭。')}<//>`))}
    <//>`;
}
