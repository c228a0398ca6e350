import { refused } from '../lib/http.js';
import { t } from '../lib/i18n.js';
import { html, useState } from '../lib/view.js';
import { Button } from './button.js';
import { toast } from './toast.js';

/**
 * Saves or discards a draft. A save that is refused as stale keeps the draft, and the user decides. Save returns false if they backed out.
 * @param {{save: (overwrite: boolean) => Promise<unknown>, discard: () => void}} props
 */
export function SaveBar({ save, discard }) {
  const [stale, setStale] = useState(false);
  const attempt = async () => {
    try {
      if ((await save(stale)) !== false) toast(t('Saved', '已保存'));
    } catch (error) {
      if (!refused(error, 'conflict')) throw error;
      setStale(true);
    }
  };
  return html`
    <div class="savebar row ${stale ? 'warn' : ''}">
      <span class="grow" role="status">${stale
        ? t('Not saved: this was changed elsewhere after you began. Your edits are still here.', '未保存：你开始编辑后，这里在别处被改过。你的修改仍然保留着。')
        : t('You have unsaved changes.', '有尚未保存的修改。')}</span>
      <${Button} kind="quiet" onClick=${discard}>${t('Discard', '放弃修改')}<//>
      <${Button} kind="primary" onClick=${attempt}>${stale ? t('Save mine anyway', '仍然保存我的') : t('Save', '保存')}<//>
    </div>`;
}
