// A restore says, before and after, what it holds back, and another open page notices it.
import assert from 'node:assert/strict';
import { browse, origin, settings } from './browser.mjs';

await browse({}, async ({ page, button, link, see, open, call, forgive }) => {
  await page.goto(settings.link);
  const { id } = await call('POST', '/api/personas', { card: { name: 'Confidant', private_memory: true } });
  await call('POST', '/v1/turn', { text: 'A secret', session: 'private', persona: id });
  await call('POST', '/v1/turn', { text: '备份之前', session: 'shared' });
  await open('/system/data');
  const [backup] = await Promise.all([page.waitForEvent('download'), link('Download a backup').click()]);
  const file = await backup.path();
  await call('DELETE', `/api/personas/${id}`);
  await call('POST', '/v1/turn', { text: '备份之后', session: 'shared' });
  const other = await page.context().newPage();
  await other.goto(`${origin}/#/turns`);
  await see('备份之后', other);

  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button('Restore…').click()]);
  await chooser.setFiles(file);
  await see('a private persona that you deleted', page.getByRole('dialog'));
  await see('Settings and keys are in no backup', page.getByRole('dialog'));
  await Promise.all([see('A backup was restored.', other), button('Restore').click()]);
  await see(/Held back, .* Messages: 2\./);
  assert.deepEqual((await call('GET', '/api/messages')).items.filter(({ role }) => role === 'user').map(({ text }) => text), ['备份之前']);
  forgive(/status of 503/);
});
