// The routes that the panel calls, with the types of their answers.
import { ask, change, get, stream } from './lib/http.js';
import { withQuery } from './lib/router.js';

/** @typedef {import('./lib/router.js').Query} Query */
/** @typedef {import('./lib/http.js').Listener} Listener */

const part = encodeURIComponent;

/** The default pool's name is empty, which is not the same as naming none. @param {string} path @param {Query & {pool?: string}} query */
function inPool(path, { pool, ...query }) {
  const url = withQuery(path, query);
  return get(pool === undefined ? url : `${url}${url === path ? '?' : '&'}pool=${part(pool)}`);
}

/** @type {() => Promise<{signed_in: boolean, build: string}>} */
export const session = () => get('/api/session');
/** @param {boolean} everywhere */
export const signOut = (everywhere) => ask(withQuery('/api/signout', { everywhere }));
/** @type {() => Promise<State>} */
export const state = () => get('/api/state');
/** @param {Owner} owner */
export const saveOwner = (owner) => change('PUT', '/api/owner', owner);

/** @type {(input: {id: string, text: string, images: string[], session: string, persona: string}, listener: Listener) => Promise<Answer>} */
export const chat = (input, listener) => stream('/api/chat', input, listener);
/** @type {(session: string, persona: string) => Promise<{text: string}>} */
export const greeting = (session, persona) => ask('/v1/greeting', { session, persona });
/** @type {(after?: string) => Promise<ListPage<{session: string, last: Message}>>} */
export const sessions = (after) => get('/api/sessions', { after });
/** @type {(query: Query) => Promise<ListPage<Message>>} */
export const messages = (query) => get('/api/messages', query);
/** @type {(session: string, persona: string) => Promise<{greeting: string, deleted?: string}>} */
export const opening = (session, persona) => get('/api/opening', { session, persona });
/** @type {(reply: {message?: number, trace?: string}) => Promise<{trace?: Trace, given: GivenPart[]}>} */
export const why = (reply) => get('/api/why', reply);
/** @param {string} hash */
export const pictureURL = (hash) => `/v1/pictures/${part(hash)}`;

/** @type {(query: Query & {pool?: string}) => Promise<ListPage<Memory>>} */
export const memories = (query) => inPool('/api/memories', query);
/** @type {(id: string) => Promise<MemoryDetail>} */
export const memory = (id) => get(`/api/memories/${part(id)}`);
/** @type {(text: string) => Promise<Memory>} */
export const remember = (text) => change('POST', '/api/memories', { text });
/** @type {(id: string, text: string) => Promise<Memory>} */
export const correct = (id, text) => change('POST', `/api/memories/${part(id)}/correct`, { text });
/** @type {(target: object) => Promise<Forgotten>} */
export const countForgotten = (target) => ask('/api/forget', { ...target, dry_run: true });
/** @type {(target: object) => Promise<Forgotten>} */
export const forget = (target) => change('POST', '/api/forget', target);
/** @type {(id: string, from: string, to: string) => Promise<Entry>} */
export const redate = (id, from, to) => change('POST', `/api/memories/${part(id)}/date`, { from, to });
/** @type {(query: Query & {pool?: string}) => Promise<ListPage<Message>>} */
export const searchMessages = (query) => inPool('/api/search', query);
/** @type {(query: Query) => Promise<ListPage<Memory>>} */
export const about = (query) => get('/api/about', query);
/** @type {(query: Query & {pool?: string}) => Promise<ListPage<Moment>>} */
export const timeline = (query) => inPool('/api/timeline', query);
/** @type {(query: Query) => Promise<Graph>} */
export const graph = (query) => get('/api/graph', { limit: 60, ...query });
/** @type {(q: string, search: boolean) => Promise<{hits: Hit[], text: string, degraded: string[]}>} */
export const explain = (q, search) => get('/api/explain', { q, search });

