// The frame around the pages.
import { Appearance } from './appearance.js';
import { ChatPage } from './chat/page.js';
import { resume } from './chat/state.js';
import { useCell } from './lib/cell.js';
import { t } from './lib/i18n.js';
import { link, route } from './lib/router.js';
import { html, useEffect, useLayoutEffect, useRef } from './lib/view.js';
import { Knock } from './life/knock.js';
import { LifePage } from './life/page.js';
import { MemoryPage } from './memory/page.js';
import { MemorySheet } from './memory/sheet.js';
import { PersonasPage } from './personas/page.js';
import { ReviewPage } from './review/page.js';
import { server } from './server.js';
import { SystemPage } from './system/page.js';
import { TurnsPage } from './turns/page.js';
import { Button } from './ui/button.js';
import { Avatar, Icon } from './ui/icon.js';
import { Notice } from './ui/page.js';
import { Watch } from './watch.js';

/** @type {[path: string, icon: import('./ui/icon.js').IconName, name: [string, string], view: Function][]} */
const pages = [
  ['chat', 'MessageCircle', ['Chat', '聊天'], ChatPage],
  ['memory', 'BookOpen', ['Memory', '记忆'], MemoryPage],
  ['review', 'Inbox', ['Review', '整理'], ReviewPage],
  ['life', 'Heart', ['Life', '生活'], LifePage],
  ['personas', 'Users', ['Personas', '角色'], PersonasPage],
  ['turns', 'Activity', ['Turns', '轮次'], TurnsPage],
  ['system', 'Settings', ['System', '系统'], SystemPage],
];

/** @param {{problem?: string}} props */
export function Shell({ problem }) {
  const { page, query } = useCell(route);
  const { inbox, memory } = useCell(server);
  const [open, , name, View] = pages.find(([path]) => path === page) ?? pages[0];
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => void (document.title = `${t(...name)} · ${t('Companion', '伙伴')}`));
  useLayoutEffect(() => main.current?.scrollTo(0, 0), [open, query.get('id')]);
  useEffect(resume, []);
  return html`
    <div class="shell">
      <header class="side">
        <${Button} kind="skip" onClick=${() => main.current?.focus()}>${t('Skip to content', '跳到正文')}<//>
        <div class="brand"><${Avatar} />${t('Companion', '伙伴')}</div>
        <nav aria-label=${t('Pages', '页面')}>
          ${pages.map(([path, icon, text]) => html`
            <a href=${link(`/${path}`)} aria-current=${path === open ? 'page' : undefined}>
              <${Icon} name=${icon} />${t(...text)}${path === 'review' && inbox > 0 && html` <span class="badge">${inbox > 99 ? '99+' : inbox}</span>`}
            </a>`)}
        </nav>
        <${Appearance} />
      </header>
      <main ref=${main} tabindex="-1">
        <${Watch} />
        ${problem && html`<${Notice} tone="bad">${problem}<//>`}
        ${!memory && html`
          <${Notice}>${t('Memory is out of reach, so nothing new is remembered.', '记忆库暂时不可用，新的内容不会被记住。')}${' '}
            <a href=${link('/system')}>${t('See why', '查看原因')}</a><//>`}
        <${View} />
      </main>
      <${MemorySheet} />
      ${memory && html`<${Knock} />`}
    </div>`;
}
