// Runs renderBubble of each given copy of dsh-pet's desktop renderer, without Electron,
// with both a reply and a work status to show, and prints which one it draws.
// @ts-check
import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';

for (const file of process.argv.slice(2)) {
  const source = readFileSync(file, 'utf8');
  const Sprite = runInNewContext(`${source}\n;${/^class (\w+)/m.exec(source)?.[1]}`, {
    BASE: '',
    S: { createMemeImage: () => null },
    window: { __dshPetDebug: {} },
    document: { createElement: () => ({}) },
  });
  const bubble = {
    textContent: '',
    classList: { toggle() {}, add() {} },
    appendChild: (/** @type {{ textContent: string }} */ line) => console.log(line.textContent),
  };
  Sprite.prototype.renderBubble.call({ bubble, workOn: true, workText: 'work', whisperOn: true, whisperView: [{ text: 'reply' }] });
}
