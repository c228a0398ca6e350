// Bringing chats in from a file.
import * as api from '../api.js';
import { useCell } from '../lib/cell.js';
import { bytes, number } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { link } from '../lib/router.js';
import { html, useState } from '../lib/view.js';
import { offered, usePersonas } from '../personas/picker.js';
import { FileButton, useDrop } from '../ui/button.js';
import { Select, Text, Toggle } from '../ui/fields.js';
import { Card, Figure, Notice } from '../ui/page.js';
import { Task, TaskStatus } from '../ui/task.js';

/** @type {Task<ImportReport & {file: string, dry: boolean}>} */
const task = new Task(api.stopImports);

const stoppedEarly = () => t('Stopped. Nothing was stored.', '已停止，没有保存任何内容。');

/** @param {NonNullable<typeof task.value.result>} report */
function summary({ file, dry, stopped, added }) {
  if (stopped && added) return t(`Stopped. The ${number(added)} messages that were stored by then stay; import the file again to add the rest.`, `已停止。此前存入的 ${number(added)} 条消息会保留；再次导入这个文件即可补上其余部分。`);
  if (stopped) return stoppedEarly();
  return dry ? t(`Checked ${file}. Nothing was stored.`, `已检查 ${file}，没有保存任何内容。`) : t(`Imported ${file}.`, `已导入 ${file}。`);
}

/** @param {NonNullable<typeof task.value.result>} report */
function outcome(report) {
  /** @type {[number, string][]} */
  const figures = [
    [report.added, t('new messages', '条新消息')], [report.known, t('known already', '条已存在')], [report.forgotten, t('stay forgotten', '条保持遗忘')],
    [report.skipped + report.bad, t('left out', '条被跳过')], [report.memories, t('memories', '条记忆')], [report.personas, t('personas', '个角色')],
  ];
  return html`
    <${Notice} tone=${report.stopped ? 'warn' : 'good'}>
      ${summary(report)}${' '}
      ${!report.dry && report.added > 0 && html`<a href=${link('/review/plan')}>${t('Turn it into memories', '整理成记忆')}</a>`}
    <//>
    <div class="figures">${figures.map(([n, label], i) => (n > 0 || i === 0) && html`<${Figure} label=${label} value=${number(n)} />`)}</div>
    ${!!report.elsewhere && html`<${Notice}>${t(`${number(report.elsewhere)} of the new messages were imported before, for another persona. A private persona keeps a copy of its own, so they are here twice.`,
      `新消息中有 ${number(report.elsewhere)} 条此前已为别的角色导入过。私密角色会单独存一份，所以它们现在有两份。`)}<//>`}
    ${report.warnings?.slice(0, 20).map((warning) => html`<${Notice}>${warning.replace('use --me', 'enter your name above')}<//>`)}`;
}

export function Import() {
  const [options, setOptions] = useState({ dry_run: false, skip_bad: false, fiction: false, persona: '', encoding: '', dates: '', me: '' });
  const { stop, stopped, result } = useCell(task);
  const personas = usePersonas().data ?? [];
  /** @param {keyof options} name */
  const bind = (name) => ({ name, value: options[name], onChange: (/** @type {unknown} */ value) => setOptions({ ...options, [name]: value }) });
  /** @param {File[]} files */
  const onFiles = ([file, second]) => {
    if (second) throw new Error(t('Import one file at a time, or a zip of several.', '一次只能导入一个文件；多个文件请先打包成 zip。'));
    return task.run(async (listener) => ({ ...await api.importChats(file, options, listener), file: `${file.name} (${bytes(file.size)})`, dry: options.dry_run }));
  };
  return html`
    <${Card} title=${t('Import chats', '导入聊天记录')} lead=${t('From ChatGPT, DeepSeek, Claude, Gemini, Telegram, Discord, mem0, SillyTavern, DeepSeek Harness or JSON Lines. Importing again adds only what is new.', '支持 ChatGPT、DeepSeek、Claude、Gemini、Telegram、Discord、mem0、SillyTavern、DeepSeek Harness 和 JSON Lines。重复导入只会加入新内容。')}>
      <${Text} label=${t('Your name in the chats', '你在聊天中的名字')} ...${bind('me')}
        hint=${t('Needed where several people speak, as in Telegram or Discord. What the others say is kept as theirs.', '有多个人说话时（如 Telegram、Discord）需要填写。其他人的话不会算作你说的。')} />
      <div class="drop" ...${useDrop(onFiles)}>
        ${t('Drop a file or a zip here.', '把文件或 zip 压缩包拖到这里。')}
        <${FileButton} icon="Upload" disabled=${!!stop} onFiles=${onFiles}>${t('Choose a file', '选择文件')}<//>
      </div>
      <details><summary>${t('Options', '选项')}</summary>
        <div class="fields">
          <${Select} label=${t('The chats were with', '聊天对象')} options=${[['', t('No persona', '不指定角色')], ...personas.map((persona) => [persona.id, offered(persona, personas)])]} ...${bind('persona')} />
          <${Select} label=${t('Encoding', '文字编码')} options=${[['', 'Unicode'], ['gbk', 'GBK'], ['big5', 'Big5'], ['windows-1252', 'Windows-1252']]} ...${bind('encoding')} />
          <${Select} label=${t('01/02/2024 means', '01/02/2024 表示')} options=${[['', t('Not sure', '不确定')], ['dmy', t('1 February', '2 月 1 日')], ['mdy', t('January 2', '1 月 2 日')]]} ...${bind('dates')} />
          <div class="row wide wide-gaps">
            <${Toggle} label=${t('They are a story', '这是虚构故事')} ...${bind('fiction')} />
            <${Toggle} label=${t('Skip bad lines', '跳过有问题的行')} ...${bind('skip_bad')} />
            <${Toggle} label=${t('Only check', '只检查，不保存')} ...${bind('dry_run')} />
          </div>
        </div>
      </details>
      <${TaskStatus} task=${task} label=${t('Importing…', '正在导入…')} />
      ${stopped && html`<${Notice}>${stoppedEarly()}<//>`}
      ${result && outcome(result)}
    <//>`;
}
