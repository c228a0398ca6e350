// Fills the store through the API, as another client would.

export function seeder(call) {
  let count = 0;
  const seed = {
    /** Stores messages, a day apart, and returns each as evidence. */
    async say(texts, fields = {}) {
      const messages = texts.map((text) => ({ id: `m${++count}`, session: 'talk', time: new Date(Date.UTC(2025, 2, count, 12)), text, ...fields }));
      await call('POST', '/v1/ingest', { messages });
      return messages.map(({ id, text }) => [{ message: id, quote: text }]);
    },
    /** Stores memories, each with a message that says its summary, and returns their ids. */
    async remember(...ops) {
      const evidence = await seed.say(ops.map(({ summary }) => summary));
      const { changes } = await call('POST', '/api/plans/apply', { ops: ops.map((op, i) => ({ op: 'add', evidence: evidence[i], ...op })) });
      return changes.filter(({ before }) => !before).map(({ after }) => after.id);
    },
    active: async () => (await call('GET', '/api/memories?status=active&limit=200')).items.map(({ summary }) => summary),
  };
  return seed;
}
