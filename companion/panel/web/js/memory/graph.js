// People, places and things, and the memories that connect them.
import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from '../../vendor/d3-force.js';
import * as api from '../api.js';
import { t } from '../lib/i18n.js';
import { useLoad, useSettled } from '../lib/load.js';
import { useQuery } from '../lib/router.js';
import { html, useLayoutEffect, useMemo, useRef, useState } from '../lib/view.js';
import { Button } from '../ui/button.js';
import { Card, Empty, show, Tag } from '../ui/page.js';
import { Search } from '../ui/search.js';
import { Opener } from './card.js';

const EDGES_LISTED = 20;

/** @param {GraphNode} node */
const nameOf = (node) => (node.id === 'user' ? t('You', '你') : node.name);
/** @param {string} text */
const brief = (text) => ([...text].length > 16 ? `${[...text].slice(0, 15).join('')}…` : text);

/**
 * Starts each node in a slice of its parent's wedge. From there the forces leave few lines crossed.
 * @param {(GraphNode & {x: number, y: number})[]} nodes @param {GraphEdge[]} edges
 */
function fanOut(nodes, edges) {
  const waiting = new Set(nodes.toSorted((a, b) => b.memories - a.memories));
  for (const root of waiting) {
    const turn = waiting.size; // any angle that differs between the separate parts
    const [x, y] = waiting.size === nodes.length ? [0, 0] : [400 * Math.cos(turn), 400 * Math.sin(turn)];
    const queue = [{ node: root, depth: 0, from: 0, width: 2 * Math.PI }];
    waiting.delete(root);
    for (const { node, depth, from, width } of queue) {
      Object.assign(node, { x: x + 125 * depth * Math.cos(from + width / 2), y: y + 125 * depth * Math.sin(from + width / 2) });
      const near = new Set(edges.flatMap((edge) => (edge.from === node.id ? [edge.to] : edge.to === node.id ? [edge.from] : [])));
      [...waiting].filter(({ id }) => near.has(id)).forEach((child, i, all) => {
        waiting.delete(child);
        queue.push({ node: child, depth: depth + 1, from: from + i * width / all.length, width: width / all.length });
      });
    }
  }
}

/** Places the nodes, the same way each time, and draws one line for each pair: a confirmed one if there is any. @param {Graph} graph */
function layout(graph) {
  const nodes = graph.nodes.map((node) => ({ ...node, r: 9 + Math.min(13, 3 * Math.sqrt(node.memories)), x: 0, y: 0 }));
  const byID = new Map(nodes.map((node) => [node.id, node]));
  const rank = (/** @type {GraphEdge} */ edge) => 2 * Number(edge.confirmed) + Number(!!edge.type);
  const pairs = new Map(graph.edges.toSorted((a, b) => rank(a) - rank(b)).map((edge) => [[edge.from, edge.to].sort().join('\n'), edge]));
  const lines = [...pairs.values()].flatMap((edge) => {
    const [source, target] = [byID.get(edge.from), byID.get(edge.to)];
    return source && target ? [{ ...edge, source, target }] : [];
  });
  fanOut(nodes, lines);
  forceSimulation(nodes).force('link', forceLink(lines).distance(135)).force('charge', forceManyBody().strength(-520))
    .force('collide', forceCollide(46)).force('x', forceX().strength(0.04)).force('y', forceY().strength(0.05)).stop().tick(300);
  const [xs, ys] = [nodes.map((node) => node.x), nodes.map((node) => node.y)];
  const [left, top] = [Math.min(...xs) - 70, Math.min(...ys) - 45];
  return { nodes, lines, box: [left, top, Math.max(...xs) + 70 - left, Math.max(...ys) + 60 - top] };
}

