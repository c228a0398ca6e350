// Taking the data out, putting it back, and looking after it.
import * as api from '../api.js';
import { t } from '../lib/i18n.js';
import { html, useState } from '../lib/view.js';
import { forget } from '../memory/actions.js';
import { Button, FileButton, LinkButton } from '../ui/button.js';
import { confirm } from '../ui/dialog.js';
import { Form, Text, Toggle } from '../ui/fields.js';
import { Card, Notice } from '../ui/page.js';
import { toast } from '../ui/toast.js';
import { Import } from './import.js';

function Backup() {
  const [restored, setRestored] = useState(/** @type {Awaited<ReturnType<typeof api.restore>> | undefined} */ (undefined));
  /** @param {File[]} files */
  const restore = async ([file]) => {
    const body = html`<p>${t(`Everything here is replaced by ${file.name}. A copy of what it replaces is kept, and what you had forgotten stays forgotten.`, `现有内容将被 ${file.name} 取代。被取代的内容会留一份副本，已忘掉的事不会回来。`)}</p>`;
    if (await confirm({ title: t('Restore this backup?', '要恢复这个备份吗？'), body, yes: t('Restore', '恢复') })) setRestored(await api.restore(file));
  };
  return html`
    <${Card} title=${t('Backup', '备份')} lead=${t('The whole store in one file, without your keys.', '整个记忆库存为一个文件，不含密钥。')}>
      <div class="row">
        <${LinkButton} icon="Download" download href="/api/backup">${t('Download a backup', '下载备份')}<//>
        <${FileButton} icon="History" onFiles=${restore}>${t('Restore…', '从备份恢复…')}<//>
      </div>
      ${restored && html`
        <${Notice} tone="good">
          ${t(`Restored. Messages: ${restored.messages}. Memories: ${restored.memories}.`, `已恢复 ${restored.messages} 条消息、${restored.memories} 条记忆。`)}
          ${restored.kept && html`<br />${t('What it replaced is in', '被取代的内容保存在')} ${restored.kept}`}
        <//>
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
      <${Form} submit=${t('Find it', '查找')} onSubmit=${() => forget({ phrase }, phrase, () => setPhrase(''))}>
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
