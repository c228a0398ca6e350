/** @import { Call, Context, Route } from './types.js' */
/** @import { Sidecar } from './sidecar.js' */
import { providerSettings } from './host.js';

/** The provider through which the desktop pet reaches the sidecar. */
export const PET = { provider: 'pet-llm', model: 'xi' };

/** DSH's models, without those that lead back to the sidecar. */
export class Models {
  #ctx;
  #sidecar;

  /**
   * @param {Context} ctx
   * @param {Sidecar} sidecar
   */
  constructor(ctx, sidecar) {
    this.#ctx = ctx;
    this.#sidecar = sidecar;
  }

  /** @param {string} provider */
  isSidecar(provider) {
    if (provider === PET.provider || provider === 'pet-brain') return true;
    const url = providerSettings(this.#ctx)[provider]?.baseURL;
    const own = this.#sidecar.url;
    if (!own || !url || !URL.canParse(url)) return false;
    const { hostname, port } = new URL(url);
    return port === own.port && [own.hostname, 'localhost', '127.0.0.1', '[::1]'].includes(hostname);
  }

  async list() {
    const providers = this.#ctx.llm.listProviders().filter(({ id }) => !this.isSidecar(id));
    const lists = await Promise.all(providers.map(async ({ id: provider }) => {
      const models = await this.#ctx.llm.listModels(provider).catch(() => []);
      return models.map(({ id, name }) => ({ provider, model: id, name }));
    }));
    return lists.flat();
  }

  /** @returns {Route | undefined} DSH's default model, if it can be lent */
  get default() {
    const route = this.#ctx.get('agentDefaultModel')?.currentSelection();
    return route && !this.isSidecar(route.provider) ? { provider: route.provider, model: route.model } : undefined;
  }

  /**
   * Returns call with another model and effort, as far as DSH has them. An unknown one would fail the call.
   * @param {Call} call
   * @param {{ model?: string, effort?: string }} wish the model is "provider/model" or "model"
   * @returns {Promise<Call>}
   */
  async fit(call, wish) {
    const found = wish.model && (await this.list()).find((m) => wish.model === m.model || wish.model === `${m.provider}/${m.model}`);
    if (found && (found.provider !== call.provider || found.model !== call.model)) {
      call = { ...call, provider: found.provider, model: found.model, reasoningEffort: undefined, maxTokens: undefined };
    }
    if (!wish.effort) return call;
    const effort = wish.effort === 'none' ? 'off' : wish.effort;
    const { reasoning } = await this.#ctx.llm.resolveModelInfo(call.provider, call.model);
    return reasoning?.efforts.some(({ id }) => id === effort) ? { ...call, reasoningEffort: effort } : call;
  }
}
