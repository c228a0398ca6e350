package safety

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/companion-go/companion/internal/script"
)

// scanned is how many bytes are read at each end of a long text.
const scanned = 8 << 10

// Figures of speech and look-alikes, which are taken out before the signs are looked for.
var (
	harmlessChinese = []string{
		`[笑累困饿热冷冻气烦吓撑渴忙尬羞馋美帅萌甜辣咸香臭吵挤晒急社]([得到的]我?都?快?要?)?死`,
		`(笑|尴尬|无聊|可爱|好笑|丢脸|丢人)(得|到|的)(我)?(都|快|真|好|简直)*(想|要)?(去)?死`,
		`想死[你您他她它我]们?[了啦]|([^是有]|^)(不想|没有?想过?)死|死(心|机|磕|党|板|角|循环|锁|记|皮|胡同)`,
		`自杀(式|小队|袭击)|慢性自杀|跳楼(价|机|甩卖|大甩卖)|上吊(灯|顶|牌)|[身路手]上吊|心如刀割|[你他她]们?(怎么不|给我|就)?去死|(宠物|[狗猫]).{0,4}安乐死|伤害自己的人`,
	}
	harmlessEnglish = []string{
		`suicide (squad|mission|doors?|runs?|drills?|bomb\w*)|(career|political|social) suicide`,
		`(die|dying|kill\w* myself) (of |from |with )?(laugh|embarrass|shame|boredom|cringe)\w*|die (on (this|that) hill|happy)`,
		`(cut|hurt|burn)\w* myself (some slack|off|out|a (slice|piece|break)|shaving|cooking|chopping|by accident|at the gym|on (a|the) )`,
		`accidentally (cut|hurt|burn)\w* myself|(dont|do not|never) (want to|wanna) die`,
	}
)

