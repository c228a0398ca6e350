// The parts of the server's answers that the panel reads. /openapi.json has them whole.

interface ListPage<T> { items: T[]; next?: string }
interface Span { from: string; to: string }
interface Usage { input: number; output: number; cached?: number }
interface Finding { part: string; ok: boolean; warning?: boolean; code?: string; detail: string; fix?: string }
interface Owner { name?: string; language?: string; zone?: string }
interface State {
  owner: Owner; language: string; version: string; first_run: boolean; memory: boolean; inbox: number; restored?: string;
  model: { ready: boolean; name?: string; problem?: string };
  pools: { pool?: string; messages: number; memories: number }[]; personas?: Record<string, string>;
}

interface Message {
  id: string; num: number; parent?: string; session?: string; role: string; speaker?: string; persona?: string; time: string; text: string; state?: string;
  attachments?: { type: string; hash?: string; description?: string }[];
}
interface Answer { text: string; unsaved?: boolean; lost?: boolean; risk?: boolean; ai_notice?: string; break_reminder?: string }
interface Evidence { num?: number; quote: string; role?: string; speaker?: string; time?: string }
interface Memory {
  id: string; num: number; version: number; pool?: string; kind: string; status: string; summary: string; detail?: string;
  keywords?: string[]; evidence?: Evidence[]; labels?: string[]; mentioned: string; created: string; occurred?: Span; planned?: Span;
  core?: boolean; protected?: boolean; frozen?: boolean; closed?: boolean; forgetting?: boolean; fiction?: boolean;
  untrue?: boolean; ended?: boolean; died?: boolean; yearly?: { month: number; day: number; lunar?: boolean };
  subject?: string; edge?: { from: string; type: string; to: string }; superseded_by?: string;
}
interface MemoryDetail { memory: Memory; sources: { evidence: Evidence; context: Message[] }[]; chain: Memory[]; conflicts: Memory[]; links: Memory[] }
interface Named { id: string; summary?: string }
interface Forgotten {
  messages: number; passages: number; memories: number; gone?: Named[]; replaced?: Named[]; reminders?: number; reminder_texts?: string[];
  texts?: { message: Message; whole: boolean; quotes?: string[] }[];
}
interface Moment { at: string; basis: string; memory: Memory }
interface GraphNode { id: string; name: string; memories: number }
interface GraphEdge { from: string; to: string; type: string; memory: string; summary: string; quote: string; confirmed: boolean }
interface Graph { nodes: GraphNode[]; edges: GraphEdge[]; more: boolean }
interface Hit { num: number; text?: string; score: number; memory?: string; marks?: string[]; why?: { signal: string; share: number }[] }

interface InboxItem { memory: Memory; conflicts: Memory[] }
interface Change { before?: Memory; after?: Memory }
interface Entry { id: number; time: string; by: string; changes: Change[] | null; undone?: boolean; final?: boolean }
interface Step extends Partial<Pick<Memory, 'id' | 'kind' | 'summary' | 'detail' | 'evidence' | 'labels' | 'occurred' | 'planned' | 'core'>> {
  op: string; as?: string; with?: string[]; derived_from?: string[]; pending?: boolean; off?: boolean;
}
interface Plan { ops: Step[] }
interface Draft { plan: Plan; version: string; known: Memory[]; changes: Change[]; refused: { reason: string }[] }
interface ReviewReport { messages: number; left: number; changed: number; dropped: { op: string; reason: string }[] | null }
interface Backlog {
  estimate: { messages: number; calls: number; tokens: number };
  draft?: Draft;
}
interface Job { id: number; state: string; messages: number; left: number; set_aside?: number; attempts: number; reason?: string; updated: string; due?: string }
interface Progress { done: number; total: number }

interface PersonaInfo { id: string; name: string; tags?: string[]; version: number; builtin: boolean; edited: boolean; default: boolean; house?: boolean; emoji?: string; avatar_url?: string }
/** The editor reaches a card's other fields by the paths in personas/schema.js. */
interface PersonaCard { name: string; avatar?: string; [field: string]: unknown }
interface Persona extends PersonaInfo { card: PersonaCard; quick_replies: { label?: string; text: string }[] }
interface Preview { system: string; opening: { role: string; text: string }[]; message: string; lore: string[]; tokens: number; problem?: string }

interface Feeling { mood: Record<string, number>; bond: Record<string, number> }
interface MoodChange { time: string; cause: string; message: number; after: Feeling }
interface MoodState extends Feeling { off?: boolean; words?: string; changes: MoodChange[] | null }
interface Care { enabled: boolean; quiet_from: string; quiet_until: string; daily_cap: number; silence_hours: number; avoid: string[] | null; waiting: string; until?: string; problem?: string }
interface Outgoing { id: string; persona: string; name: string; about: string; time: string; text: string; status?: string; reason?: string }
interface Reminder { id: string; text: string; at: string; repeat?: string }
interface ComingDay { date: string; in: number; memory: string; summary: string; yearly: { lunar?: boolean } }
interface DiaryEntry { id: string; date: string; text: string; next?: string; evidence: Evidence[] | null }

interface Stage { name: string; status: string; reason?: string; took_ns?: number; usage?: Usage; candidates?: Hit[] }
interface Trace { id: string; time: string; status: string; reason?: string; took_ns: number; usage: Usage; stages: Stage[]; input?: string; reply?: string; persona?: string; risk?: boolean; given?: object[] }
interface GivenPart { source: string; count?: number; text?: string; lore?: string[]; cut?: boolean; memories: Memory[]; messages: Message[] }
interface Spend extends Usage { purpose: string; calls: number }

interface Provider { id: string; name: string; provider: string; url: string; model: string; needs_key: boolean }
interface ModelChoice { group: string; provider: string; url: string; name: string; key?: string }
interface Setting { key: string; text: string; type: string; choices?: string[]; source: string; variable?: string; locked: boolean; restart: boolean }
interface Settings { version: string; items: Setting[]; keys: Record<string, boolean>; problem?: string }
interface Grant { id: string; name: string; created: string; users?: string; per_minute?: number; view: { scene?: string; deny?: string[] }; reads?: Reads }
interface Reads { pools?: string[]; every_pool?: boolean; persona_pools?: boolean; scenes?: string[]; every_scene?: boolean }
interface ImportReport { added: number; known: number; forgotten: number; skipped: number; bad: number; memories: number; personas: number; elsewhere?: number; stopped?: boolean; warnings?: string[] }
