// The server's refusals in the reader's language, each with what can be done about it in the panel.
import { locale, t } from './i18n.js';

/** @typedef {Record<string, any>} Params */

/** What a malformed value must be. @type {import('./i18n.js').Names} */
const kinds = {
  whole: ['Enter a whole number.', '请填写整数。'],
  number: ['Enter a number.', '请填写数字。'],
  url: ['Enter a whole address, such as https://api.deepseek.com/v1.', '请填写完整的地址，例如 https://api.deepseek.com/v1。'],
  address: ['Enter a host and a port, such as 127.0.0.1:8790.', '请填写“主机:端口”，例如 127.0.0.1:8790。'],
  zone: ['Enter a time zone, such as Asia/Shanghai.', '请填写时区，例如 Asia/Shanghai。'],
  clock: ['Enter a time of day, such as 22:30.', '请填写时刻，例如 22:30。'],
  duration: ['Enter a length of time, 0 or more.', '请填写时长，不能小于 0。'],
  tokens: ['Enter auto, or a number of tokens.', '请填写 auto 或 token 数。'],
  json: ['This is not the JSON that this setting takes.', '这不是此设置要求的 JSON 格式。'],
  key: ['A key has no spaces and no Chinese characters. Copy it again.', '密钥里不会有空格或汉字，请重新复制。'],
  unmasked: ['The xxxxx stands for a secret of the old host. Enter the whole address.', 'xxxxx 代表原主机的保密内容，请填写完整的地址。'],
  line: ['Enter one line of plain text.', '请填写一行普通文字。'],
};

/** Words the end of a range, which may be a length of time such as 30d. @param {string | number} value */
function bound(value) {
  const unit = { s: 'second', m: 'minute', h: 'hour', d: 'day' }[String(value).slice(-1)];
  return parseFloat(String(value)).toLocaleString(locale(), unit ? { style: 'unit', unit, unitDisplay: 'long' } : {});
}