/** @type {(after?: string, limit?: number) => Promise<ListPage<InboxItem>>} */
export const inbox = (after, limit) => get('/api/inbox', { after, limit });
/** @type {(verdict: {accept?: string[], reject?: string[], keep?: boolean}) => Promise<Entry>} */
export const settle = (verdict) => change('POST', '/api/inbox', verdict);
/** @type {(pool: string) => Promise<Backlog>} */
export const backlog = (pool) => inPool('/api/review', { pool });
/** @type {() => Promise<ListPage<string>>} */
export const unreadPools = () => get('/api/review/pools');
/** @type {(pool: string, step: {version: string, index: number, action: string, summary?: string}) => Promise<{entry?: Entry, dropped: number}>} */
export const changeStep = (pool, step) => change('POST', withQuery('/api/review/step', { pool }), step);
/** @param {string} pool */
export const discardPlan = (pool) => change('DELETE', withQuery('/api/review', { pool }));
/** @type {(pool: string, listener: Listener) => Promise<{report: ReviewReport}>} */
export const previewReview = (pool, listener) => stream('/api/review/preview', { pool }, listener);
/** @type {(listener: Listener) => Promise<ReviewReport>} */
export const runReview = (listener) => stream('/api/review/run', {}, listener);
/** @type {(plan: Plan, pool?: string) => Promise<Entry>} */
export const apply = (plan, pool) => change('POST', withQuery('/api/plans/apply', { pool }), plan);
/** @type {(after?: string, limit?: number) => Promise<ListPage<Entry>>} */
export const history = (after, limit = 20) => get('/api/history', { after, limit });
/** @type {(id: number) => Promise<Entry>} */
export const undo = (id) => change('POST', `/api/history/${id}/undo`);
/** @type {() => Promise<ListPage<Job>>} */
export const jobs = () => get('/api/jobs');
/** @param {number} id */
export const retry = (id) => change('POST', '/api/jobs/retry', { ids: [id] });

/** @type {(after?: string, limit?: number) => Promise<ListPage<PersonaInfo>>} */
export const personas = (after, limit) => get('/api/personas', { after, limit });
/** @type {(id: string) => Promise<Persona>} */
export const persona = (id) => get(`/api/personas/${part(id)}`);
/** @type {(card: PersonaCard) => Promise<Persona>} */
export const createPersona = (card) => change('POST', '/api/personas', { card });
/** @type {(id: string, version: number, card: PersonaCard) => Promise<Persona>} */
export const savePersona = (id, version, card) => change('PUT', `/api/personas/${part(id)}`, { version, card });
/** @param {string} id */
export const deletePersona = (id) => change('DELETE', `/api/personas/${part(id)}`);
/** @type {(id: string) => Promise<Forgotten>} */
export const countPrivate = (id) => get(`/api/personas/${part(id)}/private`);
/** @type {(id: string, verb: 'use' | 'copy' | 'reset' | 'undo') => Promise<Persona>} */
export const personaAction = (id, verb) => change('POST', `/api/personas/${part(id)}/${verb}`);
/** @type {(card: PersonaCard, text: string) => Promise<Preview>} */
export const previewPersona = (card, text) => ask('/api/personas/preview', { card, text });
/** @type {(file: File, options: Query) => Promise<{kind: string, name: string, taken?: boolean, outcome: string, warnings: string[]}>} */
export const importCard = (file, options) => change('POST', withQuery('/api/personas/import', { file: file.name, ...options }), file);
/** @type {() => Promise<ListPage<{name: string, entries: number}>>} */
export const books = () => get('/api/books');
/** @param {string} name @param {string} to a persona's id */
export const giveBook = (name, to) => change('POST', '/api/books/give', { name, persona: to });
/** @param {string} name */
export const deleteBook = (name) => change('DELETE', withQuery('/api/books', { name }));
/** @param {string} id @param {string} format */
export const cardURL = (id, format) => `/api/personas/${part(id)}/export?format=${format}`;

