// Waits for a message that the companion says first, and for the page's receipt. It prints the message and closes it.
// @ts-check
import { inDSH } from './page.mjs';

await inDSH(process.argv[2], async (page) => {
  await page.waitForResponse((/** @type {any} */ response) => response.request().postData()?.includes('"shown"'));
  const message = page.getByRole('log').locator('p');
  console.log(await message.textContent());
  await page.getByRole('log').getByRole('button', { name: 'Close' }).click();
  await message.waitFor({ state: 'detached' });
});
