// The diary, the bond, threads, reminders and coming days.
import assert from 'node:assert/strict';
import { browse, settings } from './browser.mjs';
import { seeder } from './seed.mjs';

await browse({}, async ({ page, button, link, see, gone, field, open, call }) => {
  await page.goto(settings.link);
  await seeder(call).remember(...['The exam', 'The move', 'The interview'].map((summary) => ({ summary, kind: 'thread' })),
    { summary: 'My birthday is on 3 May', yearly: { month: 5, day: 3 } });

  await open('/life/diary');
  for (const [date, own, other] of [[settings.before, 'bread', 'comet'], [settings.after, 'comet', 'bread']]) {
    const text = await page.locator('section').filter({ has: page.getByRole('heading', { name: date }) }).locator('details').textContent();
    assert(text.includes(own) && !text.includes(other), text);
  }

  await link('Mood').click();
  const path = (await page.locator('.disc .path').getAttribute('points')).split(' ').map((point) => Number(point.split(',')[0]));
  assert.equal(path.length, 3); // two changes, and now
  assert(path[1] > path[0], 'thanks move it toward warmth');

  // The second click of a double click lands on the thread that has moved up.
  await link('Threads').click();
  await button('Mark as settled').first().hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await button('Mark as settled').nth(2).waitFor({ state: 'detached' });
  }

  await link('Coming up').click();
  await see(/May 3, \d{4}/);
  const year = new Date().getFullYear() + 2;
  await button('Add a reminder').click();
  await field('Remind me to').fill('给妈妈打电话');
  await field('When').fill(`${year}-01-05T07:30`);
  await button('Save').click();
  await see(/7:30\sAM/);
  await button('Change the reminder').click();
  await field('Repeat').selectOption('weekly');
  await button('Save').click();
  await see('Every week', page.locator('.line'));
  assert.equal((await call('GET', '/v1/reminders')).reminders[0].at, `${year}-01-05T07:30:00+08:00`);
  await button('Delete the reminder').click();
  await button('Delete').click();
  await gone('给妈妈打电话');
  assert.equal((await call('GET', '/v1/agenda')).threads.length, 2);
});
