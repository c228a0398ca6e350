import * as api from '../api.js';
import { t } from '../lib/i18n.js';
import { html, useState } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import { Form, Text } from '../ui/fields.js';
import { Page } from '../ui/page.js';
import { toast } from '../ui/toast.js';
import { About } from './about.js';
import { Connections } from './graph.js';
import { List } from './list.js';
import { Probe } from './probe.js';
import { Timeline } from './timeline.js';

function Add() {
  const [open, setOpen] = useState(false);
  const [text, setText] = useState('');
  const save = async () => {
    await api.remember(text);
    setOpen(false);
    setText('');
    toast(t('Remembered', '记住了'));
  };
  return html`
    <${Button} icon="Plus" onClick=${() => setOpen(true)}>${t('Add a memory', '添加记忆')}<//>
    ${open && html`
      <${Dialog} title=${t('Add a memory', '添加记忆')} onClose=${() => setOpen(false)}>
        <${Form} submit=${t('Remember', '记住')} onSubmit=${save}>
          <${Text} rows="3" required autofocus label=${t('What should be remembered?', '要记住什么？')} value=${text} onChange=${setText} />
        <//>
      <//>`}`;
}

export const MemoryPage = () => html`
  <${Page} title=${t('Memory', '记忆')} lead=${t('All that is remembered, down to your own words.', '记住的每一件事，都能追溯到你的原话。')} actions=${html`<${Add} />`} tabs=${[
    ['all', t('All', '全部'), List],
    ['profile', t('About you', '我眼中的你'), About],
    ['timeline', t('Timeline', '时间线'), Timeline],
    ['graph', t('Graph', '关系图'), Connections],
    ['query', t('Try a query', '试着回想'), Probe],
  ]} />`;
