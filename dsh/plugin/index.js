// The DSH side of a companion. It only carries messages: `companion serve` decides everything.

/** @import { Config, Context } from './types.js' */
import { skippedPet } from './host.js';
import { lend } from './lend.js';
import { Models } from './models.js';
import { Sidecar, warn } from './sidecar.js';
import { hookTurns } from './turns.js';
import { serveBrowser } from './web.js';

export const name = 'companion';
export const inject = ['llm', 'tools'];

/**
 * @param {Context} ctx
 * @param {Partial<Config>} [config]
 */
export function apply(ctx, config) {
  // An error thrown from here would stop DSH from starting.
  try {
    const sidecar = new Sidecar(config);
    const models = new Models(ctx, sidecar);
    const saveTurns = hookTurns(ctx, sidecar, models);
    ctx.effect(() => {
      const loan = lend(ctx, models);
      const skipped = skippedPet(ctx).catch(() => undefined);
      sidecar.watch(async () => {
        const port = ctx.get('webServer')?.port;
        const origin = `http://127.0.0.1:${port}`;
        const web = port ? (ctx.get('connection')?.authenticatedUrl?.(origin) ?? origin) : '';
        return { url: await loan.url, token: loan.token, web, skipped: await skipped };
      });
      return async () => {
        loan.close();
        await saveTurns();
        await sidecar.close();
      };
    });
    serveBrowser(ctx, sidecar);
  } catch (error) {
    warn('the plugin is off; run `companion dsh install` again', error);
  }
}
