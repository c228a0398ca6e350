// The bond as a point on a disc, warmth across and who leads up, with the path that led there.
import { moment, percent } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { html } from '../lib/view.js';

const RADIUS = 92;
const TRAIL = 40;

/** Most days move a bond only a little, so the middle is drawn larger. @param {number} value */
const spread = (value) => Math.sign(value) * Math.sqrt(Math.abs(value));

/** Maps the square of the two values onto the disc. @param {Feeling} feeling */
function place({ bond, mood }) {
  const [x, y] = [spread(bond.affection), spread(mood.dominance)];
  return [RADIUS * x * Math.sqrt(1 - y * y / 2), -RADIUS * y * Math.sqrt(1 - x * x / 2)];
}

/** @param {{now: Feeling, changes: MoodChange[]}} props */
export function Disc({ now, changes }) {
  const past = changes.slice(0, TRAIL).reverse();
  const [x, y] = place(now);
  const [warmth, lead] = [percent(now.bond.affection), percent(now.mood.dominance)];
  return html`
    <svg class="space disc" viewBox="-185 -115 370 230" role="img" aria-label=${t(`Warmth ${warmth}, its lead ${lead}`, `亲近 ${warmth}，它的主导 ${lead}`)}>
      <circle class="face" r=${RADIUS} /><circle class="face" r=${RADIUS / 2} />
      <polyline points="${-RADIUS},0 ${RADIUS},0" /><polyline points="0,${-RADIUS} 0,${RADIUS}" />
      <text x=${RADIUS + 28} y="4">${t('warm', '亲近')}</text><text x=${-RADIUS - 28} y="4">${t('distant', '疏远')}</text>
      <text y=${-RADIUS - 8}>${t('it leads', '它来主导')}</text><text y=${RADIUS + 17}>${t('you lead', '你来主导')}</text>
      <polyline class="path" points=${[...past.map(({ after }) => place(after)), [x, y]].join(' ')} />
      ${past.map(({ time, after }, i) => html`
        <circle transform="translate(${place(after).join(' ')})" r="2.5" opacity=${0.25 + 0.5 * i / past.length}><title>${moment(time)}</title></circle>`)}
      <circle cx=${x} cy=${y} r="11" opacity="0.2" /><circle cx=${x} cy=${y} r="5.5" />
    </svg>`;
}
