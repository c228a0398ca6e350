// What a prompt held, by source. A source that is not named here shows under its own name, with what it quoted.
import { openChat } from '../chat/state.js';
import { number } from '../lib/format.js';
import { named, t } from '../lib/i18n.js';
import { link } from '../lib/router.js';
import { html, useState } from '../lib/view.js';
import { Opener, Quote, Tags } from '../memory/card.js';
import { forget } from '../memory/forget.js';
import { Button } from '../ui/button.js';
import { Notice, Tag } from '../ui/page.js';

/** @type {import('../lib/i18n.js').Names} */
export const sources = {
  persona: ['The persona', '角色设定'], standing: ['What it always knows of you', '它一直记着的事'], history: ['Earlier messages of this conversation', '这段对话之前的消息'],
  recall: ['Recalled for this message', '因这条消息想起的'], conflicts: ['Memories that disagree', '互相矛盾的记忆'], clock: ['The date and time', '日期和时间'],
  plan: ['A hint on what kind of message this is', '关于消息类型的提示'], lore: ['World book', '世界书'], tone: ['A tone drawn for this reply', '这次抽到的语气'],
  mood: ['Mood', '心情'], pictures: ['Pictures', '图片'], continuity: ['Where you left off, and open threads', '上次聊到哪里，还有什么没了结'],
  care: ['What it wrote first', '它主动发过的消息'], days: ['Coming dates', '快到的日子'], owning: ['What it has to own up to', '它需要承认的事'],
  forgetting: ['What you asked it to forget', '你要求忘掉的事'], risk: ['A note to take care', '小心回应的提示'], group: ['The group', '群聊'],
  'group-rules': ['The group’s rules', '群聊规则'], hub: ['Shared memory', '共享记忆'],
  recall_memory: ['It searched its memory', '它主动查找了记忆'], read_memory: ['It read a memory', '它细读了一条记忆'], list_memories: ['It listed memories', '它列出了记忆'],
  change_memory: ['It changed its memory', '它修改了记忆'], set_reminder: ['It set a reminder', '它设置了提醒'], list_reminders: ['It looked at the reminders', '它查看了提醒'],
  cancel_reminder: ['It cancelled a reminder', '它取消了提醒'], mark_crisis: ['It marked a crisis', '它标记了危机'],
};

/** How many quotes of a source show at first. */
const FEW = 4;

/** Where a source that quotes nothing is changed. @param {string} source @param {Trace} trace */
function home(source, { persona }) {
  if (['persona', 'lore', 'tone'].includes(source)) return persona && link('/personas', { id: persona });
  if (source.includes('_reminder') || source === 'days') return link('/life/coming');
  return { mood: link('/life/mood'), clock: link('/system/health'), risk: link('/system/care'), mark_crisis: link('/system/care') }[source];
}

/** @param {{message: Message, onLeave?: () => void}} props */
function Said({ message, onLeave }) {
  const { session, id, persona = '', text, attachments = [] } = message;
  const quote = [text, ...attachments.map(({ description }) => description && t(`[Picture: ${description}]`, `[图片：${description}]`))].filter(Boolean).join('\n');
  const open = () => {
    onLeave?.();
    openChat(persona, session);
  };
  return html`
    <li class="stack tight">
      <${Quote} evidence=${{ ...message, quote }} />
      <div class="row">
        ${session && html`<${Button} kind="small" onClick=${open}>${t('Open the conversation', '打开这段对话')}<//>`}
        <${Button} kind="small quiet" icon="Trash2" onClick=${() => forget({ messages: [{ session, id }] })}>${t('Forget this message', '忘掉这条消息')}<//>
      </div>
    </li>`;
}

/** @param {{part: GivenPart, trace: Trace, onLeave?: () => void}} props */
function Part({ part: { source, count, text, lore = [], cut, memories, messages }, trace, onLeave }) {
  const [all, setAll] = useState(false);
  const quotes = [
    ...memories.map((memory) => html`<li key=${memory.num}><${Opener} id=${memory.id}>${memory.summary}<//><${Tags} memory=${memory} /></li>`),
    ...messages.map((message) => html`<${Said} key=${message.num} message=${message} onLeave=${onLeave} />`),
  ];
  const href = home(source, trace);
  return html`
    <li class="stack tight" data-source=${source}>
      <div class="row">
        <h3>${named(sources, source)}</h3>
        ${(count || quotes.length) > 0 && html`<${Tag}>${number(count || quotes.length)}<//>`}
        ${cut && html`<${Tag} tone="warn">${t('Cut to fit', '有删减')}<//>`}
        <span class="fill" />
        ${href && html`<a class="small" href=${href} aria-label="${t('Open', '打开')}: ${named(sources, source)}">${t('Open', '打开')}</a>`}
      </div>
      ${text && html`<p class="verbatim small">${text}</p>`}
      ${lore.length > 0 && html`<div class="row tags">${lore.map((name) => html`<${Tag} tone="plum">${name}<//>`)}</div>`}
      ${quotes.length > 0 && html`<ul class="card lines given">${all ? quotes : quotes.slice(0, FEW)}</ul>`}
      ${quotes.length > FEW && html`
        <div><${Button} kind="small" onClick=${() => setAll(!all)}>${all ? t('Show fewer', '收起') : t(`Show all ${number(quotes.length)}`, `显示全部 ${number(quotes.length)} 条`)}<//></div>`}
    </li>`;
}

/** @param {{given: GivenPart[], trace: Trace, onLeave?: () => void}} props */
export const Given = ({ given, trace, onLeave }) => html`
  ${trace.risk && html`<${Notice}>${t('This turn was treated as a possible crisis.', '这一轮被当作可能的危机来对待。')}<//>`}
  ${!trace.given && html`<p class="muted small">${t('Of this turn, only what was recalled is on record.', '这一轮只记录了想起的内容。')}</p>`}
  <ul class="lines">${given.map((part) => html`<${Part} part=${part} trace=${trace} onLeave=${onLeave} />`)}</ul>`;
