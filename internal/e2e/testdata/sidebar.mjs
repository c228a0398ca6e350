// Chooses a persona in DSH's sidebar and sends a quick reply. In the settings it edits personas and memory and
// opens the panel. It prints the panel's address and the status with which that is told its state.
// @ts-check
import { inDSH } from './page.mjs';

const [url, persona, quickReply, reply] = process.argv.slice(2);
await inDSH(url, async (page) => {
  page.on('dialog', (/** @type {any} */ dialog) => dialog.accept());
  /** @type {(within: any, name: string) => Promise<void>} */
  const click = (within, name) => within.getByRole('button', { name, exact: true }).click();

  await page.getByLabel('Persona').selectOption({ label: persona });
  await click(page, quickReply);
  await page.getByText(reply).waitFor();
  if (!(await page.getByRole('button', { name: 'Settings' }).count())) await click(page, 'Account menu');
  await page.getByText('Settings', { exact: true }).click();
  await click(page, 'Companion');

  const personas = page.getByRole('region', { name: 'Personas' });
  await personas.getByLabel('Name', { exact: true }).fill('阿墨');
  await click(personas, 'Save');
  await personas.getByText('Saved.').waitFor();
  await click(personas, 'Delete');
  await personas.getByRole('option', { name: '阿墨' }).waitFor({ state: 'detached' });
  await personas.getByLabel('Persona to edit').selectOption({ label: persona });
  await personas.getByRole('button', { name: 'Delete' }).waitFor();
  await personas.getByLabel('Personality').fill('爱喝乌龙茶');
  await click(personas, 'Save');
  await personas.getByText('Saved.').waitFor();

  const memory = page.getByRole('region', { name: 'Memory' });
  /** @param {string} text */
  const entry = (text) => memory.getByRole('listitem').filter({ hasText: text });
  await memory.getByRole('option', { name: 'Workspace' }).waitFor({ state: 'attached' });
  await memory.getByLabel('Memory to edit').selectOption({ index: 1 });
  for (const text of ['我住在青岛', 'I keep <i>bees</i>']) {
    await memory.getByLabel('Something to remember').fill(text);
    await click(memory, 'Remember');
    await entry(text).waitFor();
  }
  await click(entry('<i>bees</i>'), 'Forget');
  await entry('bees').waitFor({ state: 'detached' });
  await entry('青岛').getByRole('textbox').fill('我住在厦门');
  await click(memory, 'Save');
  await memory.getByRole('button', { name: 'Save' }).waitFor({ state: 'detached' });

  const [panel] = await Promise.all([page.waitForEvent('popup'), page.getByRole('link', { name: 'Open the panel' }).click()]);
  await panel.waitForURL((/** @type {URL} */ address) => address.origin !== new URL(url).origin && address.pathname === '/');
  console.log(new URL(panel.url()).origin, await panel.evaluate(async () => (await fetch('/api/state')).status));
});
