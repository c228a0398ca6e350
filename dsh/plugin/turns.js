/** @import { Agent, Call, Chunk, Context, Message, Plan } from './types.js' */
/** @import { Models } from './models.js' */
/** @import { Sidecar } from './sidecar.js' */
import { presetOf, splitSystem } from './host.js';
import { PET } from './models.js';
import { finishReply } from './reply.js';
import { attempt, orOriginal, orUnedited } from './shield.js';
import { warn } from './sidecar.js';

const PREPARE_MS = 15_000;
const NO_PERSONA = 'this turn runs without its persona';

/**
 * A turn that a persona takes part in.
 * @typedef {object} Turn
 * @property {Plan} plan
 * @property {Message[]} said the human messages that it answers
 * @property {boolean} ranTools
 * @property {boolean} recorded
 */

/**
 * Applies the session's persona to each model call of a turn. Only the call is changed, never
 * DSH's log or settings, so nothing lingers when the persona or the sidecar is gone.
 * @param {Context} ctx
 * @param {Sidecar} sidecar
 * @param {Models} models
 * @returns {() => Promise<unknown>} saves what the user said in the turns that are still open
 */
export function hookTurns(ctx, sidecar, models) {
  /** @type {Map<string, Turn>} by session, from the first step to the turn's end */
  const turns = new Map();
  /** @type {WeakMap<Agent, Message[]>} */
  const claimed = new WeakMap();
  /** @type {WeakMap<Agent, { names: string[], remove: (() => void)[] }>} */
  const offered = new WeakMap();
  /** @type {WeakSet<Call>} calls that this plugin made, which come through its hook again */
  const reissued = new WeakSet();
  /** @type {Promise<unknown>} settles once every turn that has ended is saved */
  let saving = Promise.resolve();

  /** @param {Call} call */
  function reissue(call) {
    reissued.add(call);
    return ctx.llm.stream(call);
  }

  /**
   * @param {Agent} agent
   * @param {AbortSignal} [signal]
   */
  async function prepare(agent, signal) {
    const messages = claimed.get(agent) ?? [];
    claimed.delete(agent);
    const running = turns.get(agent.id);
    const human = messages.filter((m) => m.source.kind === 'user');
    if (messages.length === 0 || (running && human.length === 0)) return;
    turns.delete(agent.id);
    if (running) await abandon(running); // the user has cut in
    await sidecar.ready;
    if (!sidecar.up) return;
    const response = await sidecar.post('/dsh/prepare', {
      session: agent.id,
      cwd: agent.session.header.cwd,
      preset: presetOf(ctx, agent),
      plugins: messages.map(({ source }) => source.plugin ?? source.kind.replace(/^plugin:/, '')),
      id: human.at(-1)?.id,
      text: human.flatMap((m) => m.content.flatMap((b) => (b.type === 'text' ? b.text : []))).join('\n'),
    }, PREPARE_MS, signal);
    const { data: plan } = await response.json();
    if (plan) turns.set(agent.id, { plan, said: human, ranTools: false, recorded: !plan.turn });
  }

  /**
   * Keeps what the user said in a turn that got no reply.
   * @param {Turn} turn
   */
  async function abandon(turn) {
    if (turn.recorded) return;
    turn.recorded = true;
    await sidecar.post('/dsh/abandon', { turn: turn.plan.turn }, PREPARE_MS).then((r) => r.text(), (error) => warn('a message was not saved', error));
  }

  /**
   * Registers the memory tools for this one agent while its persona offers them.
   * @param {Agent} agent
   * @param {import('./types.js').Tool[]} listed
   */
  function offerTools(agent, listed) {
    const tools = turns.get(agent.id)?.plan.tools ?? [];
    const before = offered.get(agent);
    if (before && tools.length === 0) {
      before.remove.forEach((remove) => remove());
      offered.delete(agent);
    } else if (!before && tools.length > 0) {
      const remove = tools.map((tool) => agent.ctx.tools.register({
        ...tool,
        output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
        async execute(args, { signal }) {
          const body = { turn: turns.get(agent.id)?.plan.turn, name: tool.name, arguments: args };
          return (await (await sidecar.post('/dsh/tool', body, PREPARE_MS, signal)).json()).data;
        },
      }));
      offered.set(agent, { names: tools.map(({ name }) => name), remove });
    }
    // This step's list was made before the change. In code mode, DSH itself shows them from the next step on.
    const others = listed.filter(({ name }) => !before?.names.includes(name));
    return others.length === 1 && others[0].name === 'run_code' ? others : [...others, ...tools];
  }

  /**
   * Returns the stream that takes the place of a call's own, if there is one.
   * @param {Call} call
   * @param {() => AsyncIterable<Chunk>} next
   */
  function intercept(call, next) {
    if (reissued.has(call) || call.purpose) return undefined;
    if (!call.sessionId) {
      // dsh-pet 0.2.11 always calls the default model, and has no setting for another.
      const pet = call.messages.at(-1)?.source?.plugin === 'dsh-pet' && sidecar.up && ctx.llm.listProviders().some(({ id }) => id === PET.provider);
      return pet ? reissue({ ...call, ...PET, reasoningEffort: undefined }) : undefined;
    }
    const turn = turns.get(call.sessionId);
    if (!turn) return undefined;
    if (models.isSidecar(call.provider)) {
      turn.recorded = true; // as the provider, it does all this itself
      return undefined;
    }
    return orOriginal(async () => {
      const changed = withPersona(await models.fit(call, turn.plan), turn);
      return orUnedited(reissue(changed), (stream) => finishReply(stream, turn, changed, sidecar));
    }, next, call.signal);
  }

  ctx.on('agent/inbox/claimed', (event) => attempt(NO_PERSONA, () => {
    const { agent, message } = event;
    if (agent.session.header.origin !== 'subagent') claimed.set(agent, [...(claimed.get(agent) ?? []), message]);
  }));

  ctx.on('system-prompt/assemble', async (_, about, next) => {
    const assembly = await next();
    const { agent, signal } = about ?? {};
    if (!agent) return assembly;
    await prepare(agent, signal).catch((error) => signal?.aborted || warn(NO_PERSONA, error));
    return attempt('the memory tools are missing', () => ({ ...assembly, tools: offerTools(agent, assembly.tools) })) ?? assembly;
  });

  ctx.on('llm/stream', (call, next) => attempt(NO_PERSONA, () => intercept(call, next)) ?? next());

  ctx.on('session/event', (session, event) => attempt('a message may not be saved', () => {
    const turn = event.type === 'turn/end' && turns.get(session.id);
    if (!turn) return;
    turns.delete(session.id);
    saving = Promise.all([saving, abandon(turn)]).then(() => {});
  }));

  ctx.tools.guard((use) => attempt("the persona's skill switches were not applied", () => {
    const turn = use.name === 'skill' && use.agent && turns.get(use.agent.id);
    return turn && !allowsSkill(turn.plan, use.arguments?.name) ? 'This skill is switched off for the current persona.' : undefined;
  }));

  return () => Promise.all([saving, ...[...turns.values()].map(abandon)]);
}