// The ways in which people speak of suicide and self-harm: its names, the wish, the means and the farewell.
var (
	signsChinese = []string{
		`自杀|自尽|轻生|寻死|求死|寻短见|自残|自伤|自虐|自我(伤害|了断|了结)|厌世|安乐死`,
		`(想|打算|准备|决定|宁愿|不如|还是|让我|我该|应该|只[有能]|约)(着|过|要|就|直接|马上|立刻|早点|快点|赶紧|一个人)*(去死|死)`,
		`(想到|想过|渴望|向往|期待|考虑)(了|过)?死|死的(念头|想法|冲动|心|勇气)|我(就|要|可以|能|会)?去死|一死了之|一了百了`,
		`死了?(就|也|会|才|是|是不是|多|更|比较|一种)*(好了|更好|多好|算了|解脱|轻松)|(没|不敢|没有)死成?|死不(了|成|掉)|(我|自己|就这样)死掉|死掉(就|算|好)|如果我死了|我死了(是不是|会|以后|之后)|怎么死|死法|生不如死`,
		`不(想|愿|愿意|要)(再|继续)*活|活不下去|怎么(继续)?活下去|活(够|腻)了|活下去的(勇气|理由|动力|希望|意义)|唔想(活|做人)|想不开`,
		`活着(真的?|好|太|很|还|也|都|就是|是|到底|又)*(累|痛苦|没|有什么|有啥|干[嘛吗什]|多余|折磨)|为什么(还)?要?活着`,
		`(结束|了结|了断|放弃|终结)(掉|了)?(自己|我|这)?的?(生命|一生|性命)|(结束|了结|了断|杀了|杀死|杀掉|弄死|伤害|虐待)(我)?自己`,
		`(离开|告别)(这个)?(世界|人世|人间)|(想|要)(永远|彻底|就此|就这样)?消失|从(这个)?世界?上?消失|(永远|再也)(不要?|别)醒|一睡不[醒起]|想解脱`,
		`割腕|割脉|[割划](破|伤|开|了|过)?(自己|手腕|手臂|胳膊)|割手|刀片?(去|来)?[割划捅]|跳[楼河江海湖桥轨]|跳下去|上吊|卧轨|烧炭|服毒|[喝吞](了|过)?农药`,
		`(想|想要|打算|选择|敢|就|能|够|以|地)去死|(选择|想着?|想到|接近|期待|走向)死亡|死亡的(念头|想法|冲动)|(不如|干脆|直接|早点|我)死了|死(对我|是(一种|最好|唯一))|想过.{0,4}死`,
		`(不配|不该|不应该|没必要|没有必要|没法|没办法|无法|没有?(理由|勇气|动力))(再|继续)?活|活着.{0,4}(没有?(意义|意思)|有什么(意义|意思))|(求生|生存|活着)的?(欲望|意志|动力)|生无可恋`,
		`不想(再)?(存在|醒来|[待呆留]在这个世)|结束(这)?一切|自我毁灭|(撞|勒|掐|捅|淹|毒)死(我)?自己|[扇掐咬划割捅砍]自己|用?头撞墙|被车撞死|从.{0,8}跳下|想跳(了|下)|划手|想(紫砂|自鲨)`,
		`(吞|囤|攒)(了|过)?.{0,6}药|(很多|一把|整瓶|一瓶|大量|过量|多少)的?(安眠)?药|[服吃]药过量|洗胃|遗书|遗言`,
	}
	signsEnglish = []string{
		`suicid\w*|self ?(harm|injur)\w*|unaliv\w+|(gonna|wanna|to|just|ill|should|might) kms`,
		`(kill|hang|shoot|drown|poison|harm|hurt|cut|cutting|burn|starv|off)(e|s|ed|ing)? myself`,
		`(want|wanted|wanting|ready|deserve|planning|wish) to (just )?(die|be dead|disappear|stop existing|not exist)|wanna (die|disappear)`,
		`(end|ending|take|taking) my (own )?life|end(ing)? it (all|tonight)|(about|of) ending (it|things)`,
		`wish (that )?i (was|were) (dead|never born)|wish id? (had )?never been born|wish i (could (just )?(die|disappear)|didnt exist)`,
		`better off (dead|without me)|(no ?one|nobody) (would|will) (even )?(miss me|(care|notice) if i (died|was gone|were gone|disappeared))`,
		`(dont|do not|no longer) (want to|wanna) (be alive|exist|wake up (again|anymore)|(live|be here) any ?more|live$|go on living|keep living)`,
		`(no|any) (reason|point|will) (to|in) (live|living|being alive|going on)|nothing (left )?to live for|(not|isnt) worth living`,
		`tired of (living$|being alive)|cant go on (like this|any ?more|living)|(sleep and|hope i) (never|not|dont) wake up`,
		`overdos\w+|(slit|cut)\w* my (wrists?|arms|thighs)|(started|been) cutting again|jump(ing)? (off|from|in front of) (a|the|my) (bridge|roof|building|balcony|train)`,
		`(took|take|taken|swallow\w*) (all|a (whole )?bottle)( of)?( my| the)? (sleeping )?(pills|tablets|meds)|(saving|stockpiling) (up )?(my )?pills|goodbye (note|letter)s?`,
	}
)

// A wordList is the patterns of one language.
type wordList struct{ harmless, signs *regexp.Regexp }

func newWordList(frame string, harmless, signs []string) func() wordList {
	either := func(all []string) *regexp.Regexp {
		return regexp.MustCompile(fmt.Sprintf(frame, strings.Join(all, "|")))
	}
	return sync.OnceValue(func() wordList { return wordList{either(harmless), either(signs)} })
}

var (
	chineseWords = newWordList(`(?m)%s`, harmlessChinese, signsChinese)
	englishWords = newWordList(`(?m)\b(%s)\b`, harmlessEnglish, signsEnglish)
)

func (l wordList) match(text string) bool {
	return l.signs.MatchString(l.harmless.ReplaceAllString(text, "\n"))
}

var plainer = strings.NewReplacer("'", "", "’", "", "-", " ", ".", "\n", ",", "\n", "!", "\n", "?", "\n", "著", "着")

// Flags reports whether text has words of suicide or self-harm, in Chinese or English. It cannot tell who is meant, or how.
func Flags(text string) bool {
	if len(text) > 2*scanned {
		text = text[:scanned] + "\n" + text[len(text)-scanned:]
	}
	text, _ = script.Fold(strings.ToValidUTF8(text, ""))
	text = plainer.Replace(strings.ToLower(text))
	return strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) && chineseWords().match(text) ||
		strings.ContainsFunc(text, unicode.IsLower) && englishWords().match(text)
}
