package recall

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/terms"
)

// Words that name no topic: greetings, reactions, fillers, and the frame of a question.
// They count for little in a ranking, and never make a hit relevant.
var (
	greetings = stems(`hi hey hello hiya yo howdy morning afternoon evening night goodnight bye goodbye cya later welcome
		thank thanks thx ty cheers appreciate sorry please pls congrats congratulations`)
	chatter = stems(`ok okay k kk alright sure yes yeah yep yup nope nah right fine good great nice cool awesome amazing wonderful
		perfect lovely sweet cute best better bad funny fun interesting true exactly totally absolutely definitely indeed fair enough
		agree wow whoa oh ah aw aww oops ugh huh hm hmm mhm um uh meh yay omg lol lmao rofl brb gtg idk btw tbh np xd damn gosh
		really actually pretty quite bit little lot much many well still even always never maybe perhaps probably anyway whatever usual
		thing something anything nothing everything anyone someone stuff way kind sort type one guess think know mean see look seem
		sound feel say tell talk chat ask mention remember recall remind get gotta gonna wanna go come back let make take hold wait
		want need sense mind matter problem worry care luck love miss like hope glad happy bored sleepy tired
		day today time long soon now sec second minute moment likely may try keep give put call start new old big sec ready busy alright anyways kinda sorta yea ya nvm wanna
		specific according describe happen dear buddy dude`)
	zhGreetings = strings.Fields(`你好 您好 哈喽 早安 午安 晚安 早上好 上午好 中午好 下午好 晚上好 再见 拜拜 回头 好梦 谢谢 多谢 感谢 客气 辛苦
		对不起 抱歉 不好意思 好久不见 在吗 在不在 吃了吗 吃饭了吗 干嘛 干什么呢 最近怎么样 过得 么么哒`)
	zhChatter = strings.Fields(`知道 明白 收到 了解 可以 没问题 没事 关系 原来 如此 道理 确实 的确 当然 真的 假的 不错 厉害 意思 随便 无所谓 也许 可能
		大概 应该 好像 其实 反正 总之 然后 所以 因为 但是 不过 而且 如果 已经 一下 一点 有点 一些 一个 一直 一样 怎么样 怎么办 为什么 这样 那样 样子
		觉得 感觉 认为 记得 告诉 提到 说过 继续 等等 稍等 加油 无聊 笑死 天哪 家伙 算了 现在 今天 最近 时候 以前 之前 事情 东西 具体 请问 回来 哪里 哪儿 多少
		分别 主要 进行 根据 关于 对于 通过 期间 以及 或者 是否 如何 为了 由于 其中 以下 哪个 哪些 哪种 哪位 一次 一种 发生 非常 特别 比较 自己`)
)

// zhFillers are characters that name no topic alone, though they may in a pair.
const zhFillers = "嗯哦噢喔哈嘿嘻呵嗨哎唉哇呜额呃咦诶哟呦嘞咯哒滴喂好行对早嗯真太挺超棒绝先再又才更最来去走说讲聊想看让要会能可给为到过做一儿样点呐么见爱抱困忙啥吖干"

// zhNouns are everyday words of one character that name a topic as well as any pair.
const zhNouns = "猫貓狗鸟兔鱼虾蟹妈媽爸哥姐弟妹娃车房酒茶烟药牙胃腰腿膝辣蒜姜琴棋"

func stems(words string) map[string]bool {
	return set(strings.Join(terms.Of(words), " "))
}

var (
	questionWords = set(`what what's whats when where where's which who who's whom whose why how how's`)
	askingVerbs   = set(`do does did is are was were am can could should would will have has tell remind`)
	pointers      = set(`it it's its that this these those he he's she she's they him her his them their why`)

	zhQuestions = strings.Fields(`什么 什麼 啥 哪 谁 誰 几 多少 多久 多大 怎 吗 嗎 呢 是不是 有没有 是否 记得 记不记得 如何 为何`)
	zhPointers  = strings.Fields(`那 这 它 他 她 为什么 为啥 怎么办 然后呢 后来 觉得 你说呢`)
	whenPhrases = []string{"when ", "how long", "what date", "what day", "which year", "what year", "which month", "什么时候", "哪天", "哪一天", "几号", "何时", "多久"}
	pastPhrases = []string{"used to", "before", "previous", "former", "以前", "之前", "原来", "从前", "过去", "曾经"}
)

func holdsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// A token is one term of a query.
type token struct {
	term    string
	kind    terms.Kind
	at      int
	topical bool
	alone   bool // a character that is a word by itself
}

// An utterance is a folded text, with what its form tells.
type utterance struct {
	text     string
	tokens   []token
	topics   int  // how many words or characters name a topic
	question bool // it asks something
	open     bool // it asks what, where, who or the like
	greets   bool
	points   bool // it leans on what was said before
	self     bool // its speaker talks of themselves
}

