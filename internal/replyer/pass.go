package replyer

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/tokens"
)

// MaxDraft is the most characters that a draft can have and still be rewritten.
const MaxDraft = 4000

const (
	formats = `(json|jsonl|yaml|yml|xml|csv|tsv|toml|sql|html|latex|markdown|base64|diff)`
	things  = `(code|command|answer|result|output|number|text|translation|url|link|path|` + formats + `)`
)

var verbatimRequest = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`\bverbatim\b`, `\bword[- ]for[- ]word\b`, `\bmachine[- ]readable\b`, `\braw (output|text|result|log|data)`,
	`\b(repeat|copy|print|quote|reply|respond|say|output|return|echo)\b[^.?!\n]{0,30}\b(exactly|as[- ]is|unchanged)\b`,
	`\bexact (text|words|wording|output|string)\b`, `\b(do not|don['’]t|without) (rewrit|rephras|paraphras|reword)`,
	`\b(as|in|into|return|output|valid|pure|plain) (an? )?` + formats + `\b`,
	`\b(only|just) (output |return |print |give me )?(the |a )?` + things + `\b`, `\b` + things + ` only\b`,
	`\b(output|return|print|reply|respond|answer) (with )?only\b`, `\bnothing else\b`,
	`原样|原封不动|一字不[差改漏]|逐字|照抄|原文|原始(输出|结果|日志|数据)|机器可读|(不要|别|不用)(改写|润色|改动)`,
	`[只仅](需|需要|要|能)?(输出|返回|回复|回答|打印)`, `[只仅](要|给我?)(代码|命令|答案|结果|数字|译文|链接)`,
	formats + `\s*(格式|形式)`, `(输出|返回|转成|转为|转换成|转换为)\s*` + formats, `[用以]\s*` + formats + `\s*(输出|返回|回答|回复)`,
}, "|"))

// Wanted reports whether a reply to this request is worth rewriting, as far as
// can be told before there is a draft. Req may be nil.
func Wanted(req *model.Request, message string) bool {
	if req != nil && req.JSON != nil {
		return false
	}
	const ends = 1000 // tokens: an instruction about a long paste is at one of its ends
	return !verbatimRequest.MatchString(tokens.Head(message, ends)) && !verbatimRequest.MatchString(tokens.Tail(message, ends))
}

func passReason(in Input) Reason {
	message := in.Draft.Message
	text := strings.TrimSpace(message.Content())
	switch {
	case len(message.ToolCalls) > 0 || in.Draft.Finish == model.FinishTools:
		return ToolCalls
	case text == "" || !utf8.ValidString(text) || slices.ContainsFunc(message.Parts, func(p model.Part) bool { return p.Type != model.TextPart }):
		return NotText
	case utf8.RuneCountInString(text) > MaxDraft:
		return TooLong
	case in.Draft.Finish != "" && in.Draft.Finish != model.FinishStop:
		return Cut
	case !Wanted(in.Request, in.Message):
		return Verbatim
	case isJSON(text):
		return JSON
	case isBareCode(text):
		return Code
	}
	return ""
}

// isJSON also takes JSON Lines.
func isJSON(text string) bool {
	if json.Valid([]byte(text)) {
		return text[0] != '"' // a quoted line is speech
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && (line[0] != '{' || !json.Valid([]byte(line))) {
			return false
		}
	}
	return true
}

var codeLine = regexp.MustCompile(strings.Join([]string{
	`[;{}]$`, `^[\w.]+\(.*\)$`, `^[\w.\[\]]+ ?[:+-]?= ?\S`, `^<[/!?]?\w.*>$`, `^(#!|#include|//|\$ |@@ |diff --git|\+\+\+ |--- \w)`,
	`^(def|class|for|while|if|elif|else|try|except|with)\b.*:$`,
	`^(import|package|return) \S+( as \w+)?$`, `^(from \S+ import|import .* from) `, `^(const|let|var) \w+ ?[=:]`,
	`^(SELECT|INSERT|UPDATE|DELETE|CREATE|FROM|WHERE) `, `^(- )?[a-z_][\w.-]*:( \S+)?$`,
	`^(sudo|git|npm|npx|pnpm|pip|cargo|docker|kubectl|curl|ls|cd|rm|mkdir|grep|apt|brew|winget|go (run|build|test|get|install|mod)) [ -~]*[^.!?]$`,
}, "|"))

// isBareCode reports whether most lines of a text without fences look like code.
func isBareCode(text string) bool {
	if strings.Contains(text, "```") || strings.Contains(text, "~~~") {
		return false
	}
	lines, code := 0, 0
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines++
			if codeLine.MatchString(line) {
				code++
			}
		}
	}
	return code*2 > lines
}