/** @param {{graph: Graph, focus: string, onFocus: (id: string) => void}} props */
function Drawing({ graph, focus, onFocus }) {
  const shape = JSON.stringify(graph);
  const { nodes, lines, box } = useMemo(() => layout(graph), [shape]);
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  const [zoom, setZoom] = useState(1);
  useLayoutEffect(() => { // it starts as large as fits, but never too small to read
    const fit = () => frame.current && setZoom(Math.max(0.75, Math.min(1.2, (frame.current.offsetWidth - 4) / box[2], (frame.current.offsetHeight - 4) / box[3])));
    fit();
    addEventListener('resize', fit);
    return () => removeEventListener('resize', fit);
  }, [shape]);
  useLayoutEffect(() => {
    const el = frame.current;
    el?.scrollTo((el.scrollWidth - el.clientWidth) / 2, (el.scrollHeight - el.clientHeight) / 2);
  }, [zoom, shape]);
  const drag = (/** @type {PointerEvent} */ e) => e.pointerType === 'mouse' && e.buttons === 1 && frame.current?.scrollBy(-e.movementX, -e.movementY);
  return html`
    <div class="card map">
      <div class="map-frame" ref=${frame} onPointerMove=${drag}>
        <svg viewBox=${box.join(' ')} width=${Math.floor(box[2] * zoom)} height=${Math.floor(box[3] * zoom)} role="group" aria-label=${t('Connections', '关系图')}>
          ${lines.map(({ source: a, target: b, confirmed }) => html`<line class=${confirmed ? '' : 'unsure'} x1=${a.x} y1=${a.y} x2=${b.x} y2=${b.y} />`)}
          ${lines.map(({ source: a, target: b, type }) => html`<text class="relation" x=${(a.x + b.x) / 2} y=${(a.y + b.y) / 2 + 4}>${brief(type)}</text>`)}
          ${nodes.map((node) => html`
            <g key=${node.id} class="node ${node.id === (focus || 'user') ? 'accent' : 'blue'}" transform="translate(${node.x} ${node.y})" role="button" tabindex="0" aria-label=${nameOf(node)}
              onClick=${() => onFocus(node.id)} onKeyDown=${(/** @type {KeyboardEvent} */ e) => ['Enter', ' '].includes(e.key) && onFocus(node.id)}>
              <circle r=${node.r} /><text y=${node.r + 16}>${brief(nameOf(node))}</text>
            </g>`)}
        </svg>
      </div>
      <div class="row small muted">
        <i class="stroke" />${t('Confirmed', '已确认')}<i class="stroke unsure" /><span class="fill">${t('Unconfirmed', '未确认')}</span>
        <${Button} kind="quiet" icon="ZoomOut" label=${t('Zoom out', '缩小')} onClick=${() => setZoom(Math.max(0.3, zoom / 1.25))} />
        <${Button} kind="quiet" icon="ZoomIn" label=${t('Zoom in', '放大')} onClick=${() => setZoom(Math.min(3, zoom * 1.25))} />
      </div>
    </div>`;
}

/** The edges as text, each with its source. @param {{graph: Graph, focus: string, onFocus: (id: string) => void}} props */
function Edges({ graph, focus, onFocus }) {
  const [listed, setListed] = useState(EDGES_LISTED);
  const names = new Map(graph.nodes.map((node) => [node.id, nameOf(node)]));
  const edges = graph.edges.filter((edge) => !focus || edge.from === focus || edge.to === focus);
  const more = edges.length > listed ? async () => setListed(listed + EDGES_LISTED) : undefined;
  return html`
    <${Card} title=${names.get(focus) ?? t('All connections', '全部关联')}
      lead=${graph.more ? t('Only part is drawn. Pick a name to see around it.', '图中只画出了一部分，点一个名字可查看它的周围。') : t('Pick a name to see around it.', '点一个名字，查看它的周围。')}
      actions=${focus && html`<${Button} kind="small" onClick=${() => onFocus('')}>${t('Show all', '显示全部')}<//>`}>
      <div class="edges stack">${show({ data: edges.slice(0, listed), more }, (list) => html`
        <ul class="lines">${list.map((edge) => html`
          <li class="stack tight">
            <${Opener} id=${edge.memory}>${names.get(edge.from)} ${edge.type ? '→' : '·'} ${names.get(edge.to)} ${edge.type && html`<${Tag} tone="plum">${edge.type}<//>`}<//>
            <blockquote class="quote"><p>${edge.quote || edge.summary}</p></blockquote>
            ${!edge.confirmed && html`<div><${Tag}>${edge.type ? t('Waiting for you', '待确认') : t('Only mentioned together', '只是一起提到过')}<//></div>`}
          </li>`)}
        </ul>`)}
      </div>
    <//>`;
}

/** Every name that holds a text, whether it is drawn or not. @param {{q: string, onFocus: (id: string) => void}} props */
const Matches = ({ q, onFocus }) => show(useLoad(() => api.graph({ q, limit: 20 }), [q]), ({ nodes }) => html`
  <div class="row matches">
    ${nodes.map((node) => html`<${Button} key=${node.id} kind="small" onClick=${() => onFocus(node.id)}>${nameOf(node)}<//>`)}
    ${!nodes.length && html`<p class="muted">${t('No name matches.', '没有这个名字。')}</p>`}
  </div>`);

export function Connections() {
  const [{ focus, q }, change] = useQuery({ focus: '', q: '' });
  const wanted = useSettled(q.trim());
  const onFocus = (/** @type {string} */ id) => change({ focus: id, q: '' });
  return show(useLoad(() => api.graph({ focus }), [focus]), (graph) => (graph.nodes.length > (graph.edges.length || focus ? 0 : 1) ? html`
    <div class="row"><${Search} label=${t('Find a name', '查找名字')} value=${q} onChange=${(/** @type {string} */ text) => change({ q: text })} /></div>
    ${q && wanted && html`<${Matches} q=${wanted} onFocus=${onFocus} />`}
    <div class="graph"><${Drawing} graph=${graph} focus=${focus} onFocus=${onFocus} /><${Edges} graph=${graph} focus=${focus} onFocus=${onFocus} /></div>`
    : html`<${Empty} icon="Waypoints" title=${t('No connections yet', '还没有关联')}>${t('The people, pets and places that you mention will appear here.', '你提到的人、宠物和地方会出现在这里。')}<//>`));
}
