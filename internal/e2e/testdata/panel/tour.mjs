// Visits every page. Each must pass axe and fit its window. Given a folder, it tries every look and keeps screenshots.
import assert from 'node:assert/strict';
import { axe, browse, origin, settings } from './browser.mjs';

const { language, shots } = settings;
const t = (en, zh) => (language === 'zh' ? zh : en);
const looks = shots ? [1280, 390].flatMap((width) => ['light', 'dark'].map((scheme) => ({ width, scheme }))) : [settings.look];
const window = ({ width }) => ({ width, height: width > 760 ? 800 : 844 });

await browse({ locale: t('en-GB', 'zh-CN'), viewport: window(looks[0]), colorScheme: looks[0].scheme }, async ({ page, button, see, field, open, call }) => {
  let faults = 0;
  /** Checks what is on the screen, once the element that shows that it is whole is there. */
  const check = async (name, selector) => {
    await page.locator(selector).first().waitFor();
    await page.locator('.loading').first().waitFor({ state: 'detached' });
    for (const look of looks) {
      await page.setViewportSize(window(look));
      await page.emulateMedia({ colorScheme: look.scheme });
      const found = (look.width > 760) === (look.scheme === 'light') ? await axe(page) : [];
      if (await page.evaluate(() => [...document.querySelectorAll('html, main, dialog, .thread')].some((el) => el.scrollWidth > el.clientWidth))) found.push('wider than its window');
      for (const fault of found) console.error(`${name}, ${look.width} ${look.scheme}: ${fault}`);
      faults += found.length;
      if (!shots) continue;
      const hidden = await page.evaluate(() => Math.max(...[...document.querySelectorAll('main, dialog')].map((el) => el.scrollHeight - el.clientHeight)));
      await page.setViewportSize({ width: look.width, height: window(look).height + Math.min(hidden, 900) });
      await page.screenshot({ path: `${shots}/${language}-${look.width}-${look.scheme}-${name}.png` });
    }
  };
  const visit = async (path, selector) => {
    await open(path);
    await check(path.slice(1).replaceAll('/', '-'), selector);
  };
  const close = () => page.keyboard.press('Escape');

  await page.goto(origin);
  await check('signin', 'pre');
  await page.evaluate(() => document.body.append(document.createElement('button')));
  assert.match((await axe(page)).join(), /button-name/); // it can fail
  await page.goto(settings.link);
  await check('welcome', '.options');
  await call('PUT', '/api/model', { provider: 'openai', url: settings.model, name: 'scripted' });
  await page.reload();
  await check('welcome-names', 'form');

  await visit('/chat', '.greeting .markdown');
  await button(t('Conversations', '历史对话')).click();
  await check('chat-sessions', 'dialog li');
  await page.locator('dialog li button').first().click();
  await see(settings.question);
  await check('chat-talk', '.theirs');
  await button(t('Why did you say that?', '为什么这么说？')).last().click();
  await check('chat-why', 'dialog .opener');
  await close();

  await visit('/memory/all', '.memory');
  await button(t('You live in York', '你住在苏州')).click();
  await check('memory-sheet', 'dialog mark');
  await button(t('Forget', '忘掉')).click();
  await check('memory-forget', 'dialog.box');
  await button(t('Cancel', '取消')).click();
  await close();
  await button(t('Filters', '筛选')).click();
  await field(t('Status', '状态')).selectOption('superseded');
  await check('memory-filters', '.memory.superseded');
  await page.getByRole('searchbox').fill(t('cello', '大提琴'));
  await check('memory-search', '.found mark');
  await visit('/memory/profile', '.opener');
  await visit('/memory/timeline', '.rail');
  await visit('/memory/graph', 'svg:has(line.unsure)');
  await button(t('Ada', '阿岚')).press('Enter');
  await button(t('Show all', '显示全部')).waitFor();
  await open('/memory/query');
  await page.getByRole('searchbox').fill(t('Where does my cat Mochi sleep?', '我的猫年糕睡在哪里？'));
  await check('memory-query', '.shares');

  await visit('/review/inbox', '.versions');
  await open('/review/plan');
  await button(t('Preview the changes', '预览改动')).click();
  await check('review-plan', '.diff');
  await visit('/review/history', '.diff');
  await call('PUT', '/api/model', { provider: 'openai', url: settings.model, name: 'refusing' });
  await call('PUT', '/api/settings', { version: (await call('GET', '/api/settings')).version, values: { 'review.batch': '1', 'review.quiet': '0s' } });

  await visit('/life/mood', '.chart canvas');
  await visit('/life/diary', '.diary');
  await visit('/life/threads', '.opener');
  await call('POST', '/v1/reminders', { text: t('Water the basil', '给罗勒浇水'), at: '+48h', repeat: 'weekly' });
  await visit('/life/coming', '.line');
  await visit('/life/outbox', '.lines li');

  // A check-in is sent again as an event, since the server would wait days to write another.
  const [letter] = (await call('GET', '/v1/outbox')).messages;
  await page.route('**/v1/care/events', (route) => route.fulfill({ contentType: 'text/event-stream', body: `data: ${JSON.stringify(letter)}\n\n` }), { times: 1 });
  await Promise.all([page.waitForResponse((response) => response.url().endsWith('/confirm') && response.ok()), page.reload()]);
  await check('knock', '.knock');
  await button(t('Answer', '回复')).click();
  await see(letter.text, page.locator('.theirs'));

  await visit('/personas', '.persona');
  await page.locator('.persona').first().click();
  await check('personas-editor', '.preview pre');
  await button(t('World book', '世界书')).click();
  await button(t('Add a world book', '添加世界书')).click();
  await button(t('Add an entry', '添加条目')).click();
  await check('personas-book', '.savebar');
  await button(t('Discard', '放弃修改')).click();
  for (const [name, tab] of [['talk', t('Talk', '对话')], ['prompt', t('Prompt', '提示词')], ['more', t('More', '更多')]]) {
    await button(tab).click();
    await check(`personas-${name}`, '.preview pre');
  }

  await visit('/turns', '.turn');
  await page.locator('.turn').first().click();
  await check('turns-one', '.waterfall');

  await visit('/review/jobs', '.tag.bad');
  await visit('/system/health', '.figure');
  await visit('/system/models', '.options');
  await visit('/system/settings', '.toggle');
  await visit('/system/care', '.controls select');
  await call('POST', '/api/tokens', { name: t('Desktop pet', '桌面宠物'), deny: ['sensitive'] });
  await visit('/system/tokens', '.lines li');
  await visit('/system/data', '.drop');

  await call('PUT', '/api/model', { provider: 'openai', url: settings.model, name: 'scripted' });
  await open('/review/jobs');
  await button(t('Retry', '重试')).click();
  await page.locator('.tag.bad').waitFor({ state: 'detached' });

  assert.equal(faults, 0);
});
