// A plan is changed step by step, and the inbox is settled in bulk.
import assert from 'node:assert/strict';
import { browse, settings } from './browser.mjs';
import { seeder } from './seed.mjs';

await browse({}, async ({ page, button, link, see, gone, field, open, call }) => {
  const step = (text) => page.locator('.steps > li').filter({ hasText: text });
  await page.goto(settings.link);
  const { say, remember, active } = seeder(call);
  await remember({ summary: 'The user lives in Leeds', attribute: 'home city' });
  await say(['I play the cello', 'I keep bees', 'I live in York']);

  await open('/review/plan');
  await button('Preview the changes').click();
  await button('Discard the plan').click();
  await see('This drops 3 steps');
  await button('Discard').click();
  await gone('keeps bees');
  await button('Preview the changes').click();
  await see(/Conflicts with\s*The user lives in Leeds/, step('York'));
  await button('Drop', step('bees')).click();
  await gone('keeps bees');
  await button('Edit', step('cello')).click();
  await field('What should be remembered?').fill('The user is learning the cello');
  await button('Save the step').click();
  await button('Apply this step', step('learning the cello')).click();
  await see('Step applied');
  assert.deepEqual(await active(), ['The user is learning the cello', 'The user lives in Leeds']);
  await step('cello').waitFor({ state: 'detached' });
  await button('Apply').click();
  await see('Plan applied');

  // An import for a private persona is offered by its name. Its plan finds nothing, and can still be applied.
  const { id } = await call('POST', '/api/personas', { card: { name: 'Juniper', private_memory: true } });
  await page.evaluate(async (url) => (await fetch(url, { method: 'POST', body: '{"text":"Nice weather today, is it not?"}' })).text(), `/api/import?file=chat.jsonl&persona=${id}`);
  await page.reload();
  await field('Conversations of').getByText('Private to Juniper').waitFor({ state: 'attached' });
  await button('Preview the changes').click();
  await see('There is nothing to remember here');
  await button('Apply').click();
  await see('Plan applied');
  assert.deepEqual((await call('GET', '/api/review/pools')).items, []);

  // Of two rivals the newer wins, among more than a page of others.
  const [job] = await remember({ summary: 'A nurse' });
  await remember(...['A baker', 'A pilot'].map((summary) => ({ op: 'supersede', id: job, pending: true, summary })));
  await remember(...Array.from({ length: 55 }, (_, i) => ({ summary: `Note ${i}`, pending: true })));
  const jobs = async () => (await active()).filter((summary) => summary.startsWith('A '));
  await link('Inbox').click();
  await field('Select all').click();
  await button('Accept 58 items').click();
  await see('Nothing waits for you');
  assert.deepEqual(await jobs(), ['A pilot']);

  const [pilot] = (await call('GET', '/api/memories?q=pilot')).items;
  await remember({ op: 'supersede', id: pilot.id, pending: true, summary: 'A sailor' });
  await page.reload();
  await button('Keep the old').click();
  await see('Rejected');
  await open('/memory/all?status=rejected&open=1');
  await button('A sailor').click();
  await button('Accept').click();
  await see('How it changed');
  assert.deepEqual(await jobs(), ['A sailor']);
});
