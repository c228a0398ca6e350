// What the companion knows of the user, as one account. Each line can be corrected where it stands.
import * as api from '../api.js';
import { named, t } from '../lib/i18n.js';
import { usePaged } from '../lib/load.js';
import { useQuery } from '../lib/router.js';
import { html } from '../lib/view.js';
import { pools } from '../server.js';
import { Button } from '../ui/button.js';
import { Select } from '../ui/fields.js';
import { Card, Empty, show, Tag } from '../ui/page.js';
import { Opener, when } from './card.js';
import { Correction, useCorrection } from './edit.js';
import { flags, labels } from './names.js';

/** @type {() => [part: string, title: string, lead?: string][]} */
const parts = () => [
  ['boundaries', t('What I will not bring up', '我不会提起的事'), t('You asked me not to.', '你叮嘱过我的。')],
  ['self', t('What I know about you', '我认识的你'), t('Correct any line with its pencil, or open it to see your own words.', '点铅笔可以更正，点开一行能看到你的原话。')],
  ['people', t('The people and pets in your life', '你身边的人和宠物')],
  ['plans', t('Plans and open matters', '计划和惦记的事')],
  ['chapters', t('Your story, in chapters', '你的故事，一章一章'), t('Each sums up older memories, which are still there.', '每一章概括了一段较早的记忆，那些记忆都还在。')],
  ['story', t('What has happened', '发生过的事')],
];

/** The one whom a line is about, if that is not the user. @param {Memory} memory */
const person = ({ edge, subject }) => (subject !== 'user' ? subject : edge && (edge.from === 'user' ? edge.to : edge.from)) ?? '';

/** @param {{memory: Memory}} props */
function Line({ memory }) {
  const [correction, setCorrection] = useCorrection(memory);
  if (correction !== undefined) return html`<li><${Correction} memory=${memory} /></li>`;
  return html`
    <li class="line">
      <div>
        <${Opener} id=${memory.id}>${memory.summary}<//>
        <div class="row tags">
          <small class="muted">${when(memory)}</small>
          ${/** @type {const} */ (['core', 'ended', 'died']).map((flag) => memory[flag] && html`<${Tag}>${named(flags, flag)}<//>`)}
          ${memory.labels?.map((label) => html`<${Tag} icon="Lock">${named(labels, label)}<//>`)}
        </div>
      </div>
      <${Button} kind="quiet" icon="Pencil" label=${t(`Correct: ${memory.summary}`, `更正：${memory.summary}`)} onClick=${() => setCorrection(memory.summary)} />
    </li>`;
}

/** @param {Memory[]} memories */
const lines = (memories) => html`<ul class="lines">${memories.map((memory) => html`<${Line} key=${memory.id} memory=${memory} />`)}</ul>`;

/** @param {Memory[]} memories */
const byPerson = (memories) => [...new Set(memories.map(person))].map((name) => html`
  <div class="person" key=${name}><h3>${name || t('Others', '其他')}</h3>${lines(memories.filter((memory) => person(memory) === name))}</div>`);

export function About() {
  const [{ pool }, change] = useQuery({ pool: '' });
  const lists = parts().map(([part]) => usePaged((after) => api.about({ part, pool, after, limit: part === 'story' ? 10 : 40 }), [pool]));
  const unready = lists.find(({ data }) => !data);
  return html`
    ${pools().length > 1 && html`
      <div class="fields"><${Select} label=${t('Scope', '范围')} options=${pools()} value=${pool} onChange=${(/** @type {string} */ name) => change({ pool: name })} /></div>`}
    ${unready ? show(unready, () => null) : lists.some(({ data }) => data?.length) ? html`
      <div class="about stack">${parts().map(([part, title, lead], i) => !!lists[i].data?.length && html`
        <${Card} key=${part} title=${title} lead=${lead}>${show(lists[i], part === 'people' ? byPerson : lines)}<//>`)}
      </div>` : html`
      <${Empty} icon="BookHeart" title=${t('I do not know you yet', '我还不了解你')}>${t('As we talk, I will set down here who you are, who matters to you, and what not to bring up.', '聊着聊着，我会在这里记下你是谁、谁对你重要，以及哪些事不该提。')}<//>`}`;
}