/** By a problem's code, or else by the refusal's. @type {Record<string, [en: string, zh: string] | ((params: Params) => [string, string])>} */
const wordings = {
  required: ['Fill this in.', '这一项不能为空。'],
  malformed: ({ want }) => kinds[want] ?? ['This value cannot be used here.', '这里不能用这个值。'],
  range: ({ min, max }) => [`Enter a value from ${bound(min)} to ${bound(max)}.`, `请填写 ${bound(min)} 到 ${bound(max)} 之间的值。`],
  too_long: ({ max }) => [`This is too long: the limit is ${max}.`, `太长了，上限是 ${max}。`],
  stale: ['This was changed elsewhere in the meantime, so nothing was done. Look at it again.', '这项内容刚在别处被改过，所以没有执行。请再看一遍。'],
  locked: ({ by }) => (by ? [`This is set by ${by}, so it cannot be changed here.`, `此项由 ${by} 指定，无法在这里修改。`] : ['This cannot be changed here.', '此项无法在这里修改。']),
  cannot_bind: ['That port is taken, or the host is not this computer. Choose another.', '这个端口已被占用，或主机不是这台电脑。请换一个。'],
  overlaps: ['With this prefix a user could pass for you. Choose another.', '用这个前缀，别的用户可能冒充你。请换一个。'],

  empty_file: ['The file is empty.', '文件是空的。'],
  bad_line: ({ line }) => (line
    ? [`Line ${line} cannot be read, so nothing was imported. Turn on “Skip bad lines” to import the rest.`, `第 ${line} 行无法读取，所以没有导入任何内容。打开“跳过有问题的行”可以导入其余部分。`]
    : ['The file cannot be read, so nothing was imported.', '文件无法读取，没有导入任何内容。']),
  bad_encoding: ['The file is not in this encoding. Choose the right one, and import it again.', '文件不是这种编码。请选对编码后重新导入。'],
  no_history: ['The file holds no chat history. If it is HTML or CSV, export it again as JSON.', '文件里没有聊天记录。如果是 HTML 或 CSV，请重新导出为 JSON。'],
  who_are_you: ({ people }) => [`Enter which of these is you, and import it again: ${people}`, `请填写其中哪一位是你，再重新导入：${people}`],
  no_backup: ['That file is not a backup, or it is damaged. Nothing was changed.', '这个文件不是备份，或者已损坏。没有改动任何内容。'],
  newer: ['A newer version of the companion wrote this. Upgrade first.', '这是更新版本的伙伴写的，请先升级。'],

  model_key: ['The provider does not accept the API key. Enter it again.', '服务商不接受这个 API 密钥，请重新填写。'],
  model_balance: ['The account with the provider has no balance. Top it up.', '服务商账户余额不足，请先充值。'],
  model_busy: ['The provider is busy or failing, or the quota is used up. Try again later.', '服务商繁忙、故障或额度已用完，请稍后再试。'],
  model_refuses: ['The provider refuses the request. Check the model’s name.', '服务商拒绝了请求，请检查模型名称。'],
  model_content: ['The provider refuses this request, for its length or its words.', '服务商因为长度或内容拒绝了这条请求。'],
  model_context: ['This is more than the model can take. Shorten it, or correct the model’s context in Settings.', '内容超出了模型的上下文长度。请缩短，或在“设置”里改正上下文长度。'],
  model_weak: ['The model answered, but not as it was asked. Try again, or choose a stronger one.', '模型有回应，但不符合要求。请重试，或换一个更强的模型。'],
  model_unknown: ['The provider has no such model at this address. Check both; most addresses end in /v1.', '这个地址下没有这个模型。请检查名称和地址，地址通常以 /v1 结尾。'],
  model_unreachable: ['No model answers at its address. Check the address, and that the provider is running.', '模型的地址没有回应。请检查地址，并确认模型服务已启动。'],
  model_incomplete: ['Its address, its name or its key is missing. Fill them in.', '缺少地址、名称或密钥，请填写完整。'],
  model_forgetful: ['It made no memory of a plain fact. A stronger helper model may do better.', '它没能从一句明确的事实里整理出记忆，可以换一个更强的辅助模型。'],
  model_ollama: ['Through this address Ollama cuts long prompts. Choose Ollama as the provider.', '通过这个地址，Ollama 会截断较长的提示词。请把服务商选为 Ollama。'],
  model_loop: ['That is the companion’s own address. Enter the provider’s.', '这是伙伴自己的地址，请填写模型服务商的地址。'],

  unreachable: ['The companion does not answer. Is it still running?', '连接不上伙伴服务，它还在运行吗？'],
  broken: ['The connection broke before the end.', '连接中途断开了。'],
  maintenance: ['The store is being restored or rebuilt. This takes a moment.', '记忆库正在恢复或重建，请稍候。'],
  cancelled: ['The companion is stopping.', '伙伴服务正在停止。'],
  invalid_api_key: ['You are signed out.', '你已退出登录。'],
  no_model: ['There is no model yet. Choose one under System, Models.', '还没有可用的模型，请在“系统 › 模型”里选择。'],
  no_memory: ['Memory is out of reach. System says why.', '记忆库暂时不可用，原因见“系统”页。'],
  damaged: ['The stored data is damaged. Rebuild, or restore a backup, under System, Data.', '数据已损坏。请在“系统 › 数据”里重建索引或恢复备份。'],
  not_found: ['That is no longer there.', '这项内容已经不在了。'],
  model_not_found: ['That persona is no longer there.', '这个角色已经不在了。'],
  exists: ['That name is taken.', '这个名字已被占用。'],
  conflict: ['This was changed elsewhere in the meantime, so nothing was done.', '这项内容刚在别处被改过，所以没有执行。'],
  in_use: ['Other work is using this. Try again when it has finished.', '别的任务正在使用它，请等它结束后再试。'],
  deferred: ['Review is waiting, for its budget or for the model. It goes on by itself.', '整理正在等待额度或模型恢复，之后会自动继续。'],
  body_too_large: ['That is too large.', '内容太大了。'],
  timeout: ['That took too long. Try again.', '等得太久了，请重试。'],
  upstream_timeout: ['The model took too long. Try again.', '模型太久没有回应，请重试。'],
  upstream_cut: ['The model’s answer broke off. Try again.', '模型的回答中断了，请重试。'],
  upstream_blank: ['The model’s answer was empty. Try again.', '模型的回答是空的，请重试。'],
  upstream_unreadable: ['The answer was not a model’s. Check the address and the protocol.', '收到的不是模型的回答，请检查地址和协议。'],
};

/** The codes with which every call fails alike. */
export const OUTAGES = ['unreachable', 'maintenance'];

/** Words a code, if it is known. @param {string} [code] @param {Params} [params] */
export function worded(code = '', params = {}) {
  const wording = Object.hasOwn(wordings, code) ? wordings[code] : undefined;
  return wording && t(...(typeof wording === 'function' ? wording(params) : wording));
}

/** Why a call failed. Its message is for the reader, and field names the form's field that is at fault. */
export class Refusal extends Error {
  /** @param {{code?: string, message?: string, problem?: {code: string, field?: string, params?: Params}}} error as the server sent it */
  constructor({ code, message, problem }) {
    super(worded(problem?.code, problem?.params) ?? worded(code) ?? t(`That did not work (${message}).`, `没有成功（${message}）。`));
    this.code = code;
    this.field = problem?.field;
  }
}
