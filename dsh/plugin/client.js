// The browser half: a persona switch in the sidebar, the companion's own messages, and a settings
// section for personas and memory. DSH loads it as one plain script.

/** @import { BrowserContext, Card, CardField, Entry, News, Sidebar } from './types.js' */

window.__ModuleLoader__.load({
  id: 'dsh-companion',
  factory(require) {
    const { createElement: h, useEffect, useState, useSyncExternalStore } = require('react');

    const words = {
      en: {
        title: 'Companion', persona: 'Persona', none: 'No persona', close: 'Close',
        off: 'Companion is not running', missing: 'Companion is not installed',
        get: 'Run `go install ./cmd/companion` in a clone of its repository (Go is at https://go.dev/dl/), ' +
          'then `companion dsh install`, and restart DSH.',
        open: 'Open the panel', about: 'The panel has the rest: world books, sources, review and backups.',
        personas: 'Personas', edited: 'Persona to edit', fresh: 'New persona', save: 'Save', saved: 'Saved.',
        remove: 'Delete', sureRemove: 'Delete this persona and its private memory for good?',
        name: 'Name', personality: 'Personality', background: 'Background', style: 'Way of speaking',
        user_name: 'What it calls you', system: 'Opening instruction',
        memory: 'Memory', pool: 'Memory to edit', global: 'Global', workspace: 'Workspace: ', private: 'Private to ',
        note: 'Something to remember', add: 'Remember', search: 'Search', forget: 'Forget',
        sureForget: 'Forget this for good?', empty: 'Nothing here.', more: 'Search to see the rest.',
      },
      zh: {
        title: '伙伴', persona: '人设', none: '不使用人设', close: '关闭',
        off: '伙伴服务未运行', missing: '尚未安装 companion',
        get: '请在它的仓库副本里运行 `go install ./cmd/companion`（Go 的下载地址是 https://go.dev/dl/），' +
          '再运行 `companion dsh install`，然后重启 DSH。',
        open: '打开面板', about: '世界书、记忆来源、整理和备份都在面板里。',
        personas: '人设', edited: '要编辑的人设', fresh: '新建人设', save: '保存', saved: '已保存。',
        remove: '删除', sureRemove: '永久删除这个人设和它的私有记忆？',
        name: '名字', personality: '性格', background: '背景', style: '说话方式',
        user_name: '对你的称呼', system: '开头指令',
        memory: '记忆', pool: '要编辑的记忆', global: '全局', workspace: '工作区：', private: '人设私有：',
        note: '要记住的事', add: '记住', search: '搜索', forget: '忘掉',
        sureForget: '永久忘掉这条记忆？', empty: '这里还没有内容。', more: '其余的请用搜索查找。',
      },
    };
    const say = () => words[(document.documentElement.lang || navigator.language).startsWith('zh') ? 'zh' : 'en'];
    const control = { font: 'inherit', color: 'inherit', background: 'transparent', border: '1px solid #8884', borderRadius: 8, padding: '4px 8px', cursor: 'pointer' };

    const field = { ...control, cursor: 'auto', width: '100%', minWidth: 0, boxSizing: /** @type {const} */ ('border-box') };
    const column = { display: 'grid', gap: 8 };
    const row = { display: 'flex', gap: 8, alignItems: 'start', whiteSpace: 'nowrap' };
    const MAX_SHOWN = 50;
    /** @type {CardField[]} */
    const CARD_FIELDS = ['name', 'user_name', 'personality', 'background', 'style', 'system'];

    /** @type {'off' | 'missing'} */
    let absence = 'off';

    /**
     * Calls the sidecar through the plugin. The answer is null after any failure, and `absence` says why.
     * @param {string} call
     * @param {object} body
     */
    const post = (call, body) => fetch(`/companion/${call}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    }).then((response) => {
      absence = response.status === 501 ? 'missing' : 'off';
      return response.ok ? response.json() : null;
    }).catch(() => null);

    /**
     * Calls the management API. It returns the answer's data, or throws its error.
     * @param {string} method
     * @param {string} path
     * @param {object} [body]
     */
    async function manage(method, path, body) {
      const answer = await post('manage', { method, path, body });
      if (!answer?.ok) throw new Error(answer?.error?.message ?? say()[absence]);
      return answer.data;
    }

    /**
     * @param {string} text
     * @param {() => unknown} onClick
     * @param {boolean} [disabled]
     */
    const button = (text, onClick, disabled) =>
      h('button', { type: 'button', style: { ...control, opacity: disabled ? 0.5 : 1 }, disabled, onClick }, text);

    /**
     * @param {string} label
     * @param {string} value
     * @param {(value: string) => unknown} set
     * @param {{ id: string, name: string }[]} options
     */
    const select = (label, value, set, options) => h('select', {
      'aria-label': label, title: label, value, style: { ...field, cursor: 'pointer' },
      onChange: (/** @type {{ target: { value: string } }} */ event) => set(event.target.value),
    }, options.map(({ id, name }) => h('option', { key: id, value: id, style: { color: 'CanvasText', background: 'Canvas' } }, name)));

    /**
     * @param {'input' | 'textarea'} kind
     * @param {string} label
     * @param {string} value
     * @param {(value: string) => unknown} set
     */
    const textBox = (kind, label, value, set) => h(kind, {
      'aria-label': label, placeholder: label, value, style: field,
      onChange: (/** @type {{ target: { value: string } }} */ event) => set(event.target.value),
    });

    /** Returns a way to run a change, whether one is running, and a line that says how the last one went. */
    function useAction() {
      const [{ busy, text }, setState] = useState({ busy: false, text: '' });
      /** @param {() => Promise<string | void>} act */
      function run(act) {
        setState({ busy: true, text: '' });
        act().catch((error) => error.message).then((text) => setState({ busy: false, text: text ?? '' }));
      }
      return { run, busy, status: h('small', { role: 'status' }, text) };
    }

    /** @param {{ personas: Sidebar['personas'], changed: () => Promise<void> }} props */
    function PersonaEditor({ personas, changed }) {
      const [card, setCard] = useState(/** @type {Card} */ ({}));
      const { run, busy, status } = useAction();
      const path = (id = card.id) => (id ? `/assistants/${encodeURIComponent(id)}` : '/assistants');
      /** @param {string} id */
      const open = (id) => run(async () => setCard(id ? await manage('GET', path(id)) : {}));
      const save = () => run(async () => {
        const fields = Object.fromEntries(CARD_FIELDS.map((name) => [name, card[name] ?? '']));
        setCard(await manage(card.id ? 'PUT' : 'POST', path(), { ...fields, version: card.version }));
        await changed();
        return say().saved;
      });
      const remove = () => confirm(say().sureRemove) && run(async () => {
        await manage('DELETE', path());
        setCard({});
        await changed();
      });
      return h('section', { 'aria-label': say().personas, style: column },
        h('h3', null, say().personas),
        select(say().edited, card.id ?? '', open, [{ id: '', name: say().fresh }, ...personas]),
        CARD_FIELDS.map((name) => h('label', { key: name }, h('small', null, say()[name]),
          textBox(name.endsWith('name') ? 'input' : 'textarea', say()[name], card[name] ?? '', (text) => setCard({ ...card, [name]: text })))),
        h('div', { style: row }, button(say().save, save, busy || !card.name?.trim()), card.id && !card.builtin && button(say().remove, remove, busy)),
        status);
    }

    /** @param {{ entry: Entry, busy: boolean, change: (method: string, path: string, body?: object) => void }} props */
    function MemoryRow({ entry, busy, change }) {
      const [content, setContent] = useState(entry.content);
      const path = `/memory/${encodeURIComponent(entry.id)}`;
      return h('div', { role: 'listitem', style: row },
        textBox('textarea', say().memory, content, setContent),
        content !== entry.content && button(say().save, () => change('PUT', path, { content }), busy || !content.trim()),
        button(say().forget, () => confirm(say().sureForget) && change('DELETE', path), busy));
    }

    /** @param {{ pool: string }} props the query that names the pool */
    function MemoryList({ pool }) {
      const [entries, setEntries] = useState(/** @type {Entry[] | undefined} */ (undefined));
      const [note, setNote] = useState('');
      const [search, setSearch] = useState('');
      const { run, busy, status } = useAction();
      const load = async () => setEntries((await manage('GET', `/memory?${pool}`)).entries.reverse());
      useEffect(() => run(load), []);
      /** @type {(method: string, path: string, body?: object) => void} */
      const change = (method, path, body) => run(() => manage(method, path, body).then(load));
      const add = () => run(() => manage('POST', `/memory?${pool}`, { content: note }).then(() => setNote('')).then(load));
      const found = entries?.filter(({ content }) => content.toLowerCase().includes(search.trim().toLowerCase()));
      return h('div', { style: column },
        h('div', { style: row }, textBox('input', say().note, note, setNote), button(say().add, add, busy || !note.trim())),
        textBox('input', say().search, search, setSearch),
        status,
        h('div', { role: 'list', style: column }, found?.slice(0, MAX_SHOWN).map((entry) => h(MemoryRow, { key: entry.id, entry, busy, change }))),
        found?.length === 0 && h('small', null, say().empty),
        found && found.length > MAX_SHOWN && h('small', null, say().more));
    }

    /** @param {{ personas: Sidebar['personas'] }} props */
    function MemoryEditor({ personas }) {
      const [workspaces, setWorkspaces] = useState(/** @type {{ path: string, title: string }[]} */ ([]));
      const [chosen, setChosen] = useState('');
      // After a failure, the list below says what is wrong.
      useEffect(() => void manage('GET', '/workspaces').then((data) => setWorkspaces(data.workspaces), () => {}), []);
      const pools = [
        { id: 'global=true', name: say().global },
        ...workspaces.map(({ path, title }) => ({ id: `cwd=${encodeURIComponent(path)}`, name: say().workspace + title })),
        ...personas.map(({ id, name }) => ({ id: `assistantId=${encodeURIComponent(id)}`, name: say().private + name })),
      ];
      const pool = (pools.find(({ id }) => id === chosen) ?? pools[0]).id;
      return h('section', { 'aria-label': say().memory, style: column },
        h('h3', null, say().memory), select(say().pool, pool, setChosen, pools), h(MemoryList, { key: pool, pool }));
    }

    function Settings() {
      const { state, refresh } = useSidebar();
      // What is being typed outlasts a restart of the sidecar.
      const [personas, setPersonas] = useState(state?.personas);
      useEffect(() => void (state && setPersonas(state.personas)), [state]);
      return h('div', { style: column },
        state === null && h('p', { role: 'alert' }, say()[absence], absence === 'missing' && h('br'), absence === 'missing' && say().get),
        personas && h(PersonaEditor, { personas, changed: refresh }),
        personas && h(MemoryEditor, { personas }),
        state && h('p', null, say().about, ' ',
          h('a', { href: '/companion/panel', target: '_blank', rel: 'noreferrer', style: { color: 'inherit' } }, say().open)));
    }

    /** Shows what the companion says first, each message until it is closed. */
    function Messages() {
      const [list, setList] = useState(/** @type {News[]} */ ([]));
      useEffect(() => {
        const refresh = () => document.hidden || post('news', {}).then((news) => news && setList((old) => [...old, news]));
        refresh();
        const timer = setInterval(refresh, 1000); // a reminder is due within five seconds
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
     * Returns what the sidebar shows (null while the sidecar is away), and ways to read it again and to choose a persona.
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
      return { state, refresh: () => ask({}).then(setState), choose: (/** @type {string} */ id) => ask({ choose: id }).then(setState) };
    }

    /** @param {BrowserContext} ctx */
    function apply(ctx) {
      /** @param {() => void} changed */
      const subscribe = (changed) => ctx.sessions.list.subscribe(changed);

      /** @param {{ wide?: boolean }} props */
      function PersonaSwitch({ wide }) {
        const { current: named, byId } = useSyncExternalStore(subscribe, () => ctx.sessions.list.getSnapshot());
        // Where DSH names no current session, it is the one that the main view holds.
        const current = named ?? Object.keys(byId).find((id) => byId[id]?.retainedBy?.mainView);
        const { state, choose } = useSidebar(current, current && byId[current]?.cwd);
        if (!current || state === undefined) return null;
        if (state === null) return wide ? h('small', { style: { opacity: 0.6, padding: 8 } }, say()[absence]) : null;
        /** @param {string} text */
        const send = (text) => ctx.sessions.binding(current)?.session.prompt([{ type: 'text', text }], 'queue');
        return h('div', { style: { display: 'flex', flexWrap: 'wrap', gap: 4, width: '100%', padding: '4px 0', fontSize: 13 } },
          wide && state.quickReplies.map(({ label, text }, i) =>
            h('button', { key: i, type: 'button', title: text, style: control, onClick: () => send(text) }, label || text)),
          select(say().persona, state.selected ?? '', choose, [{ id: '', name: say().none }, ...state.personas]));
      }

      ctx.slots.inject('sidebar.footer.action', () => ctx.slots.register({ name: 'sidebar.footer.action', id: 'companion', order: 50 }, PersonaSwitch));
      ctx.slots.inject('shell.overlay', () => ctx.slots.register({ name: 'shell.overlay', id: 'companion', order: 50 }, Messages));
      ctx.slots.inject('settings.section', () => ctx.slots.register({ name: 'settings.section', id: 'companion', order: 50, label: () => say().title }, Settings));
    }

    return { name: 'companion', inject: ['slots', 'sessions'], apply };
  },
});
