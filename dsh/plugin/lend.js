/** @import { Context } from './types.js' */
/** @import { Models } from './models.js' */
/** @import { IncomingMessage, ServerResponse } from 'node:http' */
import { randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { hostMessage, listSkills } from './host.js';

/**
 * Lends DSH's models and lists to whoever holds the returned token. It has a port of its
 * own, because a headless DSH has no web server.
 * @param {Context} ctx
 * @param {Models} models
 */
export function lend(ctx, models) {
  const token = randomUUID();
  const expected = Buffer.from(`Bearer ${token}`);

  /** @type {Record<string, (body: { cwd?: string }) => Promise<unknown>>} */
  const lists = {
    '/models': () => models.list(),
    '/workspaces': async () => (ctx.get('workspaceRegistry')?.list() ?? []).map(({ id, path, title }) => ({ id, path, title })),
    '/skills': async ({ cwd }) => (await listSkills(ctx, cwd || undefined)).map(({ name, description }) => ({ name, description })),
  };

  /**
   * @param {IncomingMessage} req
   * @param {ServerResponse} res
   */
  async function generate(req, res) {
    const { model, effort, ...rest } = /** @type {import('./types.js').Call & { effort?: string }} */ (await json(req));
    const route = models.default;
    if (!route) throw new Error("DSH's default model is the companion itself; choose a real model in DSH");
    const gone = new AbortController();
    res.once('close', () => gone.abort());
    const call = await models.fit({ ...rest, ...route, signal: gone.signal }, { model, effort });
    const messages = await Promise.all(rest.messages.map((m) => hostMessage(ctx, m, call)));
    for await (const chunk of ctx.llm.stream({ ...call, messages, maxTokens: rest.maxTokens })) res.write(`${JSON.stringify(chunk)}\n`);
    res.end();
  }

  const server = createServer(async (req, res) => {
    const given = Buffer.from(req.headers.authorization ?? '');
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return void res.writeHead(401).end();
    try {
      const list = lists[req.url ?? ''];
      if (list) res.end(JSON.stringify(await list(/** @type {object} */ (await json(req)))));
      else if (req.url === '/generate') await generate(req, res);
      else res.writeHead(404).end();
    } catch (error) {
      if (res.headersSent) res.destroy();
      else res.writeHead(400).end(error instanceof Error ? error.message : String(error));
    }
  });
  server.listen(0, '127.0.0.1').unref();

  return {
    token,
    url: once(server, 'listening').then(() => `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
