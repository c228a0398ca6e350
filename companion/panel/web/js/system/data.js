// Taking the data out, putting it back, and looking after it.
import * as api from '../api.js';
import { number } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { html, useState } from '../lib/view.js';
import { forget } from '../memory/forget.js';
import { server } from '../server.js';
import { Button, FileButton, LinkButton } from '../ui/button.js';
import { confirm } from '../ui/dialog.js';
import { Form, Text, Toggle } from '../ui/fields.js';
import { Card, Notice } from '../ui/page.js';
import { toast } from '../ui/toast.js';
import { Import } from './import.js';

const untouched = () => t('Settings and keys are in no backup, and stay as they are. So do the tokens.', '设置和密钥不在备份里，保持不变；令牌也保持不变。');

function Backup() {
  const [restored, setRestored] = useState(/** @type {Awaited<ReturnType<typeof api.restore>> | undefined} */ (undefined));
  /** @param {File[]} files */
  const restore = async ([file]) => {
    const total = (/** @type {'messages' | 'memories'} */ field) => number(server.value.pools.reduce((sum, pool) => sum + pool[field], 0));
    const body = html`
      <p>${t(`${file.name} replaces the messages (${total('messages')} now), memories (${total('memories')} now) and personas. A copy of what it replaces is kept.`,
        `${file.name} 将取代现有的消息（${total('messages')} 条）、记忆（${total('memories')} 条）和角色。被取代的内容会留一份副本。`)}</p>
      <p>${t('What you have forgotten since the backup does not come back, since forgetting is final. That includes the chats of a private persona that you deleted.',
        '遗忘不可撤销，所以备份之后忘掉的内容不会回来，已删除的私密角色的对话也是如此。')}</p>
      <p>${untouched()}</p>`;
    if (await confirm({ title: t('Restore this backup?', '要恢复这个备份吗？'), body, yes: t('Restore', '恢复') })) setRestored(await api.restore(file));
  };
  return html`
    <${Card} title=${t('Backup', '备份')} lead=${t('The whole store in one file, without your settings and keys.', '整个记忆库存为一个文件，不含设置和密钥。')}>
      <div class="row">
        <${LinkButton} icon="Download" download href="/api/backup">${t('Download a backup', '下载备份')}<//>
        <${FileButton} icon="History" onFiles=${restore}>${t('Restore…', '从备份恢复…')}<//>
      </div>
      ${restored && html`
        <${Notice} tone="good">
          ${t(`Restored. Messages: ${restored.messages}. Memories: ${restored.memories}.`, `已恢复 ${restored.messages} 条消息、${restored.memories} 条记忆。`)} ${untouched()}
          ${restored.kept && html`<br />${t('What it replaced is in', '被取代的内容保存在')} ${restored.kept}`}
        <//>
        ${!!(restored.held_messages || restored.held_memories) && html`
          <${Notice}>${t(`Held back, because you forgot them or deleted their persona after the backup. Messages: ${number(restored.held_messages)}. Memories: ${number(restored.held_memories)}.`,
            `另有 ${number(restored.held_messages)} 条消息、${number(restored.held_memories)} 条记忆没有恢复，因为备份之后你忘掉了它们，或删除了所属的角色。`)}<//>`}
        ${restored.unchecked && html`<${Notice}>${t('The old store was damaged, so things forgotten since the backup may be back.', '原记忆库已损坏，备份之后忘掉的内容可能又回来了。')}<//>`}`}
    <//>`;
}

function Upkeep() {
  const [vectors, setVectors] = useState(false);
  /** @param {'rebuild' | 'compact'} job @param {string} said */
  const run = (job, said) => async () => {
    await api.upkeep(job, vectors && job === 'rebuild');
    toast(said);
  };
  return html`
    <${Card} title=${t('Upkeep', '维护')} lead=${t('Rebuild if search seems wrong. Compact to give disk space back.', '搜索不对劲时可以重建索引；压缩可以释放磁盘空间。')}>
      <${Toggle} label=${t('A rebuild embeds everything again', '重建时重新生成全部向量')} value=${vectors} onChange=${setVectors} />
      <div class="row">
        <${Button} icon="RefreshCw" onClick=${run('rebuild', t('Rebuilt', '已重建'))}>${t('Rebuild', '重建索引')}<//>
        <${Button} onClick=${run('compact', t('Compacted', '已压缩'))}>${t('Compact', '压缩')}<//>
      </div>
    <//>`;
}

function ForgetPhrase() {
  const [phrase, setPhrase] = useState('');
  return html`
    <${Card} title=${t('Forget a phrase', '忘掉一个词句')} lead=${t('It is erased wherever it occurs. You see how much first.', '它出现过的地方都会被抹去，动手前会先告诉你有多少。')}>
      <${Form} submit=${t('Find it', '查找')} onSubmit=${() => forget({ phrase }, () => setPhrase(''))}>
        <${Text} required label=${t('Phrase', '词句')} value=${phrase} onChange=${setPhrase} />
      <//>
    <//>`;
}

export const Data = () => html`
  <${Import} />
  <div class="halves">
    <${Card} title=${t('Export', '导出')} lead=${t('Your messages and memories, to read or to take elsewhere.', '导出消息和记忆，自己阅读或带去别处。')}>
      <div class="row">
        <${LinkButton} icon="Download" download href="/api/export?format=markdown">Markdown<//>
        <${LinkButton} icon="Download" download href="/api/export?format=jsonl">JSON Lines<//>
      </div>
    <//>
    <${Backup} /><${Upkeep} /><${ForgetPhrase} />
  </div>`;
