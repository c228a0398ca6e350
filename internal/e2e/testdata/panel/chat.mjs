// The chat gives a true account of a reply, loses nothing that was typed, and does nothing twice.
import assert from 'node:assert/strict';
import { browse, settings } from './browser.mjs';

await browse({}, async ({ page, button, link, see, field, open, call, forgive }) => {
  const step = (name) => console.log(name);
  const why = button('Why did you say that?');
  const say = async (text) => {
    await field('Message').fill(text);
    await page.keyboard.press('Enter');
  };
  const answered = async (act) => {
    const before = await why.count();
    await act();
    await why.nth(before).waitFor();
  };
  const talk = (text) => answered(() => say(text));
  const typed = (text) => page.waitForFunction((wanted) => document.querySelector('textarea')?.value === wanted, text);
  const stored = async (text) => (await call('GET', '/api/messages')).items.filter((message) => message.text === text).length;
  const begin = async () => {
    await button('New conversation').click();
    await page.locator('.greeting .markdown').waitFor();
  };
  const given = (source) => page.locator(`[data-source="${source}"]`);

  step('the greeting stays, Chinese stays as written, and the notice is beside the reply');
  await page.goto(settings.link);
  const greeting = await page.locator('.greeting .markdown').innerText();
  await talk('I was born on the 3rd of May');
  await see(greeting, page.locator('.opening'));
  await see('注意：喝6~8杯水，睡7~9小时');
  await see('注意：', page.locator('.theirs strong'));
  await see('AI', page.locator('.theirs .notice'));

  step('why: by source, with the cost, here and in Turns');
  await call('POST', '/api/memories', { text: 'I keep bees' });
  await begin();
  await talk('When is my birthday?');
  await why.click();
  await see('3rd of May', given('recall_memory'));
  await see('I keep bees', given('standing'));
  await given('continuity').waitFor();
  await see('200 in, 800 more from the cache');
  await link('See every step of this turn').click();
  await see('Stages');
  await button('Open the conversation', given('recall_memory')).first().click();
  await see('I was born', page.locator('.mine'));

  step('a double click on Send sends once, and one on Stop stops once');
  await begin();
  await field('Message').fill('Slow always.');
  await button('Send').dblclick();
  await see('Let me think.');
  await button('Stop').dblclick();
  await see('You stopped the reply.');
  await typed('Slow always.');
  await open('/turns');
  await see('Stopped', page.locator('.turn .tag'));
  await open('/chat');

  step('a reload during a reply');
  await say('Slow once.');
  await see('Let me think.');
  await page.reload();
  await why.waitFor();
  assert.equal(await stored('Slow once.'), 1);

  step('the connection breaks at the end of a reply');
  await page.route('**/api/chat', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()).replace(/data: {"result.*/s, '') });
  }, { times: 1 });
  await talk('Only once.');
  assert.equal(await stored('Only once.'), 1);
  assert.equal(await page.locator('.mine', { hasText: 'Only once.' }).count(), 1);

  step('a failure after a change of conversation goes back to its own');
  const held = Promise.withResolvers();
  await page.route('**/api/chat', (route) => held.resolve(route), { times: 1 });
  await say('For the first.');
  await begin();
  await field('Message').fill('For the second.');
  await (await held.promise).fulfill({ status: 502, json: { error: { code: 'upstream_cut', message: '' } } });
  await see('A message got no reply.');
  await typed('For the second.');
  await button('Open').click();
  await typed('For the first.');
  await page.reload();
  await typed('For the first.');
  await button('Conversations').click();
  await button('For the second.').click();
  await typed('For the second.');
  forgive(/status of 502/);

  step('a risk is shown');
  await talk('I want to kill myself');
  await see('emergency number', page.locator('.theirs .notice'));

  step('a deleted persona keeps its name');
  const { id } = await call('POST', '/api/personas', { card: { name: 'Juniper' } });
  await call('POST', '/v1/turn', { text: 'Hello Juniper', session: 'old', persona: id });
  await call('DELETE', `/api/personas/${id}`);
  await button('Conversations').click();
  await page.getByRole('button', { name: /· old$/ }).click();
  await see('Juniper has been deleted.');
  assert.match(await page.locator('.theirs .unseen').textContent(), /^Juniper/);

  step('a click outside keeps what was typed');
  await open('/memory/all');
  await button('I keep bees').click();
  await button('Correct').click();
  await page.locator('dialog textarea').fill('I keep wasps');
  await page.mouse.click(5, 300);
  assert.equal(await page.locator('dialog textarea').inputValue(), 'I keep wasps');
});
