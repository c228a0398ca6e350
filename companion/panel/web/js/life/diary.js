// What the companion wrote of each day.
import * as api from '../api.js';
import { day } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { byLimit, usePaged } from '../lib/load.js';
import { html } from '../lib/view.js';
import { Quote } from '../memory/card.js';
import { Button } from '../ui/button.js';
import { confirm } from '../ui/dialog.js';
import { Card, Empty, show } from '../ui/page.js';

/** @param {DiaryEntry} entry */
function page({ id, date, text, evidence }) {
  const remove = async () => {
    const body = html`<p>${t('The page goes for good. That day’s messages stay.', '这一页会被永久删除，当天的消息仍然保留。')}</p>`;
    if (await confirm({ title: t('Tear out this page?', '撕掉这一页？'), body, yes: t('Delete', '删除') })) await api.deleteDiaryEntry(id);
  };
  return html`
    <${Card} key=${id} title=${day(`${date}T12:00`)} actions=${html`<${Button} kind="quiet" icon="Trash2" label=${t('Delete this page', '删除这一页')} onClick=${remove} />`}>
      <p class="diary verbatim">${text}</p>
      <details class="small">
        <summary class="muted">${t('Written from your words', '依据你说的这些话')}</summary>
        <div class="stack tight">${evidence?.map((said) => html`<${Quote} evidence=${said} />`)}</div>
      </details>
    <//>`;
}

export const Diary = () => show(usePaged(byLimit(async (limit) => (await api.diary(limit)).entries, 500)), (entries) => entries.map(page),
  html`<${Empty} icon="BookHeart" title=${t('The diary is still blank', '日记还是空白的')}>${t('With the diary on in the settings, a day on which you talked gets a page.', '在设置中开启日记后，聊过天的日子都会有一页。')}<//>`);
