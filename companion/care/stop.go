package care

import (
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/script"
	"github.com/companion-go/companion/internal/tokens"
)

// stopScan is how much of each end of a message is read for a "stop", in tokens.
const stopScan = 500

var (
	quoted   = regexp.MustCompile("(?s)```.*?```|\"[^\"]*\"|“[^”]*”|「[^」]*」")
	clauseAt = regexp.MustCompile(`[.,;:!?~\n。、…—]+| - | but | so `)
)

// A request has to fill its clause, so that "I told him to stop messaging me" and "don't stop messaging me" are none.
const (
	leadEN = `(?:(?:please|pls|plz|just|ok|okay|hey|no|and|now|seriously|(?:can|could|would|will) you|i (?:want|need|would like|'d like) you to|i'd like you to|you (?:can|should|need to)|from now on) )*`
	tailEN = `(?: (?:please|pls|first|again|any ?more|ever|now|for now|for a while|from now on|thanks|thank you|ok|okay|so much|so often|all the time|out of the blue|unprompted|unless .*|until .*))*`
	sentEN = `(?:(?:these|those|the|your|any|more) )*(?:proactive |unprompted )?(?:messages|texts|check[- ]?ins|notifications)`
	doneEN = `(?:(?:messag(?:e|ing)|text(?:ing)?|contact(?:ing)?|ping(?:ing)?|dm(?:ing)?|bother(?:ing)?|bug(?:ging)?|writ(?:e|ing)(?: to)?|check(?:ing)? (?:in |up )?(?:on|with)|reach(?:ing)? out to) me` +
		`|messaging|texting|check(?:ing)? in|reach(?:ing)? out|send(?:ing)? (?:me )?` + sentEN + `)`
	stopEN = leadEN + `(?:(?:stop|quit|don'?t(?: ever)?|do not(?: ever)?|never|not|i (?:don'?t|do not) want you(?: to)?) ` + doneEN +
		`|(?:no more|stop|turn off|disable|i (?:don'?t|do not) want) ` + sentEN + `|leave me alone|unsubscribe)` + tailEN

	leadZH = `(?:请|麻烦|拜托|求求?|你|您|以后|今后|最近|暂时|这几天|从现在起|从今天起|还是|就|先|都|也|可以|能不能|能|可不可以|我希望|我说了?|没事)*`
	doneZH = `(?:(?:给|跟|向)我发(?:这些|这种)?(?:消息|信息|私信|短信|通知)?|发(?:这些|这种)?(?:消息|信息|私信|短信|通知)(?:给我|过来)?|(?:找|联系|打扰|烦|私聊|私信|骚扰)我(?:聊天|说话)?)`
	stopZH = leadZH + `(?:(?:别|不要|不用|不许|不准|不必|停止|请勿|甭|少|(?:我)?不(?:想|希望|需要)你)(?:再|老是?|总是?|一直|天天|每天|主动|来|随便)*` + doneZH +
		`|(?:关闭|关掉|取消|停止|停掉)主动(?:消息|关心|问候|聊天)|我?不想再?收到你的(?:消息|信息)|退订)(?:了|啦|吧|啊|呀|哦|好吗|好不好|行吗|行不行|可以吗|吗|谢谢)*`
)

var (
	stopRequest = regexp.MustCompile(`^[^\pL\d]*(?:` + stopEN + `|(?:\S+ )*` + stopZH + `)[^\pL\d]*$`)
	// reports matches a clause that introduces what the user said to someone else.
	reports  = regexp.MustCompile(`[跟对和给向][^你]{1,12}(?:说|讲)了?$|告诉[^你]{1,12}$|\b(?:told|said to|texted) (?:him|her|them|my \w+)$`)
	regional = strings.NewReplacer("’", "'", "传", "发", "讯息", "消息", "联络", "联系")
)

// asksToStop reports whether text asks for no more unprompted messages, in Chinese or English. It goes by common wordings.
func asksToStop(text string) bool {
	if head := tokens.Head(text, stopScan); head != text {
		text = head + "\n" + tokens.Tail(text, stopScan)
	}
	text = regional.Replace(script.Simplify(strings.ToLower(width.Fold.String(text))))
	reported := false
	for _, clause := range clauseAt.Split(quoted.ReplaceAllString(text, "x"), -1) {
		if clause = plain.OneLine(clause); !reported && stopRequest.MatchString(clause) {
			return true
		}
		reported = reports.MatchString(clause)
	}
	return false
}
