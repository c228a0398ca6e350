// A Chinese user on a phone, who skips the first run.
import assert from 'node:assert/strict';
import { browse, settings } from './browser.mjs';

const phone = { locale: 'zh-CN', timezoneId: 'Asia/Shanghai', viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

await browse(phone, async ({ page, button, link, see, field, open, call, refusal }) => {
  await Promise.all([page.waitForResponse('**/api/owner'), page.goto(settings.link)]);
  await link('先不设置，随便看看').tap();
  assert.deepEqual((({ zone, language }) => [zone, language])((await call('GET', '/api/state')).owner), ['Asia/Shanghai', 'zh']);

  await open('/system/health');
  await field('时区').fill('Mars');
  await button('保存').tap();
  await see('请填写时区', page.locator('.field [role=alert]'));
  refusal(400);

  await call('PUT', '/api/model', { url: settings.model, name: 'scripted' });
  await open('/chat');
  await field('消息').pressSequentially('one\ntwo');
  await button('发送').tap();
  await button('为什么这么说？').waitFor();
  assert.equal((await call('GET', '/api/messages')).items[1].text, 'one\ntwo');
});
