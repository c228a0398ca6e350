// A new user's first hour, from the sign-in link to signing out.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { browse, origin, settings } from './browser.mjs';

const { markup } = settings;
const file = (name, text) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(text) });

await browse({}, async ({ page, button, link, see, gone, field, open, call, refusal, forgive }) => {
  const dialog = page.getByRole('dialog').last();
  const step = (name) => console.log(name);
  const close = () => page.keyboard.press('Escape');
  const say = async (text) => {
    await field('Message').fill(text);
    await page.keyboard.press('Enter');
  };
  const talk = async (text) => {
    const before = await button('Why did you say that?').count();
    await say(text);
    await button('Why did you say that?').nth(before).waitFor();
  };
  const upload = async (name, files) => {
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(name).click()]);
    await chooser.setFiles(files);
  };
  const staysText = async (within) => {
    await see(markup, within);
    assert.equal(await page.locator('#planted, [src*="planted"], [href^="javascript"]').count(), 0);
  };

  step('a stranger is told how to sign in');
  await page.goto(origin);
  await see('companion panel');

  step('first run');
  await page.goto(settings.link);
  await page.getByRole('radio', { name: 'Other' }).check();
  await field('Address').fill(settings.model);
  await field('Model name').fill('scripted');
  await field('API key').fill(settings.key);
  await button('Test the connection').click();
  await see('It answers.');
  await button('Continue').click();
  await field('Your companion’s name').fill('Wren');
  await button('Start talking').click();
  await page.getByPlaceholder('Say something to Wren').waitFor();
  assert(!JSON.stringify(await call('GET', '/api/settings')).includes(settings.key));

  step('chat');
  await talk('My cat is called Mochi.');
  await page.locator('strong', { hasText: 'lovely' }).waitFor();
  await talk('I play the cello.');
  await talk(`Show me markup ${markup}`);
  await staysText(page.locator('.mine').last());
  await staysText(page.locator('.theirs').last());

  step('a reply shows as it comes, and a stopped or broken one gives the message back');
  for (const [text, shown] of [['Take your time.', 'Let me think.'], ['Break now.', 'No reply came.']]) {
    await say(text);
    await see(shown);
    if (shown === 'Let me think.') await button('Stop').click();
    await button('Send').waitFor();
    await page.waitForFunction((wanted) => document.querySelector('textarea').value === wanted, text);
  }

  step('Enter in an input method sends nothing');
  await field('Message').dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  assert.equal(await field('Message').inputValue(), 'Break now.');

  step('a picture');
  const face = file('face.png', await page.locator('.brand img').screenshot());
  await upload('Add a picture', face);
  await page.getByAltText('Picture to send').waitFor();
  await talk('Look.');
  await page.getByAltText('A picture').waitFor();
  await page.reload();
  await see('A picture was sent'); // with no vision model it is not kept

  step('review');
  await link('Review').click();
  await link('Plan').click();
  await button('Preview the changes').click();
  await see("The user's cat is called Mochi", page.locator('.diff'));
  assert.deepEqual((await call('GET', '/api/memories')).items, []);
  await button('Apply').click();
  await see('Plan applied');
  await link('Inbox').click();
  await button('Reject', page.getByRole('listitem').filter({ hasText: 'cello' })).click();
  await gone('The user plays the cello');
  await button('Undo').click();
  await see('The user plays the cello');
  await field('Select all').check();
  await button('Accept 2 items').click();
  await see('Nothing waits for you');

  step('why did you say that');
  await link('Chat').click();
  await button('New conversation').click();
  await page.locator('.greeting').waitFor();
  await talk('What is my cat called?');
  await button('Why did you say that?').click();
  await button("The user's cat is called Mochi", dialog).first().click();
  await see('My cat is called Mochi', dialog.locator('mark'));
  await close();
  await see('What it always knows of you');
  await link('See every step of this turn').click();
  await see('Stages');

  step('correct, by keyboard');
  await link('Memory').click();
  await button("The user's cat is called Mochi").press('Enter');
  await button('Correct').press('Enter');
  await page.locator('textarea:focus').waitFor();
  await page.keyboard.type('My cat is called Udon');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await see('How it changed');
  await close();
  await button('My cat is called Udon').waitFor();
  await gone("The user's cat is called Mochi");

  step('undo');
  await open('/review/history');
  await button('Undo', page.locator('section').filter({ hasText: 'Udon' })).click();
  await see('Undone', page.locator('section').filter({ hasText: 'Udon' }));
  await link('Memory').click();
  await button("The user's cat is called Mochi").click();

  step('protect and forget');
  await button('Protect').click();
  await see('Protected', dialog);
  await button('Forget').click();
  await button('Cancel').click();
  await button('Forget').click();
  await see('It cannot be undone');
  await button('Forget for good').click();
  await gone('Mochi');

  step('markup in a memory');
  await button('Add a memory').click();
  await field('What should be remembered?').fill(markup);
  await button('Remember').click();
  await button(markup).click();
  await staysText(dialog.locator('mark'));
  await close();
  await page.getByRole('searchbox').fill('cello');
  await gone(markup);
  await see('The user plays the cello');

  step('a card is dropped, and its markup stays text');
  await link('Personas').click();
  const card = { spec: 'chara_card_v2', data: { name: 'Juniper', description: markup, first_mes: markup, tags: [markup], extensions: { kept_by_the_editor: 1 } } };
  const dataTransfer = await page.evaluateHandle((text) => {
    const carried = new DataTransfer();
    carried.items.add(new File([text], 'juniper.json'));
    return carried;
  }, JSON.stringify(card));
  await page.locator('.drop').dispatchEvent('drop', { dataTransfer });
  await see('Juniper: added');
  await staysText(page.getByRole('link', { name: 'Juniper' }));
  await upload('Import a card', file('notes.json', 'not a card'));
  await see('notes.json:', page.getByRole('alert'));
  refusal(400);

  step('the editor previews before it saves');
  await page.getByRole('link', { name: 'Juniper' }).click();
  const preview = page.getByRole('region', { name: 'Prompt preview' });
  await staysText(preview);
  await button('World book').click();
  await button('Add a world book').click();
  await button('Add an entry').click();
  await field('Keys').pressSequentially('storm，暴风雨');
  await field('Content').fill('The boats are in danger.');
  await field('Try a message').fill('暴风雨来了');
  await see('The boats are in danger.', preview);
  await button('Talk', page.locator('.tabs')).click();
  await button('Add a quick reply').click();
  await field('Text').fill('Any news?');
  await button('Prompt').click();
  await button('Add a variable').click();
  await field('Name').pressSequentially('harbour');
  await field('Value').fill('Mistport');
  await field('Opening instruction').fill('You live in {{harbour}}.');
  await see('You live in Mistport.', preview);
  await button('Character').click();
  await upload('Choose a picture', face);
  await button('Remove picture').waitFor();
  await button('Save').click();
  await gone('You have unsaved changes.');
  await button('More').click();
  await button('Make a copy').click();
  await field('Personality').waitFor();
  await button('More').click();
  await button('Delete').click();
  await button('Delete', dialog).click();
  await page.locator('.persona').nth(2).waitFor();
  await page.locator('.persona').nth(3).waitFor({ state: 'detached' });
  await page.getByRole('link', { name: 'Juniper' }).click();
  await button('Start a chat').click();
  await staysText(page.locator('.greeting'));
  await button('Any news?').click();
  await button('Why did you say that?').waitFor();
  await field('Persona').selectOption({ label: 'Wren' });
  await page.getByPlaceholder('Say something to Wren').waitFor();

  step('a draft outlives other actions, and a stale save is refused');
  await open('/system/settings');
  await field('Reviews at once').fill('5');
  await link('Data').click();
  await button('Compact').click();
  await see('Compacted');
  await call('PUT', '/api/settings', { version: (await call('GET', '/api/settings')).version, values: { 'review.workers': '3' } });
  await link('Settings').click();
  assert.equal(await field('Reviews at once').inputValue(), '5');
  await button('Save').click();
  await see('changed elsewhere');
  refusal(409);
  await button('Save mine anyway').click();
  await gone('changed elsewhere');

  step('tokens');
  await link('Tokens').click();
  await field('Who is it for?').fill('A bot');
  await button('Create').click();
  const headers = { Authorization: `Bearer ${await page.locator('.token').innerText()}` };
  assert.equal((await fetch(`${origin}/v1/models`, { headers })).status, 200);
  await button('Revoke').click();
  await button('Revoke', dialog).click();
  await see('No tokens yet.');

  step('backup, import and restore');
  await link('Data').click();
  const [backup] = await Promise.all([page.waitForEvent('download'), link('Download a backup').click()]);
  const saved = await readFile(await backup.path());
  await upload('Choose a file', file('chat.jsonl', '{"text":"我养了一只乌龟"}\n'));
  await see('Imported chat.jsonl');
  const imported = async () => (await call('GET', '/api/messages')).items.some(({ text }) => text.includes('乌龟'));
  assert(await imported());
  await upload('Restore…', file('backup.db', saved));
  await button('Restore', dialog).click();
  await see('Restored.');
  assert(!(await imported()));
  await button('Rebuild').click();
  await see('Rebuilt');
  forgive(/status of 503/); // the page read on while the server paused

  step('language and theme are kept; signing out ends it');
  await button('Dark theme').click();
  await button('中文').click();
  await link('概览').click();
  await page.reload();
  await button('浅色主题').waitFor();
  await button('退出登录').click();
  await see('companion panel');
  await page.goto(settings.link);
  await see('这个链接已经用过');
});
