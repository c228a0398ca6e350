// The browser's own notifications, by which a hidden tab is heard.
import { Cell, useCell } from '../lib/cell.js';
import { t } from '../lib/i18n.js';
import { html } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { Card } from '../ui/page.js';

/** "granted", "denied" or "default"; empty where the browser has none. */
export const permission = new Cell(isSecureContext && 'Notification' in window ? Notification.permission : '');

navigator.permissions?.query({ name: 'notifications' }).then((status) => {
  status.onchange = () => permission.set(Notification.permission);
}, () => { /* then a change shows after a reload */ });

/** Shows a message, and returns whether it could: a phone's browser may refuse. @param {Outgoing} message @param {() => void} onClick */
export function notify({ id, name, about, text }, onClick) {
  try {
    const reminder = about === 'reminder';
    const shown = new Notification(reminder ? t(`${name}: a reminder`, `${name}：提醒`) : name, { body: text, tag: id, icon: 'icon.svg', requireInteraction: reminder });
    shown.onclick = () => {
      focus();
      shown.close();
      onClick();
    };
    return true;
  } catch {
    return false;
  }
}

export function Notifications() {
  const state = useCell(permission);
  /** @type {Record<string, string>} */
  const leads = {
    granted: t('On. While the panel is open in a hidden tab, reminders and check-ins come as notifications.', '已开启。面板开在后台标签页时，提醒和问候会以通知的形式送达。'),
    default: t('Without them, reminders and check-ins reach the panel only while you are looking at it.', '不开启的话，只有你正看着面板时才能收到提醒和问候。'),
    denied: t('They are blocked. Allow them for this site in the browser’s settings.', '通知已被拦截。请在浏览器的网站设置里允许。'),
    '': t('This browser offers none here. They need HTTPS, or this very computer.', '这个浏览器在此处无法使用通知，需要 HTTPS 或在本机打开。'),
  };
  return html`
    <${Card} title=${t('Notifications', '浏览器通知')} lead=${leads[state]} actions=${state === 'default' && html`
      <${Button} onClick=${async () => permission.set(await Notification.requestPermission())}>${t('Turn on', '开启')}<//>`} />`;
}
