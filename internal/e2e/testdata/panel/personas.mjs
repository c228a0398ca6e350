// Cards and world books keep their names and their keys, and nothing goes unannounced.
import assert from 'node:assert/strict';
import { browse, settings } from './browser.mjs';

await browse({}, async ({ page, button, see, gone, field, open, call }) => {
  const dialog = page.locator('dialog');
  const upload = (name, json) => page.locator('input[type=file]').setInputFiles({ name, mimeType: 'application/json', buffer: Buffer.from(JSON.stringify(json)) });
  const save = async () => {
    await button('Save').click();
    await gone('You have unsaved changes.');
  };
  await page.goto(settings.link);

  await open('/personas');
  await upload('one.json', { spec: 'chara_card_v2', data: { name: 'Juniper', description: 'A keeper' } });
  await see('Juniper: added');
  await upload('two.json', { spec: 'chara_card_v2', data: { name: 'Juniper', description: 'A pirate' } });
  await button('Keep both').click();
  await see('Juniper 2: added');

  // A book goes to one persona unless all are chosen.
  const book = { entries: { 0: { key: ['你好，世界', 'port'], content: 'A greeting' } } };
  const shared = async () => (await call('GET', '/api/books')).items.map(({ name }) => name);
  await upload('harbour.json', book);
  await field('Persona').getByText('no character, only memory').waitFor({ state: 'attached' });
  await field('Persona').selectOption({ label: 'Juniper' });
  await button('Attach').click();
  await see('harbour (a world book): added');
  assert.deepEqual(await shared(), []);
  for (const name of ['sea', 'sky']) {
    await upload(`${name}.json`, book);
    await field('Persona').selectOption({ label: 'Every persona' });
    await button('Attach').click();
    await button(`Delete ${name}`).waitFor();
  }
  await button('Delete sky').click();
  await see('Every persona loses its 1 entry');
  await button('Delete', dialog).click();
  await button('Delete sky').waitFor({ state: 'detached' });
  await button('Give to one persona').click();
  await field('Persona').selectOption({ label: 'Juniper 2' });
  await button('Attach').click();
  await gone('Shared world books');
  assert.equal((await call('GET', '/api/personas/Juniper 2')).card.books[0].name, 'sea');

  await open('/personas?id=Juniper');
  await button('World book').click();
  await page.locator('.item .item summary').click();
  await field('Keys').press('End');
  await field('Keys').pressSequentially('，“早，安”');
  await save();
  assert.deepEqual((await call('GET', '/api/personas/Juniper')).card.books[0].entries[0].keys, ['你好，世界', 'port', '早，安']);

  await open('/personas');
  await button('New persona').click();
  await field('Name').fill('Sunny');
  await button('Create').click();
  await field('Personality').waitFor();
  await open('/personas?id=companion');
  await field('Personality').fill('Calm');
  await save();
  assert.equal((await call('GET', '/api/personas')).items.filter(({ name }) => name === 'Sunny').length, 2);

  const { id } = await call('GET', '/api/personas/Juniper');
  await call('POST', '/api/memories', { text: 'Only for you', pool: `persona:${id}` });
  await open(`/personas?id=${id}`);
  await button('More').click();
  await button('Delete').click();
  await see('go with it: 1 memory, 1 message', dialog);
});
