// Every field of a card, as the editor shows it.
import { t } from '../lib/i18n.js';

/**
 * @typedef {object} Spec
 * @property {'line' | 'text' | 'words' | 'number' | 'flag' | 'choice' | 'list' | 'map' | 'heading' | 'fold'} type
 * @property {string} path from the enclosing object, with dots; empty for that value itself
 * @property {string} label
 * @property {string} [hint]
 * @property {[unknown, string][]} [options] of a choice; the first is what a missing value means
 * @property {Spec[]} [fields] of a fold, or of each item of a list; for a map, the one of its values
 * @property {unknown} [blank] a new item
 * @property {string} [add] what the button that adds one says
 * @property {object} [input] attributes of the control
 */

/** @param {Spec['type']} type @returns {(path: string, en: string, zh: string, more?: Partial<Spec>) => Spec} */
const spec = (type) => (path, en, zh, more) => ({ type, path, label: t(en, zh), ...more });
const [line, text, words, number, flag, choice, list, map, heading, fold] =
  /** @type {const} */ (['line', 'text', 'words', 'number', 'flag', 'choice', 'list', 'map', 'heading', 'fold']).map(spec);

/** @param {string} en @param {string} zh */
const hint = (en, zh) => ({ hint: t(en, zh) });
/** @param {[unknown, string, string][]} rows @returns {Partial<Spec>} */
const oneOf = (...rows) => ({ options: rows.map(([value, en, zh]) => [value, t(en, zh)]) });
/** @param {number} min @param {number} max */
const between = (min, max) => ({ input: { min, max, step: 0.05, placeholder: `${min} – ${max}` } });
/** @param {string} en @param {string} zh @param {unknown} blank @param {Spec[]} fields */
const items = (en, zh, blank, fields) => ({ add: t(en, zh), blank, fields });

const onOrOff = () => oneOf([undefined, 'Automatic', '自动'], [true, 'On', '开'], [false, 'Off', '关']);
/** @param {string} path */
const role = (path) => choice(path, 'Role', '身份', oneOf(['system', 'System', '系统'], ['user', 'User', '用户'], ['assistant', 'Assistant', '助手']));

const character = () => [
  line('name', 'Name', '名字', { input: { required: true, maxlength: 200 } }),
  line('user_name', 'What it calls you', '对你的称呼'),
  text('background', 'Background', '背景', hint('{{char}} and {{user}} stand for the two names.', '{{char}} 和 {{user}} 代表双方的名字。')),
  text('personality', 'Personality', '性格'),
  text('style', 'Way of speaking', '说话风格'),
  text('conduct', 'Conduct', '行为准则'),
  text('relationship', 'Relationship', '和你的关系'),
  text('interests', 'Interests', '兴趣'),
  text('values', 'Values', '价值观'),
  text('scenario', 'Scenario', '场景'),
];

const talk = () => [
  text('greeting', 'Greeting', '开场白'),
  list('alternate_greetings', 'Other greetings', '备选开场白', items('Add a greeting', '添加开场白', '', [text('', 'Text', '内容')])),
  text('examples', 'Example dialogue', '对话示例', hint('<START> opens each example.', '每段示例以 <START> 开头。')),
  list('quick_replies', 'Quick replies', '快捷回复', items('Add a quick reply', '添加快捷回复', { text: '' }, [line('label', 'Button', '按钮文字'), text('text', 'Text', '内容')])),
  list('tones', 'Tones', '语气', items('Add a tone', '添加语气', { text: '' }, [line('text', 'Tone', '语气'), number('weight', 'Weight', '权重', { input: { min: 0, step: 'any' } })])),
  number('tone_probability', 'Chance of a tone', '使用语气的概率', between(0, 1)),
];

