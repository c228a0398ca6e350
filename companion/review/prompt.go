package review

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

// Each prompt is the instructions and then the turns of two examples, with "---" between them.
// The summary precedes its quote: asked for the quote first, a small model takes each line in turn, greetings too.
var (
	//go:embed prompts/en.txt
	englishInstructions string
	//go:embed prompts/zh.txt
	chineseInstructions string
	//go:embed prompts/schema.json
	answerSchema []byte
)

var turnBreak = regexp.MustCompile(`(?m)^---\r?$`)

var builtInTokens = max(tokens.Count(englishInstructions), tokens.Count(chineseInstructions)) + 100

// instructionTokens is what a call costs before any message or memory.
func (r *Reviewer) instructionTokens() int { return builtInTokens + tokens.Count(r.opts.Instructions) }

// request builds the call. The instructions never vary, so that a provider can cache them.
func (r *reading) request(maxTokens int, added string) *model.Request {
	var messages []model.Message
	for i, text := range turnBreak.Split(r.language.Pick(englishInstructions, chineseInstructions), -1) {
		messages = append(messages, model.Message{Role: []model.Role{model.Assistant, model.User}[i%2], Text: strings.TrimSpace(text)})
	}
	messages[0].Role = model.System
	if !plain.Blank(added) {
		messages[0].Text += "\n\n" + r.language.Pick("Also, in the same answer format:", "另外（回答格式不变）：") + "\n" + added
	}
	return &model.Request{
		Messages:    append(messages, model.Message{Role: model.User, Text: r.render()}),
		Temperature: new(0.2),
		MaxTokens:   maxTokens,
		Effort:      model.EffortNone,
		JSON:        &model.Format{Name: "review", Schema: r.schema()},
	}
}

// schema bounds the answer by how much was said, so that a model which starts to repeat itself
// still ends in whole JSON. The bound moves in steps, since the schema may be part of a cached prefix.
func (r *reading) schema() []byte {
	most := 8
	for most*40 < r.tokens {
		most *= 2
	}
	return bytes.Replace(answerSchema, []byte(`"maxItems": 8`), fmt.Appendf(nil, `"maxItems": %d`, min(most, maxProposals)), 1)
}

// copiesExample reports whether text names one of the examples' people, whom nobody here has mentioned.
func (r *reading) copiesExample(text string) bool {
	return slices.ContainsFunc([]string{"Tove", "Anselm", "阿棠", "柏舟"}, func(name string) bool {
		return strings.Contains(text, name) && !strings.Contains(strings.ToLower(r.render()), strings.ToLower(name))
	})
}

// render writes the material. Each memory and message is one line, so none can pose as another.
func (r *reading) render() string {
	var out strings.Builder
	line := func(english, chinese string, args ...any) {
		fmt.Fprintf(&out, r.language.Pick(english, chinese)+"\n", args...)
	}
	if r.named {
		line(`Several people speak, and each counts as the user. Keep what each says, and put their name in "about".`,
			"这里有几个人在说话，每个人都算用户。各人说的都要记，并把名字写进 about。")
	} else if name := r.userName(); name != "" {
		line("The user is called %s.", "用户叫%s。", name)
	} else if r.members == nil {
		line(`The user's name is not known yet: write "the user".`, "还不知道用户的名字，就写“用户”。")
	}
	if r.fiction {
		line("This is a story that both sides write. The words of both are evidence. Keep its events, characters and places; write no profile.",
			"这是双方共同创作的故事，双方的话都算证据。记下情节、角色和地点，不要写 profile。")
	}
	if r.members != nil {
		line("This is a group chat. Each member is a user, told apart by the # number. Keep what members say about themselves.",
			"这是群聊。每位成员都是用户，以 # 编号区分。记成员说的关于自己的事。")
	}
	if r.shown != nil {
		line("\nALREADY KNOWN", "\n已经记得")
	}
	for i, m := range r.shown {
		fmt.Fprintf(&out, "k%d %s\n", i+1, r.describe(m))
	}
	if len(r.earlier) > 0 {
		line("\nEARLIER (already read; for context)", "\n前文（已读过，仅供参考）")
	}
	for i, m := range r.earlier {
		fmt.Fprintf(&out, "e%d %s: %s\n", i+1, r.speaker(m), r.shownText(m))
	}
	line("\nNEW MESSAGES", "\n新消息")
	day := ""
	for i, m := range r.lines {
		if date := m.Time.Format(time.DateOnly); date != day {
			day = date
			fmt.Fprintf(&out, "(%s %s)\n", day, m.Time.Format("Mon 15:04"))
		}
		fmt.Fprintf(&out, "m%d %s: %s\n", i+1, r.speaker(m), r.shownText(m))
	}
	line("\nWhat would a close friend remember from these new messages? Skip the small talk. Answer in JSON.",
		"\n这些新消息里，知心朋友会记住什么？闲聊不记。用 JSON 回答。")
	return out.String()
}

// shownText masks secrets, and words that the user asked to forget.
func (r *reading) shownText(m memory.Message) string {
	text := secret.Mask(m.Text)
	for _, hidden := range r.hidden {
		for _, e := range hidden.Evidence {
			if e.Num == m.Num && strings.Contains(e.Quote, m.Text) {
				return secret.Masked
			} else if e.Num == m.Num {
				text = strings.ReplaceAll(text, e.Quote, secret.Masked)
			}
		}
	}
	return plain.OneLine(text)
}

func (r *reading) userName() string {
	if r.members != nil {
		return ""
	} else if r.named {
		return shortName(r.owner.Name)
	}
	for _, m := range r.lines {
		if m.Role == memory.User {
			return shortName(cmp.Or(r.owner.Name, m.Speaker, r.learnedName()))
		}
	}
	return ""
}

func (r *reading) speaker(m memory.Message) string {
	switch {
	case m.Role == memory.Assistant:
		return r.language.Pick("assistant", "助手")
	case m.SpeakerID != "":
		return shortName(m.Speaker) + r.memberTag(m.SpeakerID)
	case r.named && m.Speaker != "":
		return shortName(m.Speaker)
	}
	return r.language.Pick("user", "用户")
}

func (r *reading) memberTag(id string) string {
	return fmt.Sprintf("#%d", slices.Index(r.members, id)+1)
}

// shortName keeps a name, which anyone in a group can choose, from reading as part of the frame.
func shortName(name string) string {
	return tokens.Head(plain.OneLine(strings.NewReplacer(":", " ", "：", " ", "#", " ").Replace(name)), 16)
}

// describe writes a known memory as the model sees it.
func (r *reading) describe(m *memory.Memory) string {
	kind := string(m.Kind)
	if m.Subject == memory.AboutCompanion && !m.Fiction {
		kind = "promise"
	}
	var notes []string
	note := func(when bool, text string) {
		if when {
			notes = append(notes, text)
		}
	}
	note(m.SpeakerID != "", r.memberTag(m.SpeakerID))
	note(m.Subject != memory.AboutUser && m.Subject != memory.AboutCompanion, "about "+m.Subject)
	note(m.Attribute != "", m.Attribute)
	note(m.Many, "many")
	note(m.Ended, "ended")
	note(m.Died, "died")
	span := cmp.Or(m.Planned, m.Occurred)
	note(!span.IsZero(), spanText(span))
	note(m.Status == memory.Pending, r.language.Pick("unconfirmed", "待确认"))
	note(m.Closed, r.language.Pick("closed", "已了结"))
	if notes != nil {
		kind += " (" + strings.Join(notes, ", ") + ")"
	}
	return plain.OneLine(kind + ": " + m.Summary)
}
