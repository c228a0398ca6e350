// The steps of a previewed plan. Each can be dropped, reworded or applied by itself.
import * as api from '../api.js';
import { useDraft } from '../lib/draft.js';
import { days } from '../lib/format.js';
import { count, named, t } from '../lib/i18n.js';
import { html, useState } from '../lib/view.js';
import { done } from '../memory/actions.js';
import { Opener } from '../memory/card.js';
import { Rewording } from '../memory/edit.js';
import { flags, kinds, labels, statuses } from '../memory/names.js';
import { Button } from '../ui/button.js';
import { confirm } from '../ui/dialog.js';
import { show, Tag } from '../ui/page.js';

const PAGE = 20;

/** @type {import('../lib/i18n.js').Names} */
const verbs = {
  add: ['Remember', '记住'], refine: ['Add to a memory', '补充'], merge: ['Merge', '合并'], supersede: ['Replace', '取代'], link: ['Link', '关联'],
  freeze: ['Set aside as long unused', '标为久未提起'], release: ['Let go of the detail', '舍去细节'], label: ['Label', '加标签'], core: ['Keep in mind', '常记在心'],
  close: ['Mark as settled', '标为已了结'], hide: ['Ask before forgetting', '等你确认后忘掉'], forget: ['Ask before forgetting', '等你确认后忘掉'],
};

/** The name by which later steps call what a step writes. @param {Step} step */
const nameOf = (step) => step.as || (step.op === 'add' ? step.id : undefined);

/** The memories that a step acts on. @param {Step} step */
const targets = (step) => [...(step.id && step.op !== 'add' ? [step.id] : []), ...(step.with ?? [])];

/** @param {Step} step @param {Step} other */
const restsOn = (step, other) => [...targets(step), ...(step.derived_from ?? [])].some((name) => name === nameOf(other));

/** @param {Step} step */
function relation({ op, pending, summary }) {
  if (op !== 'supersede') return summary ? t('Until now', '原来记的') : '';
  return pending ? t('Conflicts with', '与此冲突') : t('Replaces', '将取代');
}

/** @param {{pool: string, draft: Draft, index: number}} props */
function StepLine({ pool, draft, index }) {
  const { ops } = draft.plan;
  const step = ops[index];
  const [text, setText] = /** @type {typeof useDraft<string>} */ (useDraft)(`step ${pool} ${JSON.stringify([step.op, step.summary, step.evidence])}`);
  /** @param {string} action @param {string} [summary] */
  const act = (action, summary) => api.changeStep(pool, { version: draft.version, index, action, summary });
  const drop = async () => {
    const going = [step];
    for (const later of ops.slice(index + 1)) if (going.some((earlier) => restsOn(later, earlier))) going.push(later);
    const more = count(going.length - 1, 'later step', 'later steps', '个后续步骤');
    const body = html`<p>${t(`With it will go ${more}, which cannot do without it.`, `另有 ${more}依赖它，会一并去掉。`)}</p>`;
    if (going.length === 1 || await confirm({ title: t('Drop this step?', '去掉这一步？'), body, yes: t('Drop', '去掉') })) await act('drop');
  };
  const apply = async () => {
    const { entry } = await act('apply');
    if (entry) done(t('Step applied', '已应用这一步'), entry);
  };
  const reword = async () => {
    await act('reword', text);
    setText(undefined);
  };
  const waits = ops.slice(0, index).some((earlier) => restsOn(step, earlier));
  const traits = [
    step.kind && named(kinds, step.kind), step.pending && named(statuses, 'pending'), step.core && named(flags, 'core'), step.off && t('In reverse', '取消'),
    ...(step.labels ?? []).map((label) => named(labels, label)), ...[step.occurred, step.planned].map((span) => span && days(span)),
  ];
  return html`
    <li class=${step.op === 'add' && !step.pending ? 'good' : 'warn'}>
      <div class="stack tight fill">
        <div class="row tags"><strong class="small">${named(verbs, step.op)}</strong>${traits.map((trait) => trait && html`<${Tag}>${trait}<//>`)}</div>
        ${text === undefined ? step.summary && html`<p>${step.summary}</p>` : html`
          <${Rewording} label=${t('What should be remembered?', '要记住什么？')} submit=${t('Save the step', '保存这一步')} value=${text} onChange=${setText} onSave=${reword} />`}
        ${step.detail && html`<p class="small">${step.detail}</p>`}
        ${step.evidence?.map(({ quote }) => quote && html`<blockquote class="quote"><p>${quote}</p></blockquote>`)}
        ${targets(step).map((id) => {
          const known = draft.known.find((memory) => memory.id === id);
          return html`
            <div class="target"><small class="muted">${relation(step)}</small>
              ${known ? html`<${Opener} id=${id}>${known.summary}<//>` : html`<p>${ops.find((other) => nameOf(other) === id)?.summary}</p>`}
            </div>`;
        })}
        ${text === undefined && html`
          <div class="row">
            <${Button} kind="small" icon="Check" disabled=${waits} onClick=${apply}>${t('Apply this step', '应用这一步')}<//>
            ${step.summary && html`<${Button} kind="small" icon="Pencil" onClick=${() => setText(step.summary)}>${t('Edit', '修改')}<//>`}
            <${Button} kind="small" icon="X" onClick=${drop}>${t('Drop', '去掉')}<//>
            ${waits && html`<small class="muted">${t('It rests on an earlier step.', '要先应用它依赖的那一步。')}</small>`}
          </div>`}
      </div>
    </li>`;
}

/** @param {{pool: string, draft: Draft}} props */
export function Steps({ pool, draft }) {
  const [listed, setListed] = useState(PAGE);
  const { ops } = draft.plan;
  const more = ops.length > listed ? async () => setListed(listed + PAGE) : undefined;
  return show({ data: ops.slice(0, listed), more }, (list) => html`
    <ul class="diff steps">${list.map((_, index) => html`<${StepLine} pool=${pool} draft=${draft} index=${index} />`)}</ul>`,
  html`<p class="muted">${t('There is nothing to remember here. Apply the plan to mark these messages as read.', '这些对话里没有需要记住的内容。应用后，它们会被标为已整理。')}</p>`);
}
