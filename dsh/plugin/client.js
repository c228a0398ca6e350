// The browser half: a persona switch in the sidebar, the companion's own messages, and a settings section that opens the panel.

/** @import { BrowserContext, News, Sidebar } from './types.js' */

window.__ModuleLoader__.load({
  id: 'dsh-companion',
  factory(require) {
    const { createElement: h, useEffect, useState, useSyncExternalStore } = require('react');

    const words = {
      en: { title: 'Companion', persona: 'Persona', none: 'No persona', off: 'Companion is not running', open: 'Open the panel', close: 'Close', about: 'Personas and memory are managed in the panel.' },
      zh: { title: '伙伴', persona: '人设', none: '不使用人设', off: '伙伴服务未运行', open: '打开面板', close: '关闭', about: '人设和记忆都在面板里管理。' },
    };
    const say = () => words[(document.documentElement.lang || navigator.language).startsWith('zh') ? 'zh' : 'en'];
    const control = { font: 'inherit', color: 'inherit', background: 'transparent', border: '1px solid #8884', borderRadius: 8, padding: '4px 8px', cursor: 'pointer' };

    /**
     * Calls the sidecar through the plugin. The answer is null after any failure.
     * @param {string} call
     * @param {object} body
     */
    const post = (call, body) => fetch(`/companion/${call}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    }).then((response) => (response.ok ? response.json() : null), () => null);

    /** Shows what the companion says first, each message until it is closed. */
    function Messages() {
      const [list, setList] = useState(/** @type {News[]} */ ([]));
      useEffect(() => {
        const refresh = () => document.hidden || post('news', {}).then((news) => news && setList((old) => [...old, news]));
        refresh();
        const timer = setInterval(refresh, 4000);
        return () => clearInterval(timer);
      }, []);
      const newest = list.at(-1)?.id;
      useEffect(() => void (newest && post('news', { shown: newest })), [newest]);
      return h('div', { role: 'log', style: { position: 'fixed', right: 16, bottom: 16, maxWidth: 320, display: 'grid', gap: 8, pointerEvents: 'auto' } },
        list.map(({ id, name, text }) => h('div', { key: id, style: { ...control, cursor: 'auto', padding: 12, color: 'CanvasText', background: 'Canvas' } },
          h('b', null, name),
          h('p', { style: { whiteSpace: 'pre-wrap' } }, text),
          h('button', { type: 'button', style: control, onClick: () => setList((old) => old.filter((news) => news.id !== id)) }, say().close))));
    }

    /**
     * Returns what the sidebar shows (null while the sidecar is away), and a way to choose a persona.
     * @param {string} [session]
     * @param {string} [cwd]
     */
    function useSidebar(session, cwd) {
      const [state, setState] = useState(/** @type {Sidebar | null | undefined} */ (undefined));
      /** @param {object} extra */
      const ask = (extra) => post('sidebar', { session, cwd, ...extra });
      useEffect(() => {
        let current = true;
        const refresh = () => document.hidden || ask({}).then((next) => current && setState(next));
        refresh();
        const timer = setInterval(refresh, 5000);
        return () => {
          current = false;
          clearInterval(timer);
        };
      }, [session, cwd]);
      return { state, choose: (/** @type {string} */ id) => ask({ choose: id }).then(setState) };
    }

    /** @param {BrowserContext} ctx */
    function apply(ctx) {
      /** @param {() => void} changed */
      const subscribe = (changed) => ctx.sessions.list.subscribe(changed);

      /** @param {{ wide?: boolean }} props */
      function PersonaSwitch({ wide }) {
        const { current, byId } = useSyncExternalStore(subscribe, () => ctx.sessions.list.getSnapshot());
        const { state, choose } = useSidebar(current, current && byId[current]?.cwd);
        if (!current || state === undefined) return null;
        if (state === null) return wide ? h('small', { style: { opacity: 0.6, padding: 8 } }, say().off) : null;
        /** @param {string} text */
        const send = (text) => ctx.sessions.binding(current)?.session.prompt([{ type: 'text', text }], 'queue');
        return h('div', { style: { display: 'flex', flexWrap: 'wrap', gap: 4, width: '100%', padding: '4px 0', fontSize: 13 } },
          wide && state.quickReplies.map(({ label, text }, i) =>
            h('button', { key: i, type: 'button', title: text, style: control, onClick: () => send(text) }, label || text)),
          h('select', {
            'aria-label': say().persona,
            title: say().persona,
            value: state.selected ?? '',
            style: { ...control, width: '100%', minWidth: 0 },
            onChange: (/** @type {import('react').ChangeEvent<HTMLSelectElement>} */ event) => choose(event.target.value),
          }, [{ id: '', name: say().none }, ...state.personas].map(({ id, name }) =>
            h('option', { key: id, value: id, style: { color: 'CanvasText', background: 'Canvas' } }, name))));
      }

      function Settings() {
        const { state } = useSidebar();
        return h('section', null,
          h('p', null, state === null ? say().off : say().about),
          state && h('a', { href: '/companion/panel', target: '_blank', rel: 'noreferrer', style: { ...control, textDecoration: 'none' } }, say().open));
      }

      ctx.slots.inject('sidebar.footer.action', () => ctx.slots.register({ name: 'sidebar.footer.action', id: 'companion', order: 50 }, PersonaSwitch));
      ctx.slots.inject('shell.overlay', () => ctx.slots.register({ name: 'shell.overlay', id: 'companion', order: 50 }, Messages));
      ctx.slots.inject('settings.section', () => ctx.slots.register({ name: 'settings.section', id: 'companion', order: 50, label: () => say().title }, Settings));
    }

    return { name: 'companion', inject: ['slots', 'sessions'], apply };
  },
});
