// The server's words about memories, in both languages.

/** @typedef {import('../lib/i18n.js').Names} Names */

/** @type {Names} */
export const kinds = {
  fact: ['Fact', '事实'], episode: ['Moment', '经历'], relation: ['Relation', '关系'], expression: ['Expression', '口头禅'],
  profile: ['Profile', '画像'], thread: ['Thread', '惦记的事'], diary: ['Diary', '日记'], chapter: ['Chapter', '篇章'],
  boundary: ['Boundary', '界限'],
};

/** @type {Record<string, string>} */
export const kindTones = { fact: 'accent', episode: 'blue', relation: 'plum', expression: 'plum', profile: 'good', thread: 'warn', diary: 'blue', boundary: 'warn' };

/** @type {Names} */
export const statuses = { active: ['Current', '有效'], pending: ['Waiting for you', '待确认'], superseded: ['Replaced', '已被取代'], rejected: ['Rejected', '已拒绝'] };

/** @satisfies {Names} */
export const flags = {
  core: ['Always in mind', '常记在心'], protected: ['Protected', '已保护'], frozen: ['Long unused', '久未提起'],
  closed: ['Settled', '已了结'], forgetting: ['To be forgotten', '待遗忘'], fiction: ['Story', '虚构'],
  untrue: ['Never true', '从不属实'], ended: ['Ended', '已结束'], died: ['Has died', '已去世'],
};

/** @type {Names} */
export const labels = { sensitive: ['Sensitive', '敏感'], work: ['Work', '工作'] };

/** @type {Names} */
export const marks = { ...statuses, ...flags, outdated: ['Outdated', '已过时'], unverified: ['Unverified', '未经证实'], disputed: ['In conflict', '有冲突'] };

/** @type {Names} */
export const signals = {
  words: ['Words', '字面'], neighbours: ['Context', '上下文'], speaker: ['Speaker', '说话人'], time: ['Time', '时间'],
  graph: ['Connections', '关联'], vectors: ['Meaning', '语义'], rerank: ['Reranker', '重排'],
};
