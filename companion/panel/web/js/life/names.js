// The server's words about mood and care, in both languages.

/** @typedef {import('../lib/i18n.js').Names} Names */

/** @type {Names} */
export const feelings = {
  valence: ['Cheer', '愉悦'], arousal: ['Energy', '活力'], dominance: ['Confidence', '自信'], fatigue: ['Tiredness', '疲惫'],
  affection: ['Affection', '好感'], playfulness: ['Playfulness', '玩心'], sadness: ['Sadness', '难过'], dependence: ['Reliance', '依赖'], longing: ['Missing you', '想念'],
};

/** @type {Names} */
export const causes = {
  hostility: ['Harsh words', '听到了重话'], distress: ['You were having a hard time', '你心里不好受'], apology: ['An apology', '你道了歉'],
  'good news': ['Good news', '听到好消息'], warmth: ['Kind words', '暖心的话'], play: ['A laugh together', '一起说笑'],
};

/** @type {Names} */
export const subjects = {
  reminder: ['A reminder', '你定的提醒'], day: ['A day that comes round', '每年的日子'],
  thread: ['Something open in your life', '你惦记的事'], agenda: ['Its own promise', '它答应过的事'], diary: ['From its diary', '日记里的事'],
  someone: ['Someone you mentioned', '你提过的人'], silence: ['A long silence', '好久没聊'],
};

/** @type {Names} */
export const deliveries = { sent: ['Sent', '已发出'], confirmed: ['Delivered', '已送达'], failed: ['Not delivered', '未送达'], unknown: ['Delivery unknown', '不确定是否送达'] };

/** @type {Names} */
export const waits = {
  off: ['It never writes first.', '它不会主动找你。'],
  stopped: ['You asked it to stop writing first.', '你让它别再主动发消息了。'],
  no_model: ['It has no model to write with.', '还没有可用的模型。'],
  no_channel: ['It has no way to reach you just now.', '现在没有能联系到你的渠道。'],
  quiet_hours: ['These are the quiet hours.', '现在是免打扰时段。'],
  daily_cap: ['It has written enough for today.', '今天已经发得够多了。'],
  talking: ['You have only just talked.', '你们刚刚聊过。'],
  backing_off: ['It is giving you some room.', '它在给你留些空间。'],
  unanswered: ['It waits for you to answer.', '它在等你回复。'],
  retrying: ['The last try failed, and it will try again.', '上次没成功，稍后会再试。'],
  paused: ['It is pausing for a few days after a hard talk.', '刚有过一次沉重的谈话，它会暂停几天。'],
  nothing_to_say: ['It has nothing to say just now.', '现在没什么要说的。'],
  '': ['It is about to write.', '它正准备给你写点什么。'],
};
