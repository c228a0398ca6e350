import assert from 'node:assert/strict';
import { test } from 'node:test';

let pages = 0;

/** Loads the module anew, as a page in the tab that has this storage. */
async function openPage(storage) {
  const window = new EventTarget();
  globalThis.addEventListener = window.addEventListener.bind(window);
  Object.defineProperty(globalThis, 'sessionStorage', { value: storage, configurable: true });
  const fire = (type) => window.dispatchEvent(new Event(type, { cancelable: true }));
  return { ...await import(`../web/js/lib/draft.js?${pages++}`), fire };
}

const newStorage = (room = Infinity) => Object.create({
  setItem(key, text) {
    if (text.length > room) throw new Error('full');
    this[key] = text;
  },
  removeItem(key) { delete this[key]; },
});

test('each name has its own draft, and leaving asks only while there is one', async () => {
  const { draft, draftsOf, fire } = await openPage(newStorage());
  draft('chat a').set({ text: '一' });
  assert.equal(draft('chat b').value, undefined);
  assert.deepEqual(draftsOf('chat '), [['a', { text: '一' }]]);
  assert.equal(fire('beforeunload'), false);
  draft('chat a').set(undefined);
  assert.equal(fire('beforeunload'), true);
});

test('a message outlasts a reload, and a form with a key is never written down', async () => {
  const storage = newStorage();
  const before = await openPage(storage);
  before.draft('chat a').set({ text: '还没发' });
  before.draft('model model').set({ key: 'sk-secret' });
  assert.deepEqual(Object.keys(storage), []);
  before.fire('pagehide');
  assert.doesNotMatch(JSON.stringify(storage), /sk-secret/);
  const after = await openPage(storage);
  assert.deepEqual(after.draftsOf(''), [['chat a', { text: '还没发' }]]);
  assert.deepEqual(Object.keys(storage), []);
});

test('with no room for the pictures, the words are still kept', async () => {
  const storage = newStorage(100);
  const before = await openPage(storage);
  before.draft('chat a').set({ text: '看', images: ['x'.repeat(200)] });
  before.fire('pagehide');
  assert.deepEqual((await openPage(storage)).draft('chat a').value, { text: '看', images: [] });
});
