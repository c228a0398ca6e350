// A text with some of its words marked.
import { html } from '../lib/view.js';

/** How much of a long text is shown before its first mark and after its last. */
const MARGIN = 240;

/** @param {string} text @param {string[]} phrases in any letter case */
export function marked(text, phrases) {
  const patterns = phrases.filter(Boolean).sort((a, b) => b.length - a.length).map((phrase) => phrase.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pieces = patterns.length ? text.split(new RegExp(`(${patterns.join('|')})`, 'i')) : [text];
  return pieces.map((piece, i) => {
    if (i % 2) return html`<mark>${piece}</mark>`;
    if (piece.length <= MARGIN) return piece;
    const [head, tail] = [piece.slice(0, MARGIN), piece.slice(-MARGIN)];
    if (i === pieces.length - 1) return `${head}…`;
    return i === 0 ? `…${tail}` : piece;
  });
}

/** Marks a query whole where the text has it, and else its words. @param {string} text @param {string} query */
export const matched = (text, query) => marked(text, text.toLowerCase().includes(query.toLowerCase()) ? [query]
  : [...new Intl.Segmenter(undefined, { granularity: 'word' }).segment(query)].flatMap(({ segment, isWordLike }) => (isWordLike && /\w{3}|\W/.test(segment) ? [segment] : [])));