const entry = () => [
  line('name', 'Title', '标题'),
  words('keys', 'Keys', '触发词', hint('Put a key that has a comma in quotes.', '带逗号的触发词请加上引号。')),
  text('content', 'Content', '内容'),
  flag('constant', 'Always included', '始终生效'),
  flag('disabled', 'Switched off', '停用'),
  fold('', 'Matching', '匹配', { fields: [
    words('secondary_keys', 'Secondary keys', '次要触发词'),
    choice('logic', 'Of these, it needs', '次要触发词须满足', oneOf(['any', 'Any', '任意一个'], ['all', 'All', '全部'], ['not_all', 'Not all', '并非全部'], ['none', 'None', '一个都没有'])),
    number('scan_depth', 'Messages scanned', '扫描消息数'),
    number('probability', 'Chance, in percent', '触发概率（%）', { input: { min: 0, max: 100 } }),
    flag('case_sensitive', 'Match letter case', '区分大小写'),
    flag('whole_words', 'Whole words only', '全词匹配'),
    flag('exclude_recursion', 'Not triggered by entries', '不被其他条目触发'),
    flag('prevent_recursion', 'Triggers no entries', '不触发其他条目'),
    flag('only_recursion', 'Only after another entry', '仅由其他条目触发'),
  ] }),
  fold('', 'Place and timing', '位置与时机', { fields: [
    choice('place', 'Place', '位置', oneOf(['after_char', 'After the character', '角色设定之后'], ['before_char', 'Before the character', '角色设定之前'],
      ['before_examples', 'Before the examples', '示例之前'], ['after_examples', 'After the examples', '示例之后'],
      ['note_top', 'Above the note', '作者注之前'], ['note_bottom', 'Below the note', '作者注之后'], ['at_depth', 'At a depth', '指定深度'])),
    number('depth', 'Depth', '深度'),
    role('role'),
    number('order', 'Order', '顺序'),
    number('priority', 'Priority', '优先级'),
    number('sticky', 'Stays on for (messages)', '持续（消息数）'),
    number('cooldown', 'Then rests for (messages)', '冷却（消息数）'),
    number('delay', 'Not before (messages)', '延迟（消息数）'),
    line('group', 'Group', '分组'),
    number('group_weight', 'Weight in its group', '组内权重'),
    flag('group_override', 'Wins its group by order', '组内按顺序胜出'),
  ] }),
];

const lore = () => [
  list('books', 'World books', '世界书', {
    ...hint('An entry joins the prompt when one of its keys comes up.', '聊到触发词时，对应的条目会加入提示词。'),
    ...items('Add a world book', '添加世界书', { entries: [] }, [
      line('name', 'Book name', '书名'),
      line('description', 'Description', '简介'),
      number('scan_depth', 'Messages scanned', '扫描消息数', { input: { min: 0, placeholder: 2 } }),
      number('token_budget', 'Token budget', 'token 预算'),
      flag('recursive', 'Entries trigger each other', '条目可互相触发'),
      list('entries', 'Entries', '条目', items('Add an entry', '添加条目', { content: '' }, entry())),
    ]),
  }),
  number('lore_budget', 'Tokens shared by the books', '世界书共用的 token 预算', { input: { min: 0, placeholder: '16384 + 4096' } }),
];

const prompt = () => [
  list('injections', 'Injections', '注入', items('Add an injection', '添加注入', { text: '' }, [
    line('name', 'Title', '标题'),
    role('role'),
    text('text', 'Text', '内容'),
    choice('position', 'Position', '位置', oneOf(['after', 'After', '之后'], ['before', 'Before', '之前'], ['replace', 'In place of it', '替换'])),
    choice('trigger', 'When', '时机', oneOf([undefined, 'On keywords, if it has any', '有关键词则按关键词'], ['always', 'Always', '始终'], ['keywords', 'On keywords', '出现关键词时'])),
    words('keywords', 'Keywords', '关键词'),
    flag('disabled', 'Switched off', '停用'),
  ])),
  text('system', 'Opening instruction', '开头指令', hint('It replaces the usual one, which {{original}} stands for.', '会替换默认指令，{{original}} 代表默认指令。')),
  text('post_history', 'After the newest message', '附在最新消息之后'),
  text('note.text', 'Author’s note', '作者注'),
  number('note.depth', 'Depth of the note', '作者注深度'),
  role('note.role'),
  choice('system_mode', 'A client’s own system text', '客户端自带的系统提示', oneOf(['append', 'Add the persona to it', '在其后追加角色'], ['replace', 'Replace it', '替换掉'], ['keep', 'Use it alone', '只用客户端的'])),
  map('variables', 'Variables', '变量', items('Add a variable', '添加变量', '', [line('', 'Value', '值')])),
];

