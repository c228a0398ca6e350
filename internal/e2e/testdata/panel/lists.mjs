// Long lists come a page at a time. It prints how long each takes to show.
import assert from 'node:assert/strict';
import { browse, settings } from './browser.mjs';

await browse({}, async ({ page, button, open }) => {
  const timed = async (name, act, selector) => {
    const began = performance.now();
    await act();
    await page.locator(selector).first().waitFor();
    console.log(`${name}: ${Math.round(performance.now() - began)} ms`);
  };
  const paged = async (selector) => {
    const items = page.locator(selector);
    const first = await items.count();
    assert(first <= 50, `${first} of ${selector} at once`);
    await button('Show more').first().click();
    await items.nth(first).waitFor();
    const texts = await items.allInnerTexts();
    assert.equal(new Set(texts).size, texts.length, 'a later page repeats an earlier one');
  };

  await timed('start', () => page.goto(settings.link), '.options');
  await timed('memories', () => open('/memory/all'), '.memory');
  await paged('.memory');
  await timed('first search', () => page.getByRole('searchbox').fill('Note 1240'), '.memory:first-child:has-text("Note 1240 ")');
  await timed('second search', () => page.getByRole('searchbox').fill('Note 360'), '.memory:first-child:has-text("Note 360 ")');
  await timed('timeline', () => open('/memory/timeline'), '.rail li');
  await paged('.rail li');
  await timed('graph', () => open('/memory/graph'), '.empty');
  await timed('history', () => open('/review/history'), '.diff');
  await timed('estimate', () => open('/review/plan'), '.figure');
  await open('/chat');
  await timed('conversations', () => button('Conversations').click(), 'dialog li');
  await timed('a conversation', () => page.locator('dialog li button').first().click(), '.said');
  await paged('.said');
});
