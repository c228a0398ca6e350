// The settings and the server's parts, in both languages. A setting that is not listed shows under its key.

/** @typedef {import('../lib/i18n.js').Names} Names */

/** @type {Names} */
export const parts = {
  model: ['Chat model', '聊天模型'], aux: ['Helper model', '辅助模型'], vision: ['Vision model', '看图模型'], embed: ['Embedding model', '向量模型'], rerank: ['Reranker', '重排模型'],
  memory: ['Memory', '记忆库'], store: ['Storage', '存储'], recall: ['Recall', '回想'], review: ['Review', '整理'], settings: ['Settings', '设置'], save: ['Saving', '保存'],
  token: ['Your token', '主人令牌'], pictures: ['Pictures', '图片'], care: ['Writing first', '主动联系'], diary: ['Diary', '日记'], dsh: ['DeepSeek Harness', 'DeepSeek Harness'], hub: ['Shared memory', '共享记忆'],
};

/** @type {Names} */
export const purposes = {
  aux: ['A cheaper model for review and planning. A name alone uses the chat model’s address.', '用更便宜的模型来整理和规划。只填名称则沿用聊天模型的地址。'],
  vision: ['Describes pictures, so that they are kept and can be found.', '描述图片内容，图片才会被保存、被搜到。'],
  embed: ['Finds memories by meaning, as well as by words.', '除了按字面，还能按意思查找记忆。'],
  rerank: ['Puts what was found in a better order.', '给找到的内容重新排序。'],
};

/** @type {[title: [string, string], names: Names][]} */
export const groups = [
  [['Companion', '伙伴'], {
    standing: ['Room for what it knows of you', '常驻记忆的大小'], sensitive: ['Sensitive memories stay in view', '敏感记忆常驻'],
    mood: ['Has a mood', '有心情'], continuity: ['Picks up where you left off', '接着上次的话聊'], diary: ['Keeps a diary', '写日记'],
    pictures: ['Keeps pictures', '保存图片'], tools: ['May search its memory', '可以主动查找记忆'],
  }],
  [['Memory', '记忆'], {
    'review.confirm': ['Ask me about', '哪些要问我'], 'review.batch': ['Messages in a review', '每次整理的消息数'], 'review.daily_tokens': ['Tokens a day for review', '每天整理的 token 上限'],
    'review.quiet': ['Silence before a review', '安静多久后整理'], 'review.max_wait': ['Longest wait for silence', '最多等待多久'], 'review.idle': ['Silence before a small review', '消息不足时等待多久'],
    'review.workers': ['Reviews at once', '同时整理的数量'], 'review.freeze_after': ['Shelve unused memories after', '记忆多久不用后搁置'], retention: ['Keep messages for', '消息保留多久'],
    trace: ['Accounts of turns', '轮次记录'],
  }],
  [['Server', '服务'], {
    language: ['Language of the server', '服务端语言'], zone: ['Time zone of the server', '服务端时区'], context: ['The model’s context, in tokens', '模型上下文长度（token）'],
    listen: ['Listens on', '监听地址'], hosts: ['Other host names', '其他主机名'], origins: ['Web pages that may call it', '允许调用的网页来源'], store: ['PostgreSQL address', 'PostgreSQL 地址'],
    'dsh.memory': ['DSH sessions share memory by', 'DSH 记忆共用范围'], 'dsh.exclude': ['DSH presets left alone', '不介入的 DSH 预设'],
  }],
];

/** @type {typeof groups} */
export const careGroups = [
  [['If someone is in trouble', '有人处境危险时'], {
    'safety.region': ['Helpline of', '求助热线所在地区'], 'safety.helplines': ['Your own helplines', '自定义热线'], 'safety.webhook': ['Address to alert', '告警通知地址'],
    'safety.instruction': ['Your own instruction for a crisis', '自定义危机应对指示'],
  }],
  [['Healthy use', '健康使用'], {
    'safety.notice_every': ['Say that it is an AI every', '每隔多久提示它是 AI'], 'safety.break_every': ['Suggest a break every', '每聊多久提醒休息'],
    'safety.minors': ['Users who are minors', '未成年用户'], 'safety.minor': ['Every user is a minor', '所有用户都是未成年人'],
  }],
];

/** @type {Names} */
export const hints = {
  'review.batch': ['0: only when you ask', '0 表示只在你要求时整理'], 'review.daily_tokens': ['0: no limit', '0 表示不限'],
  'review.quiet': ['0: at once', '0 表示立即'], 'review.max_wait': ['0: no limit', '0 表示不限'],
  'review.idle': ['0: never', '0 表示从不'], 'review.freeze_after': ['0: never', '0 表示从不'],
  retention: ['Older ones are erased for good. 0: for ever', '更早的消息会被永久抹去；0 表示永远保留'],
  'safety.notice_every': ['And whenever you begin to chat. 0: never', '每次开始聊天时也会提示；0 表示从不'], 'safety.break_every': ['0: never', '0 表示从不'],
  'safety.helplines': ['In place of the region’s', '填写后取代所在地区的热线'], 'safety.instruction': ['In place of the built-in one', '填写后取代内置的指示'],
  'safety.webhook': ['It gets no message text', '不会收到消息内容'], 'safety.minor': ['No romantic or sexual role is played', '不扮演恋爱或性相关的角色'],
  'safety.minors': ['Scopes or speakers’ ids, with commas between', '用户范围或发言人 ID，用逗号分隔'],
  standing: ['auto, or a number of tokens. 0: only your profile', 'auto 或 token 数；0 表示只放你的画像'],
  context: ['0: not known', '0 表示未知'], zone: ['Such as Asia/Shanghai', '如 Asia/Shanghai'],
};

/** @type {Names} */
export const values = {
  all: ['Every new fact', '每条新事实'], conflicts: ['Conflicts', '有冲突的'], none: ['Nothing', '都不用问'], on: ['On', '开'], off: ['Off', '关'], 'no-text': ['Without words', '不含文字'],
  owner: ['When you chat', '你自己聊天时'], always: ['For agents too', '智能体也可见'], never: ['Never', '从不'],
  auto: ['By my time zone', '按我的时区'], cn: ['Mainland China', '中国大陆'], tw: ['Taiwan', '台湾'], hk: ['Hong Kong', '香港'], us: ['United States', '美国'],
  gb: ['United Kingdom', '英国'], other: ['Elsewhere', '其他地区'],
  en: ['English', 'English'], zh: ['中文', '中文'], workspace: ['Workspace', '按工作区'], session: ['Session', '按会话'], global: ['All together', '全部共用'], '': ['Default', '默认'],
};
