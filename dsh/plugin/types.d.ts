// The parts of DSH that the plugin uses, and what it exchanges with `companion serve`.

export interface Config {
  /** Where `companion serve` listens. */
  url: string;
  /** Its data folder, which holds token.txt. */
  data: string;
  /** The command line that starts it. If empty, the plugin only looks for a running one. */
  command?: string[];
}

export type Block = { type: string; text?: string; toolCallId?: string; content?: Block[] };
export interface Message {
  id: string;
  role: string;
  content: Block[];
  source: { kind: string; plugin?: string; name?: string; provider?: string; model?: string };
}
export interface Tool { name: string; description: string; parameters: object }
export interface Route { provider: string; model: string }
export interface Call extends Route {
  messages: Message[];
  system?: string;
  tools?: Tool[];
  temperature?: number;
  maxTokens?: number;
  reasoningEffort?: string;
  signal?: AbortSignal;
  sessionId?: string;
  purpose?: string;
}
export type Chunk =
  | { type: 'block-start'; index: number; blockType: string }
  | { type: 'text-delta' | 'reasoning-delta'; index: number; text: string }
  | { type: 'tool-call-delta'; index: number }
  | { type: 'block-end'; index: number; block: Block }
  | { type: 'usage' }
  | { type: 'finish'; reason: { kind: string; failure?: { code: string; message: string } }; replayState?: unknown };

export interface SessionEvent { type: string }
export interface Agent {
  id: string;
  ctx: Context;
  session: { header: { cwd?: string; agentPreset?: string; origin?: string } };
}
export interface Assembly { tools: Tool[] }

type Request = import('node:http').IncomingMessage;
type Response = import('node:http').ServerResponse;

interface Events {
  'agent/inbox/claimed'(event: { agent: Agent; message: Message }): void;
  'system-prompt/assemble'(assembly: Assembly, about: { agent?: Agent; signal?: AbortSignal } | undefined, next: () => Promise<Assembly>): Promise<Assembly>;
  'llm/stream'(call: Call, next: () => AsyncIterable<Chunk>): AsyncIterable<Chunk>;
  'session/event'(session: { id: string }, event: SessionEvent): void;
}

interface ProviderSettings { providers?: Record<string, { baseURL?: string } | undefined> }

/** Services that a profile may lack. An optional member is one that only some releases have. */
interface Services {
  agentDefaultModel: { currentSelection(): Route };
  agentPresets: {
    composedPreset(agentContext: Context): string | undefined;
    acquireScope?(): Promise<{ key: object } & AsyncDisposable>;
    standingKeyFor?(): Promise<object>;
  };
  connection: { requestRejection?(req: Request): unknown; authenticatedUrl?(origin: string): string };
  loader: { import(name: '@deepseek-ai/dsh-llm'): Promise<{ createToolResultMessage(result: object): Message }> };
  profileContext: { name: string; dir: string; installAnchor: string; startedBundles?: string[] };
  settings: { get?(namespace: string): ProviderSettings | undefined; describe(): { ns: string; value?: ProviderSettings }[] };
  skills: { list(where: { cwd?: string; scope?: object }): Promise<{ name: string; description: string }[]> };
  webServer: { port: number; register(route: { kind: 'prefix'; path: string; handler(req: Request, res: Response): void }): () => void };
  workspaceRegistry: { list(): { id: string; path: string; title: string }[] };
}

export interface Context {
  on<K extends keyof Events>(name: K, listener: Events[K], options?: { prepend: boolean }): void;
  get<K extends keyof Services>(name: K): Services[K] | undefined;
  inject<K extends keyof Services>(names: K[], use: (ctx: Context & Pick<Services, K>) => void): void;
  effect(start: () => () => unknown): void;
  llm: {
    stream(call: Call): AsyncIterable<Chunk>;
    listProviders(): { id: string }[];
    listModels(provider: string): Promise<{ id: string; name: string }[]>;
    resolveModelInfo(provider: string, model: string): Promise<{ reasoning?: { efforts: { id: string }[] } }>;
  };
  systemPrompt: {
    section(section: { name: string; order: number; text: string }): void;
    variable(name: string, value: (about: { agent?: Agent }) => string): void;
  };
  tools: {
    guard(refuse: (use: { name: string; arguments?: Record<string, string | undefined>; agent?: Agent }) => string | undefined): void;
    register(tool: Tool & {
      output: { schema: object; render(args: unknown, value: string): Block[] };
      execute(args: unknown, about: { signal?: AbortSignal }): Promise<string>;
    }): () => void;
  };
}

/** How a persona changes one turn. */
export interface Plan {
  system: string;
  /** What becomes of DSH's own system text. */
  systemMode: 'append' | 'replace' | 'keep';
  opening?: { role: string; text: string }[];
  /** Stands in for the text of the newest human message. */
  user?: string;
  model?: string;
  temperature?: number;
  maxTokens?: number;
  effort?: string;
  skills?: Record<string, boolean>;
  tools?: Tool[];
  rewrite?: boolean;
  /** Handed back as it is. A turn that no human started has none. */
  turn?: unknown;
}

export interface Sidebar {
  personas: { id: string; name: string }[];
  selected: string | null;
  quickReplies: { label?: string; text: string }[];
}

/** The fields of a persona that the settings section edits. Its other fields stay as they are. */
export type CardField = 'name' | 'personality' | 'background' | 'style' | 'user_name' | 'system';
export type Card = { id?: string; version?: number; builtin?: boolean } & { [field in CardField]?: string };

/** A memory. */
export interface Entry { id: string; content: string }

/** Something that the companion says first. */
export interface News { id: string; name: string; text: string }

interface Store<T> { subscribe(changed: () => void): () => void; getSnapshot(): T }

export interface BrowserContext {
  slots: {
    inject(name: string, add: () => unknown): void;
    register<P>(place: { name: string; id: string; order: number; label?: () => string }, view: import('react').FC<P>): unknown;
  };
  sessions: {
    list: Store<{ current?: string; byId: Record<string, { cwd?: string; retainedBy?: { mainView?: number } } | undefined> }>;
    binding(id: string): { session: { prompt(content: Block[], mode: 'queue'): Promise<unknown> } } | undefined;
  };
}

declare global {
  interface Window {
    __ModuleLoader__: { load(module: { id: string; factory(require: (name: 'react') => typeof import('react')): object }): void };
  }
}
