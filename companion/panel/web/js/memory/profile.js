// What the companion always has in mind about the user.
import * as api from '../api.js';
import { t } from '../lib/i18n.js';
import { usePaged } from '../lib/load.js';
import { html } from '../lib/view.js';
import { Card, show } from '../ui/page.js';
import { Opener } from './card.js';

/** @param {{title: string, lead: string, query: import('../lib/router.js').Query}} props */
function Lines({ title, lead, query }) {
  const list = usePaged((after) => api.memories({ ...query, status: 'active', after }));
  return html`
    <${Card} title=${title} lead=${lead}>
      ${show(list, (memories) => html`<ul class="lines">${memories.map(({ id, summary }) => html`<li key=${id}><${Opener} id=${id}>${summary}<//></li>`)}</ul>`,
        html`<p class="muted">${t('Nothing here yet.', '这里还是空的。')}</p>`)}
    <//>`;
}

export const Profile = () => html`
  <div class="halves">
    <${Lines} title=${t('A picture of you', '你的样子')} lead=${t('Drawn line by line from what you said. Open a line to correct it.', '根据你说过的话一点点勾勒。点开任意一行即可更正。')} query=${{ kind: 'profile' }} />
    <${Lines} title=${t('Always in mind', '常记在心')} lead=${t('These come along whatever you talk about.', '不管聊什么，这些都会被记着。')} query=${{ core: true }} />
  </div>`;
