// Feelings over time. Only measured points are drawn, and a long silence breaks the line.
import uPlot from '../../vendor/uplot.js';
import { useCell } from '../lib/cell.js';
import { clock, moment, percent, shortDay } from '../lib/format.js';
import { language, named, t } from '../lib/i18n.js';
import { dark } from '../lib/theme.js';
import { html, useEffect, useRef, useState } from '../lib/view.js';
import { causes, feelings } from './names.js';

/** Seconds between two points beyond which nothing is known of the time between. */
const GAP = 6 * 3600;

const tones = ['accent', 'blue', 'good', 'plum'];

/** @param {{changes: MoodChange[], part: keyof Feeling, keys: string[], label: string}} props */
export function Chart({ changes, part, keys, label }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const [pointed, setPointed] = useState(/** @type {MoodChange | undefined} */ (undefined));
  useEffect(() => {
    const el = box.current;
    if (!el) return;
    /** A canvas cannot read a CSS variable. @param {string} name */
    const colour = (name) => {
      el.style.color = `var(--${name})`;
      return getComputedStyle(el).color;
    };
    const seconds = (/** @type {MoodChange} */ change) => Date.parse(change.time) / 1000;
    /** @type {{at: number, change?: MoodChange}[]} */
    const points = changes.toReversed().flatMap((change, i, all) => [
      ...(i > 0 && seconds(change) - seconds(all[i - 1]) > GAP ? [{ at: seconds(change) - GAP / 2 }] : []),
      { at: seconds(change), change },
    ]);
    const [first, last] = [points[0].at, points[points.length - 1].at];
    const margin = Math.max(300, (last - first) / 40);
    const axis = { stroke: colour('muted'), grid: { stroke: colour('line'), width: 1 }, ticks: { show: false } };
    const size = () => ({ width: el.clientWidth, height: 220 });
    const plot = new uPlot({
      ...size(),
      legend: { show: false },
      cursor: { y: false, drag: { x: false } },
      scales: { x: { range: [first - margin, last + margin] }, y: { range: (_, min, max) => [Math.min(-0.1, min - 0.1), Math.max(0.5, max + 0.1)] } },
      axes: [
        { ...axis, size: 30, space: 80, values: (_, ticks, _axis, _space, step) => ticks.map((at) => (step >= 86_400 || new Date(at * 1000).getHours() + new Date(at * 1000).getMinutes() === 0 ? shortDay : clock)(at * 1000)) },
        { ...axis, size: 46, values: (_, ticks) => ticks.map(percent) },
      ],
      series: [{}, ...keys.map((_, i) => ({ stroke: colour(tones[i]), width: 2, points: { show: true, size: 6, fill: colour(tones[i]) } }))],
      hooks: { setCursor: [({ cursor }) => setPointed(points[cursor.idx ?? -1]?.change)] },
    }, [points.map(({ at }) => at), ...keys.map((key) => points.map(({ change }) => change?.after[part][key] ?? null))], el);
    const resizing = new ResizeObserver(() => plot.setSize(size()));
    resizing.observe(el);
    return () => {
      resizing.disconnect();
      plot.destroy();
    };
  }, [JSON.stringify(changes), useCell(dark), language.value]);
  return html`
    <div class="stack tight">
      <div class="chart" ref=${box} role="img" aria-label=${label} />
      <div class="row small">
        ${keys.map((key, i) => html`<span class="key ${tones[i]}">${named(feelings, key)} ${pointed && percent(pointed.after[part][key])}</span>`)}
      </div>
      <small class="muted">${pointed ? `${moment(pointed.time)} · ${named(causes, pointed.cause)}` : t('Point at a dot for its cause.', '指向圆点可查看原因。')}</small>
    </div>`;
}
