// The reminders and check-ins that arrive, each shown until it is closed, on whatever page is open.
import * as api from '../api.js';
import { openChat } from '../chat/state.js';
import { t } from '../lib/i18n.js';
import { reason } from '../lib/load.js';
import { html, useEffect, useState } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { toast } from '../ui/toast.js';

export function Knock() {
  const [[message], setMessages] = useState(/** @type {Outgoing[]} */ ([]));
  useEffect(() => {
    /** @type {EventSource | undefined} */
    let events;
    // A hidden tab does not listen: it would confirm what nobody saw, and use up one of the browser's few connections.
    const listen = () => {
      events?.close();
      events = document.hidden ? undefined : new EventSource('/v1/care/events');
      events?.addEventListener('message', ({ data }) => {
        const arrived = JSON.parse(data);
        setMessages((shown) => [...shown, arrived]);
        api.confirmReceipt(arrived.id).catch((error) => toast(reason(error), { failed: true }));
      });
    };
    listen();
    // The browser gives up on a stream that was refused, as it is during a restore.
    const timer = setInterval(() => events?.readyState === EventSource.CLOSED && listen(), 5000);
    document.addEventListener('visibilitychange', listen);
    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', listen);
      events?.close();
    };
  }, []);
  if (!message) return null;
  const close = () => setMessages((shown) => shown.slice(1));
  const reminder = message.about === 'reminder';
  const answer = () => {
    openChat(message.persona, 'care');
    close();
  };
  return html`
    <aside class="card knock stack tight">
      <p class="verbatim" role="alert"><strong>${message.name}</strong><br />${message.text}</p>
      <div class="row">
        <${Button} kind="primary small" onClick=${answer}>${t('Answer', '回复')}<//>
        <${Button} kind="quiet small" onClick=${close}>${reminder ? t('Got it', '知道了') : t('Later', '待会儿')}<//>
      </div>
    </aside>`;
}
