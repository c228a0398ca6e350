// Finding, changing and forgetting memories and messages.
import assert from 'node:assert/strict';
import { browse, settings } from './browser.mjs';
import { seeder } from './seed.mjs';

await browse({}, async ({ page, button, link, see, gone, field, open, call }) => {
  const [dialog, search] = [page.locator('dialog').last(), page.getByRole('searchbox')];
  await page.goto(settings.link);
  const { say, remember, active } = seeder(call);
  await remember({ summary: '我的猫叫年糕', kind: 'relation', edge: { from: 'user', type: '猫', to: '年糕' } });
  await remember(...Array.from({ length: 62 }, (_, i) => ({ summary: `I met Guest${i}`, kind: 'episode', entities: [{ name: `Guest${i}` }] })));
  await remember({ summary: '认识了周舟', kind: 'episode', entities: [{ name: '周舟' }] });
  const [home] = await remember({ summary: '我住在杭州' }, { summary: 'I drink coffee every morning' }, { summary: 'Never mention my ex', kind: 'boundary' });
  await remember({ op: 'supersede', id: home, summary: '我搬到苏州了' });
  await say(['Last night I saw The Who at last'], { speaker: 'Ada', session: 'concert' });

  // A message is found as a message, and leads to its conversation.
  await open('/memory/all');
  await search.fill('the who');
  const found = page.locator('.found li').first();
  await see(/^The Who$/, found.locator('mark'));
  await see(/Ada · May 8, 2025/, found);
  await button('Open the conversation', found).click();
  await see('Last night I saw The Who', page.locator('.thread'));
  await page.goBack();
  await found.waitFor();
  assert.equal(await search.inputValue(), 'the who');

  // A correction outlives a click outside, and the sheet itself.
  await search.fill('coffee');
  await button('I drink coffee every morning').click();
  await button('Correct').click();
  await field('What is right?').fill('Tea, really');
  await page.mouse.click(5, 300);
  await button('Close').click();
  await button('I drink coffee every morning').click();
  assert.equal(await field('What is right?').inputValue(), 'Tea, really');
  await button('Cancel').click();

  // The filter goes by the date that the card shows.
  await button('Change the date').click();
  await field('Date').fill('2024-06-01');
  await button('Save the date').click();
  await see('Jun 1, 2024', dialog);
  await button('Close').click();
  await search.fill('');
  await button('Filters').click();
  await field('To').fill('2024-06-01');
  await page.locator('.memory').nth(1).waitFor({ state: 'detached' });
  await see('Jun 1, 2024', page.locator('.memory'));
  await link('Timeline').click();
  await field('Jump to').fill('2025-03-01');
  await see('June 2024');
  assert.equal(await page.locator('.rail li').count(), 2);
  await field('Kind').selectOption('relation');
  await gone('June 2024');
  await page.goBack();
  await button('Clear filters').waitFor();
  assert.equal(await field('To').inputValue(), '2024-06-01');

  await button('I drink coffee every morning').click();
  await button('No longer true').click();
  await see('Kept as history');
  assert(!(await active()).includes('I drink coffee every morning'));
  await button('Close').click();

  // The graph draws the latest names, in any script, and finds the rest.
  await link('Graph').click();
  await button('周舟', page.locator('svg')).waitFor();
  assert.equal(await button('年糕').count(), 0);
  await search.fill('年');
  await button('年糕', page.locator('.matches')).click();
  await button('年糕', page.locator('svg')).waitFor();

  await link('About you').click();
  await see('我的猫叫年糕', page.locator('.person'));
  await button('Correct: Never mention my ex').click();
  await field('What is right?').fill('Never mention Sam');
  await button('Save correction').click();
  await button('Never mention Sam', page.locator('section').filter({ hasText: 'What I will not bring up' })).waitFor();

  // Forgetting lists what goes, offers the earlier fact, and leaves no vector to find either by.
  const hits = async () => (await call('GET', '/api/explain?search=true&q=我搬到苏州了')).hits;
  for (let tries = 0; !(await hits()).some(({ text, why }) => text.includes('苏州') && why.some(({ signal }) => signal === 'vectors')); tries++) {
    assert(tries < 300, 'no vectors came');
    await page.waitForTimeout(100);
  }
  await button('我搬到苏州了').click();
  await button('Forget').click();
  await see('This erases 1 memory, 1 message.', dialog);
  assert.doesNotMatch((await page.locator('.doomed').allInnerTexts()).join(), /杭州/);
  await dialog.getByRole('switch').check();
  await see('我住在杭州', page.locator('.doomed'));
  await button('Forget for good').click();
  await see('Forgotten');
  assert.doesNotMatch(JSON.stringify([await hits(), await call('GET', '/api/search?q=苏州')]), /苏州|杭州/);
});