/** @type {(persona: string) => Promise<MoodState>} */
export const mood = (persona) => get('/v1/mood', { persona });
/** @type {(limit: number) => Promise<{entries: DiaryEntry[]}>} */
export const diary = (limit) => get('/v1/diary', { limit });
/** @param {string} id */
export const deleteDiaryEntry = (id) => change('DELETE', `/v1/diary/${part(id)}`);
/** @type {() => Promise<{threads: Memory[], agenda: Memory[], intentions: DiaryEntry[]}>} */
export const agenda = () => get('/v1/agenda');
/** @type {() => Promise<{reminders: Reminder[] | null, reachable: boolean}>} */
export const reminders = () => get('/v1/reminders');
/** @param {string | undefined} id none for a new one @param {{text?: string, at?: string, repeat?: string}} fields */
export const saveReminder = (id, fields) => (id ? change('PATCH', `/v1/reminders/${part(id)}`, fields) : change('POST', '/v1/reminders', fields));
/** @param {string} id */
export const cancelReminder = (id) => change('DELETE', `/v1/reminders/${part(id)}`);
/** @type {() => Promise<{days: ComingDay[]}>} */
export const comingDays = () => get('/v1/days');
/** @type {() => Promise<Care>} */
export const care = () => get('/v1/care');
/** @param {Partial<Care>} rules */
export const saveCare = (rules) => change('PATCH', '/v1/care', rules);
/** @type {(limit: number) => Promise<{messages: Outgoing[]}>} */
export const outbox = (limit) => get('/v1/outbox', { limit });
/** @param {string} id */
export const confirmReceipt = (id) => change('POST', `/v1/outbox/${part(id)}/confirm`);

/** @type {(limit: number) => Promise<{traces: Trace[] | null}>} */
export const traces = (limit) => get('/v1/traces', { limit });
/** @type {(id: string) => Promise<Trace>} */
export const trace = (id) => get(`/v1/traces/${part(id)}`);
/** @type {(since: string) => Promise<{usage: Spend[] | null}>} */
export const usage = (since) => get('/v1/usage', { since });

/** @type {() => Promise<{status: string, checks?: Record<string, string>}>} */
export const health = () => get('/health');
/** @type {() => Promise<ListPage<Finding>>} */
export const check = () => ask('/api/check');
/** @type {() => Promise<ListPage<Provider>>} */
export const providers = () => get('/api/providers');
/** @type {(choice: ModelChoice) => Promise<Finding>} */
export const testModel = (choice) => ask('/api/model/test', choice);
/** @param {ModelChoice} choice */
export const saveModel = (choice) => change('PUT', '/api/model', choice);
/** @type {() => Promise<Settings>} */
export const settings = () => get('/api/settings');
/** @param {string} version @param {Record<string, string>} values */
export const saveSettings = (version, values) => change('PUT', '/api/settings', { version, values });
/** @type {(retention: string) => Promise<{messages: number}>} */
export const expiring = (retention) => get('/api/expiring', { retention });
/** @type {() => Promise<ListPage<Grant>>} */
export const tokens = () => get('/api/tokens');
/** @type {(grant: object) => Promise<{token: string}>} */
export const createToken = (grant) => change('POST', '/api/tokens', grant);
/** @param {string} id */
export const revokeToken = (id) => change('DELETE', `/api/tokens/${part(id)}`);
/** @type {(file: File, options: Query, listener: Listener) => Promise<ImportReport>} */
export const importChats = (file, options, listener) => stream(withQuery('/api/import', { file: file.name, ...options }), file, listener);
export const stopImports = () => ask('/api/import/stop');
/** @type {(file: File) => Promise<{messages: number, memories: number, held_messages?: number, held_memories?: number, kept?: string, unchecked?: boolean}>} */
export const restore = (file) => change('POST', '/api/restore', file);
/** @param {'rebuild' | 'compact'} job @param {boolean} vectors */
export const upkeep = (job, vectors) => change('POST', `/api/${job}`, { vectors });
