// @ts-check
const { chromium } = await import(process.env.PLAYWRIGHT ?? 'playwright-core');

/**
 * Opens a page in Chromium, and closes it after use.
 * @param {string} url
 * @param {(page: any) => Promise<void>} use
 */
export async function inDSH(url, use) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
  try {
    const page = await browser.newPage({ locale: 'en-US' });
    page.setDefaultTimeout(90_000);
    await page.route('**/*.webm', (/** @type {any} */ route) => route.abort()); // the pet's films only cost time
    await page.goto(url);
    await use(page);
  } finally {
    await browser.close();
  }
}
