package replyer

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
)

// A deed is a kind of thing that a reply can claim to have done, with the words for it in both languages.
type deed struct {
	name  string
	words *regexp.Regexp
}

// newDeed matches English words, and Chinese verbs with a sign of completion or of its absence.
func newDeed(name, words, verbs string) deed {
	return deed{name, regexp.MustCompile(`\b(?:` + words + `)\b|(?:已经?|成功|没有?|未)[^\s，。]{0,8}?(?:` + verbs + `)|(?:` + verbs + `)(?:给你|出去|过去|进去)?(?:好|完|成功|[了啦咯])`)}
}

// anyDeed names the claim that something, unspecified, went well.
const anyDeed = "done"

var deeds = []deed{
	{anyDeed, regexp.MustCompile(`\b(?:done|finished|completed|succeeded|success(?:ful(?:ly)?)?|all (?:set|good|green)|sorted|(?:it|that|this|everything) work(?:s|ed)|works now|(?:is|are|all|['’]s) green|went (?:through|fine|well|smoothly)|` +
		`taken care of|good to go|(?:is|are|['’]s) (?:ready|complete|working))\b|成功|搞定|完成了|已经?完成|完毕|[办弄做搞]([好妥完])[了啦]|妥了|一切(?:正常|顺利)|✅`)},
	newDeed("saved", `saved|stored|backed up|written to|recorded|noted down`, `保存|存|备份|写入|记录|记下`),
	newDeed("sent", `sent|emailed|delivered|submitted|posted|uploaded|pushed|notified`, `发送|发出|发给|提交|上传|推送|寄出|通知`),
	{"sent", regexp.MustCompile(`[发寄](?:给你|过去)?(?:好|完|成功|[了啦咯])|已经?发(?:$|到|至)`)},
	{"passed", regexp.MustCompile(`\b(?:passed|pass(?:es|ing) now|(?:tests?|checks?|all) (?:are |now )?pass(?:ing)?)\b|通过(?:[了啦]|$)|(?:已经?|全部?|都|均|没有?|未)通过|(?:[全都]|测试|检查|编译)过[了啦]|跑通`)},
	newDeed("fixed", `fixed|repaired|resolved|solved|restored`, `修复|修|解决|恢复`),
	newDeed("released", `deployed|published|released|merged|(?:is|['’]s) live`, `部署|发布|上线|合并`),
	newDeed("made", `created|generated|added|installed|set up|downloaded|built`, `创建|新建|生成|添加|安装|装|下载|编译|构建`),
	newDeed("changed", `updated|renamed|upgraded|edited|modified`, `更新|修改|改|重命名|升级`),
	newDeed("removed", `deleted|removed|cancell?ed|cleared|erased`, `删除|删掉|删|移除|取消|清理|清空`),
	newDeed("booked", `booked|reserved|ordered|paid|scheduled|(?:reminder|alarm|timer) is set|set (?:a|an|the|your) (?:reminder|alarm|timer)`, `预订|预约|订|下单|支付|付款|安排|设置|设`),
}

