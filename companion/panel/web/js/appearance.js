import { useCell } from './lib/cell.js';
import { language, t } from './lib/i18n.js';
import { dark, theme } from './lib/theme.js';
import { html } from './lib/view.js';
import { Button } from './ui/button.js';

/** Switches between the languages, and between light and dark. */
export function Appearance() {
  const night = useCell(dark);
  return html`
    <div class="row spread">
      <${Button} kind="quiet small" icon="Languages" lang=${t('zh-CN', 'en')} onClick=${() => language.set(t('zh', 'en'))}>${t('中文', 'English')}<//>
      <${Button} kind="quiet" icon=${night ? 'Sun' : 'Moon'} label=${night ? t('Light theme', '浅色主题') : t('Dark theme', '深色主题')}
        onClick=${() => theme.set(night ? 'light' : 'dark')} />
    </div>`;
}
