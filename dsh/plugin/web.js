/** @import { Context } from './types.js' */
/** @import { Sidecar } from './sidecar.js' */
/** @import { IncomingMessage } from 'node:http' */
import { json } from 'node:stream/consumers';

const MAX_BODY = 16 << 10;

/**
 * Serves the one call that the browser half makes. It gives the names of personas and
 * takes a choice. Neither memory nor the sidecar's token passes through it.
 * @param {Context} ctx
 * @param {Sidecar} sidecar
 */
export function serveSidebar(ctx, sidecar) {
  ctx.inject(['webServer'], (web) => web.effect(() => web.webServer.register({
    kind: 'prefix',
    path: '/companion/sidebar',
    async handler(req, res) {
      try {
        // DSH checks nothing on a plugin's routes.
        const connection = ctx.get('connection');
        if (connection?.requestRejection ? connection.requestRejection(req) : !fromOwnPage(req)) return void res.writeHead(403).end();
        if (req.method !== 'POST' || req.headers['content-type'] !== 'application/json' || !(Number(req.headers['content-length']) <= MAX_BODY)) {
          return void res.writeHead(400).end();
        }
        const { data } = await (await sidecar.post('/dsh/sidebar', /** @type {object} */ (await json(req)), 5000)).json();
        res.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ ...data, panel: sidecar.url.href }));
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
