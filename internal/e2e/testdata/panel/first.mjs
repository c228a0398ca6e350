// The first run and the first talk, with a provider's own protocol and with no pointer.
import assert from 'node:assert/strict';
import { browse, settings } from './browser.mjs';

await browse({}, async ({ page, button, link, see, field }) => {
  const { keyboard } = page;
  const focused = (target) => target.evaluate((element) => element === document.activeElement);
  /** Presses a key until the target has the focus. */
  const reach = async (target, key = 'Tab') => {
    await target.waitFor();
    for (let presses = 0; !(await focused(target)); presses++) {
      assert(presses < 40, `${key} never reaches ${target}`);
      await keyboard.press(key);
    }
  };
  const press = async (target, key) => {
    await reach(target, key);
    await keyboard.press('Enter');
  };
  const type = async (label, text) => {
    await reach(field(label));
    await keyboard.press('ControlOrMeta+a');
    await keyboard.insertText(text);
  };

  await page.goto(settings.link);
  await reach(page.getByRole('radio').first());
  await reach(page.getByRole('radio', { name: settings.provider }), 'ArrowDown');
  await type('Address', settings.model);
  await type('Model name', 'scripted');
  if (settings.key) {
    await type('API key', 'sk-wrong');
    await press(button('Test the connection'));
    await see('does not accept the API key');
    assert(await focused(field('API key')));
    assert.doesNotMatch(await page.locator('main').innerText(), /COMPANION_/);
    await type('API key', settings.key);
  }
  await press(button('Test the connection'));
  await see('It answers.');
  await press(button('Continue'), 'Shift+Tab');
  await type('Your companion’s name', 'Wren');
  await keyboard.press('Enter');

  await type('Message', 'Hello');
  await keyboard.press('Enter');
  await see('Hello from afar.');
  await press(button('Why did you say that?'), 'Shift+Tab');
  await see('The persona');
  await keyboard.press('Escape');
  assert(await focused(button('Why did you say that?')));
  await press(link('System'), 'Shift+Tab');
  await press(link('Tokens'));
  await type('Who is it for?', 'A bot');
  await keyboard.press('Enter');
  await press(button('Revoke'), 'Shift+Tab');
  await press(button('Revoke', page.getByRole('dialog')));
  await see('No tokens yet.');
});
