// Chooses a persona in DSH's sidebar, sends a quick reply, opens the panel from the settings,
// and prints the panel's address and the status with which it is told its state.
// @ts-check
import { inDSH } from './page.mjs';

const [url, persona, quickReply, reply] = process.argv.slice(2);
await inDSH(url, async (page) => {
  await page.getByLabel('Persona').selectOption({ label: persona });
  await page.getByRole('button', { name: quickReply }).click();
  await page.getByText(reply).waitFor();
  await page.getByRole('button', { name: 'Settings' }).click();
  await page.getByRole('button', { name: 'Companion' }).click();
  const [panel] = await Promise.all([page.waitForEvent('popup'), page.getByRole('link', { name: 'Open the panel' }).click()]);
  await panel.waitForURL((/** @type {URL} */ address) => address.origin !== url && address.pathname === '/');
  console.log(new URL(panel.url()).origin, await panel.evaluate(async () => (await fetch('/api/state')).status));
});
