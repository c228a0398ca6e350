// How a persona feels, and why.
import * as api from '../api.js';
import { speaker } from '../chat/state.js';
import { moment, percent } from '../lib/format.js';
import { named, t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html, useState } from '../lib/view.js';
import { PersonaPicker, pick, usePersonas } from '../personas/picker.js';
import { Avatar } from '../ui/icon.js';
import { Card, Empty, show } from '../ui/page.js';
import { Chart } from './chart.js';
import { Disc } from './disc.js';
import { causes, feelings } from './names.js';
import { Space } from './space.js';

const STEP = 6;

/** @param {{num: number}} props */
const Cause = ({ num }) => show(useLoad(() => api.messages({ around: num }), [num]), ({ items }) =>
  items.filter((message) => message.num === num).map((message) => html`<blockquote class="quote"><p>${message.text}</p></blockquote>`));

/** @param {{changes: MoodChange[]}} props */
function Causes({ changes }) {
  const [listed, setListed] = useState(STEP);
  const more = changes.length > listed ? async () => setListed(listed + STEP) : undefined;
  return show({ data: changes.slice(0, listed), more }, (list) => html`
    <ol class="rail">${list.map(({ time, cause, message }) => html`
      <li key=${message} class=${['hostility', 'distress'].includes(cause) ? 'blue' : 'accent'}>
        <p><strong>${named(causes, cause)}</strong> <small class="muted">${moment(time)}</small></p><${Cause} num=${message} />
      </li>`)}
    </ol>`);
}

/** @param {MoodState} state */
function view({ off, mood, bond, changes: all }) {
  if (off) return html`<${Empty} icon="Heart" title=${t('This persona has no mood', '这个角色没有心情')}>${t('It is switched off on the card, or in the settings.', '心情已在角色卡或设置中关闭。')}<//>`;
  const changes = all ?? [];
  /** @param {string} title @param {keyof Feeling} part @param {string[]} keys */
  const chart = (title, part, keys) => html`<${Card} title=${title}><${Chart} label=${title} changes=${changes} part=${part} keys=${keys} /><//>`;
  return html`
    <div class="halves top">
      <${Card} title=${t('Right now', '此刻的心情')}><${Space} mood=${mood} changes=${changes} /><//>
      <${Card} title=${t('Between you', '你们之间')} lead=${t('Simulated feelings, which colour its replies.', '这些感受是模拟的，会影响回复的语气。')}>
        <${Disc} now=${{ mood, bond }} changes=${changes} />
        <dl class="meters">${['affection', 'playfulness', 'dependence', 'longing', 'sadness'].map((key) => html`
          <dt>${named(feelings, key)}</dt>
          <dd><span class="meter"><i class=${bond[key] < 0 || key === 'sadness' ? 'blue' : 'accent'} style=${{ width: percent(Math.abs(bond[key])) }} /></span><small>${percent(bond[key])}</small></dd>`)}
        </dl>
      <//>
    </div>
    ${changes.length ? html`
      ${chart(t('Mood over time', '心情的变化'), 'mood', ['valence', 'arousal', 'dominance'])}
      ${chart(t('The relationship over time', '关系的变化'), 'bond', ['affection', 'sadness', 'playfulness', 'dependence'])}
      <${Card} title=${t('What moved it', '是什么触动了它')}><${Causes} changes=${changes} /><//>`
      : html`<${Empty} icon="Heart" title=${t('Even so far', '一直很平静')}>${t('Good news, kind words and hard days will show here.', '好消息、暖心的话和难熬的日子，都会在这里留下痕迹。')}<//>`}`;
}

/** @param {{id: string}} props */
const Feelings = ({ id }) => show(useLoad(() => api.mood(id), [id]), view);

export function Mood() {
  const [id, setID] = useState(speaker.value);
  return show(usePersonas(), (all) => {
    const persona = pick(all, id);
    return html`<div class="row"><${Avatar} of=${persona} /><${PersonaPicker} all=${all} value=${persona.id} onChange=${setID} /></div><${Feelings} id=${persona.id} />`;
  });
}
