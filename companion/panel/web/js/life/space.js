// The mood as a point among its three axes, with the points that came before.
import { percent } from '../lib/format.js';
import { named, t } from '../lib/i18n.js';
import { html, useState } from '../lib/view.js';
import { feelings } from './names.js';

const TRAIL = 12;

/** @param {{mood: Feeling['mood'], changes: MoodChange[]}} props */
export function Space({ mood, changes }) {
  const [degrees, setDegrees] = useState(28);
  const [sin, cos] = [Math.sin(degrees * Math.PI / 180), Math.cos(degrees * Math.PI / 180)];
  /** Cheer runs across, confidence into the picture, and energy up. @param {number} v @param {number} a @param {number} d */
  const at = (v, a, d) => [105 * (v * cos + d * sin), -88 * a + 42 * (v * sin - d * cos)];
  const place = (/** @type {Feeling['mood']} */ m) => at(m.valence, m.arousal, m.dominance);
  /** @type {[number[], string, string][]} */
  const axes = [
    [[1, 0, 0], t('cheerful', '愉快'), t('low', '低落')],
    [[0, 1, 0], t('lively', '兴奋'), t('calm', '平静')],
    [[0, 0, 1], t('assured', '笃定'), t('yielding', '顺从')],
  ];
  const [x, y] = place(mood);
  const foot = at(mood.valence, 0, mood.dominance);
  const figures = ['valence', 'arousal', 'dominance', 'fatigue'].map((key) => `${named(feelings, key)} ${percent(mood[key])}`).join(' · ');
  return html`
    <svg class="space" viewBox="-185 -115 370 230" role="img" aria-label=${figures}>
      <polygon points=${[at(1, 0, 1), at(1, 0, -1), at(-1, 0, -1), at(-1, 0, 1)].join(' ')} />
      ${axes.map(([[v, a, d], high, low]) => html`
        <polyline points=${[at(v, a, d), at(-v, -a, -d)].join(' ')} />
        ${[high, low].map((text, end) => {
          const far = (end ? -1 : 1) * (a ? 1.13 : 1.3);
          return html`<text transform="translate(${at(v * far, a * far, d * far).join(' ')})" y="4">${text}</text>`;
        })}`)}
      ${changes.slice(0, TRAIL).map(({ after }, i) => html`<circle transform="translate(${place(after.mood).join(' ')})" r="3" opacity=${0.5 - i / (2.5 * TRAIL)} />`)}
      <polyline class="stem" points=${[foot, [x, y]].join(' ')} />
      <circle cx=${x} cy=${y} r="14" opacity="0.2" /><circle cx=${x} cy=${y} r="7" />
    </svg>
    <input type="range" min="15" max="75" aria-label=${t('Turn the view', '旋转视角')} value=${degrees}
      onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ e) => setDegrees(e.currentTarget.valueAsNumber)} />
    <small class="muted">${figures}</small>`;
}