const advanced = () => [
  flag('private_memory', 'Private memory', '独立记忆', hint('Apart from the other personas', '不与其他角色共用')),
  flag('fiction', 'It is a story', '这是虚构故事', hint('Kept out of your real profile', '不会写进你的真实画像')),
  flag('memory_only', 'Memory only', '只用记忆', hint('Adds no character text', '不加入任何角色设定')),
  flag('no_raw_recall', 'Recalls no raw messages', '不回想消息原文'),
  flag('no_time', 'Does not know the time', '不感知时间'),
  flag('no_mood', 'Has no mood', '没有心情'),
  heading('', 'Model', '模型'),
  line('model.name', 'Model name', '模型名称'),
  number('model.temperature', 'Temperature', '温度', between(0, 2)),
  number('model.top_p', 'Top P', 'Top P', between(0, 1)),
  choice('model.reasoning_effort', 'Reasoning', '思考强度', oneOf([undefined, 'Automatic', '自动'], ['none', 'None', '不思考'], ['low', 'Low', '低'], ['medium', 'Medium', '中'], ['high', 'High', '高'], ['max', 'Most', '最高'])),
  number('model.max_tokens', 'Longest reply, in tokens', '回复上限（token）'),
  number('model.history', 'Earlier messages sent', '携带的历史消息数'),
  choice('model.stream', 'Streaming', '流式输出', onOrOff()),
  choice('planner', 'Planner', '规划器', onOrOff()),
  choice('replyer', 'Replyer', '回复改写', onOrOff()),
  heading('', 'The mood that it settles back to', '平时的心情'),
  number('baseline.mood.valence', 'Cheer', '愉悦', between(-1, 1)),
  number('baseline.mood.arousal', 'Energy', '活力', between(-1, 1)),
  number('baseline.mood.dominance', 'Confidence', '自信', between(-1, 1)),
  number('baseline.mood.fatigue', 'Tiredness', '疲惫', between(0, 1)),
  number('baseline.bond.affection', 'Affection', '好感', between(-1, 1)),
  number('baseline.bond.playfulness', 'Playfulness', '玩心', between(0, 1)),
  number('baseline.bond.sadness', 'Sadness', '难过', between(0, 1)),
  number('baseline.bond.dependence', 'Reliance', '依赖', between(0, 1)),
  heading('', 'Names and hosts', '名字与宿主'),
  line('nickname', 'Nickname', '昵称'),
  words('aliases', 'Its other names', '它的别名'),
  words('user_aliases', 'Your other names', '你的别名'),
  choice('language', 'Language of the prompt', '提示词语言', oneOf([undefined, 'That of the card', '跟随卡片'], ['en', 'English', 'English'], ['zh', '中文', '中文'])),
  line('workspace', 'Default in this workspace', '作为此工作区的默认角色'),
  map('skills', 'A host’s skills', '宿主技能', { ...hint('* stands for all the others.', '* 代表其余全部技能。'), ...items('Add a skill', '添加技能', false, [flag('', 'Allowed', '允许')]) }),
  heading('', 'About this card', '关于这张卡'),
  words('tags', 'Tags', '标签'),
  line('creator', 'Creator', '作者'),
  line('card_version', 'Version', '版本'),
  text('creator_notes', 'Creator’s notes', '作者备注'),
];

/** @returns {[title: string, fields: Spec[]][]} */
export const sections = () => [
  [t('Character', '人设'), character()],
  [t('Talk', '对话'), talk()],
  [t('World book', '世界书'), lore()],
  [t('Prompt', '提示词'), prompt()],
  [t('More', '更多'), advanced()],
];
