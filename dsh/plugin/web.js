/** @import { Context } from './types.js' */
/** @import { Sidecar } from './sidecar.js' */
/** @import { IncomingMessage, ServerResponse } from 'node:http' */
import { json } from 'node:stream/consumers';

const MAX_BODY = 16 << 10;
const CALL_MS = 5000;

/**
 * Serves the browser half: the sidebar's personas, the companion's own messages, and the way
 * into the panel. The sidecar's token never passes through it.
 * @param {Context} ctx
 * @param {Sidecar} sidecar
 */
export function serveBrowser(ctx, sidecar) {
  /**
   * @param {IncomingMessage} req
   * @param {ServerResponse} res
   */
  async function answer(req, res) {
    if (req.url === '/companion/panel') {
      // Only a click in DSH's own page signs in.
      if (req.headers['sec-fetch-site'] !== 'same-origin') return res.writeHead(403).end();
      const { path } = await (await sidecar.post('/api/links', {}, CALL_MS)).json();
      return res.writeHead(303, { location: new URL(path, sidecar.url).href, 'cache-control': 'no-store' }).end();
    }
    const call = /^\/companion\/(sidebar|news)$/.exec(req.url ?? '')?.[1];
    if (!call || req.method !== 'POST' || req.headers['content-type'] !== 'application/json' || !(Number(req.headers['content-length']) <= MAX_BODY)) {
      return res.writeHead(400).end();
    }
    const { data } = await (await sidecar.post(`/dsh/${call}`, /** @type {object} */ (await json(req)), CALL_MS)).json();
    return res.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(data));
  }

  ctx.inject(['webServer'], (web) => web.effect(() => web.webServer.register({
    kind: 'prefix',
    path: '/companion',
    async handler(req, res) {
      try {
        // DSH checks nothing on a plugin's routes.
        const connection = ctx.get('connection');
        if (connection?.requestRejection ? connection.requestRejection(req) : !fromOwnPage(req)) res.writeHead(403).end();
        else await answer(req, res);
      } catch (error) {
        res.writeHead(502, { 'content-type': 'text/plain; charset=utf-8' }).end(error instanceof Error ? error.message : '');
      }
    },
  })));
}

/** @param {IncomingMessage} req */
function fromOwnPage({ headers: { host = '', origin } }) {
  return /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i.test(host) && (origin === undefined || origin === `http://${host}`);
}
