// The reminders and check-ins that arrive, each shown until it is closed, on whatever page is open.
import * as api from '../api.js';
import { openChat } from '../chat/state.js';
import { Cell, useCell } from '../lib/cell.js';
import { report } from '../lib/fault.js';
import { t } from '../lib/i18n.js';
import { refresh } from '../lib/load.js';
import { html, useLayoutEffect, useState } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { notify, permission } from './notify.js';

/** Passes on each message until the returned function is called. @param {(message: Outgoing) => void} onMessage */
function listen(onMessage) {
  /** @type {EventSource} */
  let events;
  const connect = () => {
    events = new EventSource('/v1/care/events');
    events.onmessage = ({ data }) => onMessage(JSON.parse(data));
    events.onerror = refresh; // the server has stopped, paused for a restore, or ended the sign-in
  };
  connect();
  // The browser gives up on a stream that was refused, as it is during a restore.
  const timer = setInterval(() => events.readyState === EventSource.CLOSED && connect(), 5000);
  return () => {
    clearInterval(timer);
    events.close();
  };
}

/** Listens in one hidden tab at a time, for a browser has few connections. @type {typeof listen} */
function listenHidden(onMessage) {
  const end = new AbortController();
  navigator.locks.request('companion.knock', { signal: end.signal }, () => end.signal.aborted || new Promise((release) => {
    const stop = listen(onMessage);
    end.signal.onabort = () => release(stop());
  })).catch(() => { /* it was shown again before its turn came */ });
  return () => end.abort();
}

const hidden = new Cell(document.hidden);
document.addEventListener('visibilitychange', () => hidden.set(document.hidden));

export function Knock() {
  const [[message], setMessages] = useState(/** @type {Outgoing[]} */ ([]));
  const away = useCell(hidden);
  const allowed = useCell(permission) === 'granted';
  useLayoutEffect(() => {
    /** @param {Outgoing} arrived */
    const take = (arrived) => {
      const others = (/** @type {Outgoing[]} */ shown) => shown.filter(({ id }) => id !== arrived.id);
      setMessages((shown) => [...others(shown), arrived]);
      const answer = () => {
        openChat(arrived.persona, 'care');
        setMessages(others);
      };
      if (!away || notify(arrived, answer)) api.confirmReceipt(arrived.id).catch(report);
    };
    // With no way to be heard, a hidden tab would take messages that nobody sees.
    return away ? (allowed ? listenHidden(take) : undefined) : listen(take);
  }, [away, allowed]);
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