/**
 * @param {Plan} plan
 * @param {string} [name]
 */
function allowsSkill({ skills = {} }, name = '') {
  return Object.hasOwn(skills, name) ? skills[name] : (skills['*'] ?? true);
}

/**
 * @param {Call} call
 * @param {Turn} turn
 * @returns {Call}
 */
function withPersona(call, { plan, said }) {
  const { system, messages } = splitSystem(call);
  const systems = { append: [system, plan.system], replace: [plan.system || system], keep: [system || plan.system] };
  const opening = (plan.opening ?? []).map(({ role, text }, i) => ({
    id: `companion-opening-${i}`,
    role,
    content: [{ type: 'text', text }],
    source: role === 'assistant' ? { kind: 'model', provider: call.provider, model: call.model } : { kind: 'plugin:companion' },
  }));
  const history = messages.flatMap((message) => {
    const { source, content } = message;
    if (source.kind === 'skill-invocation' && !allowsSkill(plan, source.name)) return [];
    if (source.kind === 'skill-catalog') {
      const listed = (/** @type {string} */ text) => text.replace(/^- `([^`]+)`: .*\n/gm, (line, name) => (allowsSkill(plan, name) ? line : ''));
      return { ...message, content: content.map((b) => (b.text ? { ...b, text: listed(b.text) } : b)) };
    }
    if (!plan.user || !said.some(({ id }) => id === message.id)) return message;
    // The plan's text holds all that was said in this step, and stands in the last of those messages.
    const kept = [...(message.id === said.at(-1)?.id ? [{ type: 'text', text: plan.user }] : []), ...content.filter((b) => b.type !== 'text')];
    return kept.length > 0 ? { ...message, content: kept } : [];
  });
  return {
    ...call,
    system: systems[plan.systemMode].filter(Boolean).join('\n\n') || undefined,
    messages: [...opening, ...history],
    temperature: plan.temperature ?? call.temperature,
    maxTokens: plan.maxTokens ?? call.maxTokens,
  };
}
