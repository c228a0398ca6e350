// Reminders, and the days that come round each year.
import * as api from '../api.js';
import { day, moment } from '../lib/format.js';
import { choices, named, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html, useState } from '../lib/view.js';
import { Opener } from '../memory/card.js';
import { Button } from '../ui/button.js';
import { confirm, Dialog } from '../ui/dialog.js';
import { Form, Select, Text } from '../ui/fields.js';
import { Card, Notice, show, Tag } from '../ui/page.js';

/** @type {import('../lib/i18n.js').Names} */
const repeats = { none: ['Once', '仅一次'], daily: ['Every day', '每天'], weekly: ['Every week', '每周'], monthly: ['Every month', '每月'], yearly: ['Every year', '每年'] };

/** @param {string} rule */
const repeatName = (rule) => (Object.hasOwn(repeats, rule) ? named(repeats, rule) : t('By its own rule', '按自定规则重复'));

/** A reminder's time is given in the owner's zone, and shown so. @param {string} time */
const wall = (time) => time.slice(0, 16);

/** @param {{reminder: Partial<Reminder>, onClose: () => void}} props */
function Editor({ reminder, onClose }) {
  const saved = { text: reminder.text ?? '', at: wall(reminder.at ?? ''), repeat: reminder.repeat || 'none' };
  const [fields, setFields] = useState(saved);
  /** @param {keyof saved} name */
  const bind = (name) => ({ name, value: fields[name], onChange: (/** @type {string} */ value) => setFields({ ...fields, [name]: value }) });
  const save = async () => {
    const changed = Object.entries(fields).filter(([name, value]) => value !== saved[/** @type {keyof saved} */ (name)]);
    if (changed.length) await api.saveReminder(reminder.id, Object.fromEntries(changed));
    onClose();
  };
  const own = Object.hasOwn(repeats, saved.repeat) ? [] : [[saved.repeat, repeatName(saved.repeat)]];
  return html`
    <${Dialog} title=${reminder.id ? t('Change the reminder', '修改提醒') : t('Add a reminder', '添加提醒')} onClose=${onClose}>
      <${Form} submit=${t('Save', '保存')} onSubmit=${save}>
        <${Text} required autofocus maxlength="500" label=${t('Remind me to', '提醒我')} ...${bind('text')} />
        <div class="fields">
          <${Text} type="datetime-local" required label=${t('When', '时间')} ...${bind('at')} />
          <${Select} label=${t('Repeat', '重复')} options=${[...choices(repeats), ...own]} ...${bind('repeat')} />
        </div>
      <//>
    <//>`;
}

/** @param {Reminder} reminder */
async function cancel({ id, text }) {
  const body = html`<p class="excerpt">${text}</p>`;
  if (await confirm({ title: t('Delete this reminder?', '删除这条提醒？'), body, yes: t('Delete', '删除') })) await api.cancelReminder(id);
}

function Reminders() {
  const [edited, setEdited] = useState(/** @type {Partial<Reminder> | undefined} */ (undefined));
  return html`
    <${Card} title=${t('Reminders', '提醒')} lead=${t('You can also ask for one in a chat.', '也可以在聊天时直接说。')}
      actions=${html`<${Button} kind="small" icon="Plus" onClick=${() => setEdited({})}>${t('Add a reminder', '添加提醒')}<//>`}>
      ${show(useLoad(api.reminders), ({ reminders, reachable }) => (reminders?.length ? html`
        ${!reachable && html`<${Notice}>${t('Nothing can deliver a reminder just now. Keep the panel open, or set a webhook.', '现在没有能送达提醒的渠道。请保持面板打开，或设置 webhook。')}<//>`}
        <ul class="lines">${reminders.map((reminder) => html`
          <li class="line" key=${reminder.id}>
            <div>
              <p class="verbatim">${reminder.text}</p>
              <div class="row tags"><small class="muted">${moment(wall(reminder.at))}</small>${reminder.repeat && reminder.repeat !== 'none' && html`<${Tag}>${repeatName(reminder.repeat)}<//>`}</div>
            </div>
            <${Button} kind="quiet" icon="Pencil" label=${t('Change the reminder', '修改提醒')} onClick=${() => setEdited(reminder)} />
            <${Button} kind="quiet" icon="Trash2" label=${t('Delete the reminder', '删除提醒')} onClick=${() => cancel(reminder)} />
          </li>`)}
        </ul>` : html`<p class="muted">${t('None is set.', '还没有提醒。')}</p>`))}
    <//>
    ${edited && html`<${Editor} reminder=${edited} onClose=${() => setEdited(undefined)} />`}`;
}

const Days = () => html`
  <${Card} title=${t('Days that come round', '每年的日子')} lead=${t('Birthdays and anniversaries that you have mentioned.', '你提到过的生日和纪念日。')}>
    ${show(useLoad(async () => (await api.comingDays()).days), (days) => html`
      <ul class="lines">${days.map((coming) => html`
        <li key=${coming.memory}>
          <${Opener} id=${coming.memory}>${coming.summary}<//>
          <div class="row tags">
            <small class="muted">${day(`${coming.date}T12:00`)} · ${new Intl.RelativeTimeFormat(t('en', 'zh'), { numeric: 'auto' }).format(coming.in, 'day')}</small>
            ${coming.yearly.lunar && html`<${Tag}>${t('Lunar', '农历')}<//>`}
          </div>
        </li>`)}
      </ul>`, html`<p class="muted">${t('None is known yet.', '还没有记下这样的日子。')}</p>`)}
  <//>`;

export const Coming = () => html`<div class="halves top"><${Reminders} /><${Days} /></div>`;
