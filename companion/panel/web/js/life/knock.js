// A message that the companion sends first, shown on whatever page is open.
import * as api from '../api.js';
import { openChat } from '../chat/state.js';
import { t } from '../lib/i18n.js';
import { reason, useLoad } from '../lib/load.js';
import { html, useEffect, useState } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { toast } from '../ui/toast.js';

export function Knock() {
  const enabled = useLoad(api.care).data?.enabled;
  const [message, setMessage] = useState(/** @type {Outgoing | undefined} */ (undefined));
  useEffect(() => {
    if (!enabled) return;
    /** @type {EventSource | undefined} */
    let events;
    // A hidden tab does not listen: it would confirm what nobody saw, and use up one of the browser's few connections.
    const listen = () => {
      events?.close();
      events = document.hidden ? undefined : new EventSource('/v1/care/events');
      events?.addEventListener('message', ({ data }) => {
        const arrived = JSON.parse(data);
        setMessage(arrived);
        api.confirmReceipt(arrived.id).catch((error) => toast(reason(error), { failed: true }));
      });
    };
    listen();
    document.addEventListener('visibilitychange', listen);
    return () => {
      document.removeEventListener('visibilitychange', listen);
      events?.close();
    };
  }, [enabled]);
  if (!message) return null;
  const answer = () => {
    openChat(message.persona, 'care');
    setMessage(undefined);
  };
  return html`
    <aside class="card knock stack tight">
      <p class="verbatim" role="alert"><strong>${message.name}</strong><br />${message.text}</p>
      <div class="row">
        <${Button} kind="primary small" onClick=${answer}>${t('Answer', '回复')}<//>
        <${Button} kind="quiet small" onClick=${() => setMessage(undefined)}>${t('Later', '待会儿')}<//>
      </div>
    </aside>`;
}
