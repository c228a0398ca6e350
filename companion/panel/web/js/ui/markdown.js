// Markdown becomes elements straight from its tokens. No HTML is ever parsed, and no picture is fetched.
import { Lexer } from '../../vendor/marked.js';
import { h, html, useMemo } from '../lib/view.js';

/** @typedef {import('../lib/view.js').View} View */

/** Longer texts are shown as typed, because some take the lexer quadratic time. */
const MAX_LENGTH = 20_000;

/** @param {string} href @param {View} text */
const anchor = (href, text) => (/^(https?:\/\/|mailto:)/i.test(href) ? html`<a href=${href} title=${href} target="_blank" rel="noopener noreferrer">${text}</a>` : text);

/** @param {import('marked').Token[]} tokens @returns {View} */
const all = (tokens) => tokens.map((token) => one(/** @type {import('marked').MarkedToken} */ (token)));

/** @param {import('marked').MarkedToken} token @returns {View} */
function one(token) {
  switch (token.type) {
    case 'space': case 'def': return null;
    case 'br': case 'hr': return h(token.type, null);
    case 'strong': case 'em': case 'del': case 'blockquote': return h(token.type, null, all(token.tokens));
    case 'paragraph': return h('p', null, all(token.tokens));
    case 'heading': return html`<p class="heading">${all(token.tokens)}</p>`;
    case 'text': return token.tokens ? all(token.tokens) : token.text;
    case 'escape': return token.text;
    case 'codespan': return h('code', null, token.text);
    case 'code': return html`<pre tabindex="0"><code>${token.text}</code></pre>`;
    case 'checkbox': return token.checked ? '☑ ' : '☐ ';
    case 'link': return anchor(token.href, all(token.tokens));
    case 'image': return anchor(token.href, token.text || token.href);
    case 'list': return html`
      <${token.ordered ? 'ol' : 'ul'} start=${token.start || undefined}>${token.items.map((item) => h('li', null, all(item.tokens)))}<//>`;
    case 'table': return html`
      <div class="scroll" tabindex="0"><table>
        <thead><tr>${token.header.map((cell) => h('th', null, all(cell.tokens)))}</tr></thead>
        <tbody>${token.rows.map((row) => h('tr', null, row.map((cell) => h('td', null, all(cell.tokens)))))}</tbody>
      </table></div>`;
    default: return html`<span class="verbatim">${token.raw}</span>`;
  }
}

const BOLD = /^\*\*(?=[^\s*])((?:`[^`]*`|\\.|[^*`\\]|\*(?!\*))+?)(?<=\S)\*\*(?!\*)/;

/**
 * Markdown's rules assume spaces between words. Here a lone ~ is a range, a * inside a word or a sum is itself,
 * and bold may begin or end with punctuation.
 * @type {import('marked').TokenizerExtensionFunction}
 */
function asWritten(source, earlier) {
  if (!/^[~*]/.test(source)) return undefined;
  const before = earlier.at(-1)?.type === 'text' ? earlier.at(-1)?.raw.slice(-1) ?? '' : '';
  const literal = /^~(?!~)/.exec(source) ??
    (/[\p{L}\p{N})%]/u.test(before) ? /^\*(?=[\p{L}\p{N}(])/u.exec(source) : null) ??
    (/[a-z\d)]/i.test(before) ? /^\*\*(?=[\d(])/.exec(source) : null);
  if (literal) return { type: 'text', raw: literal[0], text: literal[0] };
  const bold = BOLD.exec(source);
  return bold ? { type: 'strong', raw: bold[0], text: bold[1], tokens: this.lexer.inlineTokens(bold[1]) } : undefined;
}

/** @param {string} text */
export function parse(text) {
  try {
    if (text.length <= MAX_LENGTH) return all(new Lexer({ gfm: true, breaks: true, extensions: { inline: [asWritten], renderers: {}, childTokens: {} } }).lex(text));
  } catch {
    // Nested too deeply to parse: it is still readable as typed.
  }
  return html`<p class="verbatim">${text}</p>`;
}

/** @param {{text: string}} props */
export const Markdown = ({ text }) => html`<div class="markdown">${useMemo(() => parse(text), [text])}</div>`;