var (
	clauseBreak = regexp.MustCompile(`[,.;:!?](?:\s|$)|[，。；：！？\n—]|\s(?:but|and|though|although|however|while|because|so)\s|但是?|不过|可是`)
	negation    = regexp.MustCompile(`\b(?:not|never|no|nothing|none|neither|cannot|unable|failed to)\b|n['’]t\b|没|未|不能|无法|不(?:成|太|是)`)
	notYet      = regexp.MustCompile(`\b(?:will|would|should|once|when|if|until|after|hope|let['’]s|to (?:be|get))\b|['’]ll\b|如果|要是|的话|希望|祝|是否|^等|才能|就能|就会`)
	noFailure   = regexp.MustCompile(`\b(?:no|0|zero|without(?: any)?) (?:\w+ )?(?:errors?|failures?|failed)\b|\b(?:nothing|none) failed|(?:n['’]t|cannot|not) (?:wait|believe|blame|agree|help but|taste|eat|drink|feel|imagine|sleep)|` +
		`(?:无法|没法)(?:品尝|体会|感受|想象|入睡)|` +
		`(?:没有?|无|\b0 ?个?|零)(?:任何|出现|发现)?(?:错误|报错|失败|异常|出错)|没(?:问题|事|关系|错)`)
	failure = regexp.MustCompile(`\b(?:fail(?:s|ed|ing|ures?)?|errors?|errored|unable|unsuccessful|cannot|can['’]t|could(?: not|n['’]t)|denied|refused|rejected|timed out|crashed|not found|(?:is|are) (?:missing|broken|unavailable|unreachable)|no luck|went wrong)\b|` +
		`(?:n['’]t|\bnot) (?:able|work|go through|manage|find|pass|succeed|save|send|run|start|connect|finish|exist)|` +
		`失败|报错|出错|错误|无法|未能|没能|没法|超时|被?拒绝|崩溃|挂了|不存在|找不到|没有?找到|未找到|没(?:过|成|通)(?:$|[^去])|不通过|[连装用发打跑存删改]不(?:上|了|开|通|出去|进去|掉)|❌`)
)

// A report is what a text says about things having worked or not.
type report struct {
	done   map[string]bool // by deed
	failed bool
	// wins and losses hold the words of each clause that reports a success or a failure.
	wins, losses []map[string]bool
}

func reportOf(text string) report {
	r := report{done: map[string]bool{}}
	text = strings.ToLower(placeholder.ReplaceAllString(text, " "))
	from := 0
	for _, m := range append(clauseBreak.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		clause, mark := strings.TrimSpace(text[from:m[0]]), text[m[0]:m[1]]
		from = m[1]
		if !strings.ContainsAny(mark, "?？") {
			r.read(noFailure.ReplaceAllString(clause, " "))
		}
	}
	return r
}

func (r *report) read(clause string) {
	happened := func(end int) bool { return !notYet.MatchString(clause[:end]) }
	won, lost := false, false
	if m := failure.FindStringIndex(clause); m != nil {
		lost = happened(m[0])
	}
	topic := failure.ReplaceAllString(clause, " ")
	for _, d := range deeds {
		topic = d.words.ReplaceAllString(topic, " ")
		for _, m := range d.words.FindAllStringIndex(clause, -1) {
			switch {
			case !happened(m[0]) || strings.HasSuffix(clause[:m[1]], "well done"):
			case negation.MatchString(clause[:m[1]]):
				lost = true
			default:
				won, r.done[d.name] = true, true
			}
		}
	}
	if lost {
		r.failed, r.losses = true, append(r.losses, words(topic))
	} else if won {
		r.wins = append(r.wins, words(topic))
	}
}

// supports reports whether the draft's report r backs every success that said claims.
func (r report) supports(said report) bool {
	for name := range said.done {
		// "Done" may sum up any success, unless something also failed.
		if !r.done[name] && (name != anyDeed || len(r.done) == 0 || r.failed) {
			return false
		}
	}
	for _, win := range said.wins {
		if closest(win, r.losses) > closest(win, r.wins) {
			return false // the success has moved to the thing that failed
		}
	}
	return true
}

// closest returns the most words that a clause shares with any of the others.
func closest(clause map[string]bool, others []map[string]bool) int {
	most := 0
	for _, other := range others {
		most = max(most, shared(clause, other))
	}
	return most
}

func shared(a, b map[string]bool) int {
	n := 0
	for word := range a {
		if b[word] {
			n++
		}
	}
	return n
}

// words returns the content words of text: English stems, and Chinese characters other than particles.
func words(text string) map[string]bool {
	set := map[string]bool{}
	isWide := func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }
	for _, r := range text {
		if isWide(r) && !strings.ContainsRune("的了啦呢吧啊呀吗哦是在我你您他她它们这那个有和与也都就还已经很请把被", r) {
			set[string(r)] = true
		}
	}
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) || isWide(r) }) {
		if len(word) > 2 && !english.IsStopWord(word) {
			set[english.Stem(word, false)] = true
		}
	}
	return set
}
