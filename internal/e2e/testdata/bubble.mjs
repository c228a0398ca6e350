// Talks to dsh-pet while its work status shows, and prints the bubbles that are up once the reply is.
// @ts-check
import { inDSH } from './page.mjs';

const [url, payload, reply] = process.argv.slice(2);
await inDSH(url, async (page) => {
  const bubbles = page.locator('.dsh-pet-bubble.is-on');
  await bubbles.first().waitFor();
  const data = { type: 'client-request', rpcId: 'chat', method: 'commands/execute', payload: JSON.parse(payload) };
  await page.request.post(new URL('/api/commands/execute', url).href, { data });
  await bubbles.getByText(reply).waitFor();
  console.log(JSON.stringify(await bubbles.allTextContents()));
});
