// The System page says what is so before it erases, words errors beside their field, and notices what happens elsewhere.
import assert from 'node:assert/strict';
import { browse, origin, settings } from './browser.mjs';

await browse({ permissions: ['notifications'] }, async ({ page, button, link, see, gone, field, open, call, forgive }) => {
  const step = (name) => console.log(name);
  const dialog = page.getByRole('dialog');
  const beside = (label, text) => see(text, page.locator('.field', { has: field(label) }).getByRole('alert'));
  const setting = async (name) => (await call('GET', '/api/settings')).items.find(({ key }) => key === name).text;
  const hide = (hidden) => page.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }, hidden);
  await page.addInitScript(() => {
    window.notified = [];
    window.Notification = new Proxy(Notification, { construct: (Real, given) => window.notified.push(given[1].body) && new Real(...given) });
  });
  await page.goto(settings.link);
  await link('Look around without a model').click();
  await call('PUT', '/api/model', { url: settings.model, name: 'missing', key: 'sk-kept' });

  step('a full check shows its worst result');
  await open('/system/health');
  await button('Run a full check').click();
  await page.getByRole('heading', { name: 'Something does not work' }).waitFor();
  await see('The provider has no such model');

  step('a key is not deleted unasked');
  await link('Models').click();
  await field('Address').fill('http://localhost:1/v1');
  await button('Save').click();
  await see('deletes the saved key', dialog);
  await button('Cancel').click();
  assert((await call('GET', '/api/settings')).keys.model);

  step('a value out of range and a taken port are refused beside their field');
  await link('Settings').click();
  await field('Reviews at once').fill('9999');
  await button('Save').click();
  await beside('Reviews at once', 'from 1 to 64');
  await button('Discard').click();
  await field('Listens on').fill(new URL(settings.model).host);
  await button('Save').click();
  await beside('Listens on', 'That port is taken');
  await button('Discard').click();
  forgive(/status of 400/);

  step('retention has named units, and asks');
  await field('Keep messages for').fill('6');
  await field('Unit of: Keep messages for').selectOption('months');
  await button('Save').click();
  await see('180 days old. 0 messages', dialog);
  assert.equal(await setting('retention'), '0s');
  await button('Erase old messages').click();
  await gone('You have unsaved changes.');
  assert.equal(await setting('retention'), '180d');

  step('the care settings');
  await link('Care').click();
  await field('Helpline of').selectOption('Taiwan');
  await field('Suggest a break every').fill('90');
  await button('Save').click();
  await gone('You have unsaved changes.');
  assert.deepEqual([await setting('safety.region'), await setting('safety.break_every')], ['tw', '90m']);

  step('the form and the list say the same of a token');
  await link('Tokens').click();
  await field('Who is it for?').fill('Desk');
  await page.getByText('More limits').click();
  await field('Reads only these scenes').fill('office');
  const promised = await page.locator('form .reach').innerText();
  assert.match(promised, /^Reads only office,/);
  await button('Create').click();
  assert.equal(await page.locator('li .reach').innerText(), promised);

  step('a reminder reaches a hidden tab');
  await Promise.all([page.waitForResponse('**/v1/care/events'), hide(true)]);
  await call('POST', '/v1/reminders', { text: 'Water the fern', at: '+2s' });
  await page.waitForFunction(() => window.notified.join().includes('Water the fern'));
  await hide(false);
  await button('Got it').click();

  step('a stopped import says what it stored');
  await link('Data').click();
  const lines = Array.from({ length: 40_000 }, (_, i) => JSON.stringify({ session: 'big', text: `第 ${i} 条` })).join('\n');
  await page.locator('.drop input').setInputFiles({ name: 'big.jsonl', mimeType: 'text/plain', buffer: Buffer.from(lines) });
  await page.waitForFunction(() => document.querySelector('progress')?.position > 0.5);
  while (!(await call('GET', '/api/messages?session=big&limit=1')).items.length); // until the first are stored
  await button('Stop').click();
  const said = await page.getByText(/^Stopped\. The/).innerText();
  const held = (await call('GET', '/api/state')).pools[0].messages - (await call('GET', '/api/messages?session=care')).items.length;
  assert.equal(said.match(/[\d,]+/)[0], held.toLocaleString('en-US'));

  step('one notice while the server is away, and another once it is back as a new version');
  await page.route(/\/(api|v1|health)/, (route) => (route.request().resourceType() === 'script' ? route.continue() : route.abort()));
  await open('/turns');
  await see('The companion does not answer.');
  assert.equal(await page.getByRole('alert').count(), 1);
  await page.route('**/api/session', (route) => route.fulfill({ json: { signed_in: true, build: 'newer' } }));
  await see('has been updated');
  await page.unrouteAll();
  await gone('The companion does not answer.');
  forgive(/ERR_FAILED/);

  step('signing out everywhere reaches another browser');
  const other = await page.context().browser().newPage({ storageState: await page.context().storageState() });
  await other.clock.install();
  await other.goto(`${origin}/#/turns`);
  await link('System', other).waitFor();
  await open('/system/health');
  await button('Sign out everywhere').click();
  await button('Sign out everywhere', dialog).click();
  await see('This is a private place');
  await other.clock.fastForward(15_000);
  await see('This is a private place', other);
  forgive(/status of 401/);
});
