// Starts Chromium for a script, and fails it on any console error or any request that leaves the server.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';

const require = createRequire(`${process.env.TOOLS}/`);
const { chromium } = require('playwright-core');

/** What the Go test passed. */
export const settings = JSON.parse(process.argv[2]);
export const origin = new URL(settings.link).origin;

export async function browse(options, script) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
  const context = await browser.newContext({ locale: 'en-US', timezoneId: 'UTC', reducedMotion: 'reduce', ...options });
  const page = await context.newPage();
  const errors = [];
  page.setDefaultTimeout(45_000);
  page.on('console', (message) => message.type() === 'error' && errors.push(`${message.text()} ${message.location().url}`));
  page.on('pageerror', (error) => errors.push(error.stack));
  page.on('request', (request) => /^(data|blob):/.test(request.url()) || request.url().startsWith(origin) || errors.push(`fetched ${request.url()}`));
  const role = (kind) => (name, within = page) => within.getByRole(kind, { name, exact: true });
  try {
    await script({
      page,
      button: role('button'),
      link: role('link'),
      see: (text, within = page) => within.getByText(text).first().waitFor(),
      gone: (text, within = page) => within.getByText(text).first().waitFor({ state: 'detached' }),
      field: (label, within = page) => within.getByLabel(label, { exact: true }),
      /** Opens a page as a link would, and waits until it has replaced the one before. */
      open: (path) => page.evaluate((hash) => new Promise((done) => {
        if (location.hash === hash) return done();
        addEventListener('hashchange', () => requestAnimationFrame(done), { once: true });
        location.hash = hash;
      }), `#${path}`),
      /** Calls the API as another client would. */
      async call(method, path, data) {
        const response = await context.request.fetch(origin + path, { method, data, headers: { Origin: origin } });
        assert(response.ok(), await response.text());
        return response.json();
      },
      /** Takes back all the logged errors of a kind that a step has caused. */
      forgive: (kind) => errors.splice(0, Infinity, ...errors.filter((error) => !kind.test(error))),
      /** Chromium logs every refused call. This takes back the one that a step meant to cause. */
      refusal: (status) => assert.match(errors.pop() ?? '', new RegExp(`status of ${status}`)),
    });
    assert.deepEqual(errors, []);
  } catch (error) {
    console.error(errors.join('\n'), await page.locator('#app').innerText());
    throw error;
  } finally {
    await browser.close();
  }
}

/** Returns the faults of the page as it is now that axe calls serious or critical. */
export async function axe(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(require('axe-core').source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'], preload: false }));
  return violations.filter(({ impact }) => ['serious', 'critical'].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 120)} ${node.failureSummary}`));
}