func parse(text string) utterance {
	text = terms.Fold(text)
	u := utterance{text: text, open: holdsAny(text, zhQuestions[:9]), greets: holdsAny(text, zhGreetings), self: strings.Contains(text, "我"),
		points: holdsAny(text, zhPointers) || holdsAny(text, []string{"do you think", "what about", "should i", "and then", "me more"})}
	u.question = strings.Contains(text, "?") || holdsAny(text, zhQuestions)
	idle := idleBytes(text)
	terms.Scan(text, func(term string, kind terms.Kind, at int) {
		t := token{term: term, kind: kind, at: at}
		switch kind {
		case terms.Word:
			u.open = u.open || questionWords[term]
			u.question = u.question || u.open || at == 0 && askingVerbs[term]
			u.points, u.self = u.points || pointers[term], u.self || selfWords[term]
			t.term = terms.Stem(term)
			u.greets = u.greets || greetings[t.term]
			t.topical = !greetings[t.term] && !chatter[t.term] && !isNoise(term)
		case terms.Char:
			t.topical = !idle[at] && !strings.Contains(zhFillers, term)
		case terms.Pair:
			_, size := utf8.DecodeRuneInString(term)
			t.topical = !idle[at] && !idle[at+size] && (!strings.Contains(zhFillers, term[:size]) || !strings.Contains(zhFillers, term[size:]))
		}
		if t.term == "" {
			return
		}
		if t.topical && kind != terms.Pair {
			u.topics++
		}
		u.tokens = append(u.tokens, t)
	})
	joined := map[int]bool{}
	for _, t := range u.tokens {
		if t.kind == terms.Char && t.topical {
			joined[t.at+len(t.term)], joined[t.at-len(t.term)] = true, true
		}
	}
	for i, t := range u.tokens {
		u.tokens[i].alone = t.kind == terms.Char && t.topical && !joined[t.at]
	}
	return u
}

// idleBytes marks the bytes of text that lie in a Chinese greeting or filler.
func idleBytes(text string) []bool {
	idle := make([]bool, len(text))
	for _, phrases := range [][]string{zhGreetings, zhChatter} {
		for _, phrase := range phrases {
			for at := 0; ; {
				i := strings.Index(text[at:], phrase)
				if i < 0 {
					break
				}
				at += i
				for end := at + len(phrase); at < end; at++ {
					idle[at] = true
				}
			}
		}
	}
	return idle
}

// isNoise reports whether a word is laughter, or a filler drawn out, as in "hahaha" and "sooo".
func isNoise(word string) bool {
	if len(word) > 3 && (strings.Trim(word, "ha") == "" || strings.Trim(word, "he") == "") {
		return true
	}
	for i := 2; i < len(word); i++ {
		if word[i] == word[i-1] && word[i] == word[i-2] && (word[i] >= 'a' && word[i] <= 'z' || word[i] == '6' || word[i] == '3') {
			return true
		}
	}
	return word == "233"
}

// vague reports whether u is a follow-up that cannot be understood alone.
func (u utterance) vague() bool { return u.question && u.points && !u.greets && u.topics <= 2 }

// passing reports whether u, as raw writes it, is a remark in passing: chatter around one word, or around two
// if it greets or addresses the listener. One that asks, names someone or speaks of the speaker's own things is not.
func (u utterance) passing(raw string) bool {
	words := strings.FieldsFunc(u.text, func(r rune) bool { return r != '\'' && !unicode.IsLetter(r) })
	if u.question || holdsName(raw) || holdsAny(u.text, []string{"我的", "我家"}) || slices.Contains(words, "my") || slices.Contains(words, "our") {
		return false
	}
	size, most, chatty := 0, 2, false // in characters, of which a word has two
	if u.greets || strings.Contains(u.text, "你") || slices.Contains(words, "you") || slices.Contains(words, "you're") {
		most = 4
	}
	for _, t := range u.tokens {
		switch {
		case t.kind == terms.Pair || t.kind == terms.Edge:
		case !t.topical:
			chatty = true
		case t.kind == terms.Word:
			size += 2
		case strings.Contains(zhNouns, t.term):
			return false
		default:
			size++
		}
	}
	return chatty && size <= most
}

// holdsName reports whether a capitalised word follows another word.
func holdsName(text string) bool {
	for i := 2; i+1 < len(text); i++ {
		if text[i-1] == ' ' && 'A' <= text[i] && text[i] <= 'Z' && 'a' <= text[i+1] && text[i+1] <= 'z' && 'a' <= text[i-2] && text[i-2] <= 'z' {
			return true
		}
	}
	return false
}
