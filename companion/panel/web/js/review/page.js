import { t } from '../lib/i18n.js';
import { html } from '../lib/view.js';
import { Page } from '../ui/page.js';
import { History } from './history.js';
import { Inbox } from './inbox.js';
import { Jobs } from './jobs.js';
import { PlanTab } from './plan.js';

export const ReviewPage = () => html`
  <${Page} title=${t('Review', '整理')} lead=${t('Conversation becomes memory here, and you have the last word.', '对话在这里变成记忆，最后由你说了算。')} tabs=${[
    ['inbox', t('Inbox', '待确认'), Inbox],
    ['plan', t('Plan', '计划'), PlanTab],
    ['history', t('History', '历史'), History],
    ['jobs', t('Jobs', '任务'), Jobs],
  ]} />`;
