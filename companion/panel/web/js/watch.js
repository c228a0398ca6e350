// Notices what has happened elsewhere while the page was open: a change, a restore, an upgrade or a sign-out.
import * as api from './api.js';
import { extras, fresh } from './chat/state.js';
import { useCell } from './lib/cell.js';
import { t } from './lib/i18n.js';
import { refresh } from './lib/load.js';
import { html, useEffect, useRef } from './lib/view.js';
import { build, server } from './server.js';
import { Notice } from './ui/page.js';
import { toast } from './ui/toast.js';

/** The pages read again only once something has changed. */
async function look() {
  const now = await Promise.all([api.state(), api.session()]).catch(() => undefined);
  if (JSON.stringify(now?.[0]) !== JSON.stringify(server.value) || now?.[1].build !== build.value) refresh();
}

export function Watch() {
  const { restored, version } = useCell(server);
  const program = `${version} ${useCell(build)}`;
  const seen = useRef({ program, restored });
  useEffect(() => {
    const timer = setInterval(() => document.hidden || look(), 15_000);
    return () => clearInterval(timer);
  }, []);
  useEffect(() => {
    if (!restored || restored === seen.current.restored) return;
    seen.current.restored = restored;
    extras.clear();
    fresh.set(fresh.value.filter(({ stop }) => stop));
    toast(t('A backup was restored. This page now shows its data.', '备份已恢复，本页现在显示的是备份里的数据。'));
  }, [restored]);
  return program !== seen.current.program && html`
    <${Notice}>${t('The companion has been updated, and this page is the old one.', '伙伴已经更新，这个页面还是旧版的。')}${' '}
      <button type="button" class="link" onClick=${() => location.reload()}>${t('Reload', '重新加载')}</button><//>`;
}
