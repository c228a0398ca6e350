import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse } from '../web/js/ui/markdown.js';

/** Writes elements as tags, leaving out paragraphs. */
function flat(node) {
  if (Array.isArray(node)) return node.map(flat).join('');
  if (!node?.type) return node ?? '';
  const inner = flat(node.props.children);
  return ['p', 'span'].includes(node.type) ? inner : `<${node.type}>${inner}</${node.type}>`;
}

test('ranges and sums stay as written', () => {
  for (const text of ['喝6~8杯水，睡7~9小时', '好呀~明天见~', '5*3*2', '长*宽*高', '(1+2)*(3+4)*5', '2**3**2', '3 * 4 * 5', '**没写完', '<b>x</b>']) {
    assert.equal(flat(parse(text)), text);
  }
});

test('emphasis works beside Chinese punctuation, and as before elsewhere', () => {
  for (const [text, want] of [
    ['**注意：**别熬夜', '<strong>注意：</strong>别熬夜'],
    ['他说**“好”**了，**真的。**嗯', '他说<strong>“好”</strong>了，<strong>真的。</strong>嗯'],
    ['每天**8杯**水', '每天<strong>8杯</strong>水'],
    ['**5*3*2** is 30', '<strong>5*3*2</strong> is 30'],
    ['**a *b* c**', '<strong>a <em>b</em> c</strong>'],
    ['***both***', '<em><strong>both</strong></em>'],
    ['*笑* 你好', '<em>笑</em> 你好'],
    ['~~删掉~~', '<del>删掉</del>'],
    ['`**a**` \\*\\*b**', '<code>**a**</code> **b**'],
  ]) assert.equal(flat(parse(text)), want);
});
