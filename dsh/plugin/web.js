/** @import { Context } from './types.js' */
/** @import { Sidecar } from './sidecar.js' */
/** @import { IncomingMessage, ServerResponse } from 'node:http' */
import { json } from 'node:stream/consumers';

const MAX_BODY = 1 << 20;
const CALL_MS = 15_000;
const API = '/assistant-panel/api';
/** The part of the management API that the settings section may call. */
const MANAGED = /^\/(assistants|memory|workspaces)(\/[^/]+)?$/;

/**
 * Serves the browser half: the sidebar's personas, the companion's own messages, the settings
 * section and the way into the panel. The sidecar's token never passes through it.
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
    const call = /^\/companion\/(sidebar|news|manage)$/.exec(req.url ?? '')?.[1];
    if (!call || req.method !== 'POST' || req.headers['content-type'] !== 'application/json' || !(Number(req.headers['content-length']) <= MAX_BODY)) {
      return res.writeHead(400).end();
    }
    const asked = /** @type {{ method: string, path: string, body?: object }} */ (await json(req));
    if (sidecar.missing) return res.writeHead(501).end();
    if (call === 'manage') {
      const { pathname, search } = new URL(`${API}${asked.path}`, sidecar.url); // with any dot segments resolved
      if (!pathname.startsWith(API) || !MANAGED.test(pathname.slice(API.length))) return res.writeHead(400).end();
      const envelope = await (await sidecar.send(asked.method, pathname + search, asked.body, CALL_MS)).text();
      return res.writeHead(200, { 'content-type': 'application/json' }).end(envelope);
    }
    const { data } = await (await sidecar.post(`/dsh/${call}`, asked, CALL_MS)).json();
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
