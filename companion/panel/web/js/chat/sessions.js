// Earlier conversations.
import * as api from '../api.js';
import { relative } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { usePaged } from '../lib/load.js';
import { html } from '../lib/view.js';
import { forget } from '../memory/forget.js';
import { Button } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import { Empty, show, Tag } from '../ui/page.js';
import { openChat, unsent } from './state.js';

/** @param {{onClose: () => void}} props */
export function Sessions({ onClose }) {
  const sessions = usePaged(api.sessions);
  /** @param {string} session @param {{persona?: string}} last */
  const open = (session, last) => {
    openChat(last.persona ?? '', session);
    onClose();
  };
  return html`
    <${Dialog} sheet title=${t('Conversations', '历史对话')} onClose=${onClose}>
      ${unsent().length > 0 && html`
        <ul class="card lines">${unsent().map(([session, said]) => html`
          <li class="row" key=${session}>
            <button type="button" class="grow clip" onClick=${() => open(session, said)}>${said.text.slice(0, 200) || t('A picture', '一张图片')}</button>
            <${Tag}>${t('Not sent', '未发送')}<//>
          </li>`)}
        </ul>`}
      ${show({ ...sessions, data: sessions.data?.filter(({ session }) => session) }, (list) => html`
        <ul class="card lines">${list.map(({ session, last }) => html`
          <li class="row" key=${session}>
            <button type="button" class="grow" onClick=${() => open(session, last)}>
              <div class="clip">${last.text.slice(0, 200).replace(/\*\*|`/g, '') || t('A picture', '一张图片')}</div>
              <div class="clip small muted">${relative(last.time)}${!session.startsWith('panel-') && ` · ${session === 'care' ? t('It wrote first', '主动消息') : session}`}</div>
            </button>
            <${Button} kind="quiet" icon="Trash2" label=${t('Forget this conversation', '忘掉这段对话')} onClick=${() => forget({ session })} />
          </li>`)}
        </ul>`, html`<${Empty} icon="MessageCircle" title=${t('No conversations yet', '还没有对话')} />`)}
    <//>`;
}
