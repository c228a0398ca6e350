// Chooses a persona in DSH's sidebar, sends a quick reply, and prints where the settings section links to.
// @ts-check
const [url, persona, quickReply, reply] = process.argv.slice(2);
const { chromium } = await import(process.env.PLAYWRIGHT ?? 'playwright-core');

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
const page = await browser.newPage({ locale: 'en-US' });
try {
  page.setDefaultTimeout(60_000);
  await page.goto(url);
  await page.getByRole('button', { name: 'Continue' }).click();
  await page.getByLabel('Persona').selectOption({ label: persona });
  await page.getByRole('button', { name: quickReply }).click();
  await page.getByText(reply).waitFor();
  await page.getByRole('button', { name: 'Settings' }).click();
  await page.getByRole('button', { name: 'Companion' }).click();
  console.log(await page.getByRole('link', { name: 'Open the panel' }).getAttribute('href'));
} finally {
  await browser.close();
}
