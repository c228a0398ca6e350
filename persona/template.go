package persona

import (
	"cmp"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/lang"
)

// Env holds what a card's templates can refer to, as {{name}} or {name} in any
// letter case: char, user, time, date, datetime, weekday, input (the newest user
// message), the card's Variables and Vars. Other braces stay as typed, and a
// value is never expanded again.
type Env struct {
	User    string            // the user's name, if known
	Now     time.Time         // in the user's time zone; if zero, the clock variables stay as typed
	Session string            // seeds the random macros that must hold for a session
	Seed    uint64            // seeds this turn's tone, lore chances and random macros
	NoTone  bool              // no tone is drawn
	Vars    map[string]string // more variables; they must not change within a session
}

// clockVariables are the variables whose value changes by itself.
var clockVariables = []struct{ name, layout, english, chinese string }{
	{"datetime", "2006-01-02 15:04", "[current date and time]", "[当前日期时间]"},
	{"date", time.DateOnly, "[current date]", "[当前日期]"},
	{"time", "15:04", "[current time]", "[当前时间]"},
	{"weekday", "Monday", "[current weekday]", "[今天星期几]"},
}

var chineseWeekdays = [...]string{"星期日", "星期一", "星期二", "星期三", "星期四", "星期五", "星期六"}

// maxInserted bounds the bytes that macros add to one rendering. Past it they stay as typed.
const maxInserted = 16 << 20

// An expander fills in templates for one rendering.
type expander struct {
	r        *Renderer
	env      Env
	stable   bool   // what changes between turns becomes a label
	scanning bool   // hidden keys show
	input    string // the newest user message
	original string // the text that the template replaces
	inserted int    // the bytes of all values so far
	labelled uint   // the clock variables that became labels, as bits
}

// expand fills in text in one pass, so that values are never read as templates.
func (x *expander) expand(text string) string {
	if !strings.ContainsAny(text, "{<") {
		return text
	}
	var out strings.Builder
	seed := hash(text)
	for i := 0; i < len(text); {
		plain := strings.IndexAny(text[i:], "{<")
		if plain < 0 || x.inserted > maxInserted {
			return out.String() + text[i:]
		}
		out.WriteString(text[i : i+plain])
		i += plain
		value, size := x.macroAt(text[i:], seed+uint64(i))
		if x.inserted += len(value); size == 0 {
			value, size = text[i:i+1], 1
		}
		out.WriteString(value)
		i += size
	}
	return out.String()
}

// macroAt returns the value and length of the macro that starts text, or length 0 if none does.
func (x *expander) macroAt(text string, seed uint64) (value string, size int) {
	if text[0] == '<' {
		for _, tag := range [...][2]string{{"<bot>", "char"}, {"<char>", "char"}, {"<user>", "user"}} {
			if n := len(tag[0]); len(text) >= n && strings.EqualFold(text[:n], tag[0]) {
				value, _ = x.variable(tag[1])
				return value, n
			}
		}
		return "", 0
	}
	if !strings.HasPrefix(text, "{{") {
		end := strings.IndexAny(text[1:], "{}\n") + 1
		if end > 0 && text[end] == '}' {
			if value, ok := x.variable(text[1:end]); ok {
				return value, end + 1
			}
		}
		return "", 0
	}
	end := macroEnd(text)
	if end < 0 {
		return "", 0
	}
	body := strings.TrimSpace(text[2:end])
	if value, ok := x.variable(body); ok {
		return value, end + 2
	}
	if value, ok := x.function(body, seed); ok {
		return value, end + 2
	}
	return "", 0
}

// macroEnd finds the braces that close the macro at the start of text. A macro
// may hold plain ones, as in {{random:{{char}},nobody}}, but no deeper nesting.
func macroEnd(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "{{":
			if depth++; depth > 2 {
				return -1
			}
			i++
		case "}}":
			if depth--; depth == 0 {
				return i
			}
			i++
		}
	}
	return -1
}

func (x *expander) variable(name string) (string, bool) {
	name = strings.ToLower(name)
	if value, ok := x.r.variables[name]; ok {
		return value, true
	}
	card, language := x.r.card, x.r.language
	switch name {
	case "char":
		return cmp.Or(card.Nickname, card.Name), true
	case "user":
		return cmp.Or(card.UserName, x.env.User, language.Pick("User", "用户")), true
	case "original":
		return x.original, true
	case "input":
		if x.stable {
			return language.Pick("[the user's latest message]", "[用户的最新消息]"), true
		}
		return x.input, true
	}
	for i, v := range clockVariables {
		switch {
		case v.name != name:
		case x.stable:
			x.labelled |= 1 << i
			return language.Pick(v.english, v.chinese), true
		case x.env.Now.IsZero():
			return "", false
		case name == "weekday" && language == lang.Chinese:
			return chineseWeekdays[x.env.Now.Weekday()], true
		default:
			return x.env.Now.Format(v.layout), true
		}
	}
	found, value := "", ""
	for key, v := range x.env.Vars {
		// Of keys that differ only in case, the same one must win every time.
		if key > found && strings.EqualFold(key, name) {
			found, value = key, v
		}
	}
	return value, found != ""
}

// function evaluates the macros of Character Card V3 that take an argument.
func (x *expander) function(body string, seed uint64) (string, bool) {
	if strings.HasPrefix(body, "//") {
		return "", true
	}
	name, argument, ok := strings.Cut(body, ":")
	if !ok {
		name, argument, _ = strings.Cut(body, " ") // SillyTavern also writes {{roll d6}}
	}
	name = strings.ToLower(strings.TrimSpace(name))
	if name != "pick" && !x.stable {
		seed += x.env.Seed
	}
	switch {
	case name == "roll":
		return roll(strings.TrimSpace(argument), x.random(seed))
	case !ok:
		return "", false
	case name == "comment", name == "hidden_key" && !x.scanning:
		return "", true
	case name == "hidden_key":
		return argument, true
	case name == "reverse":
		runes := []rune(x.expand(argument))
		slices.Reverse(runes)
		return string(runes), true
	case name == "random", name == "pick":
		options := splitOptions(argument)
		return x.expand(strings.TrimSpace(options[x.random(seed).IntN(len(options))])), true
	}
	return "", false
}

func (x *expander) random(seed uint64) *rand.Rand {
	return rand.New(rand.NewPCG(hash(x.env.Session), seed))
}

// splitOptions reads "a,b\,c", or SillyTavern's ":a::b".
func splitOptions(list string) []string {
	if rest, ok := strings.CutPrefix(list, ":"); ok {
		return strings.Split(rest, "::")
	}
	options := strings.Split(strings.ReplaceAll(list, `\,`, "\x00"), ",")
	for i, option := range options {
		options[i] = strings.ReplaceAll(option, "\x00", ",")
	}
	return options
}

// roll throws dice written as "6", "d6" or "2d6".
func roll(dice string, random *rand.Rand) (string, bool) {
	countText, sidesText, ok := strings.Cut(strings.ToLower(dice), "d")
	if !ok {
		countText, sidesText = "", countText
	}
	count, countErr := strconv.Atoi(cmp.Or(countText, "1"))
	sides, sidesErr := strconv.Atoi(sidesText)
	if countErr != nil || sidesErr != nil || count < 1 || count > 100 || sides < 1 || sides > 1e6 {
		return "", false
	}
	sum := count
	for range count {
		sum += random.IntN(sides)
	}
	return strconv.Itoa(sum), true
}

func hash(text string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text))
	return h.Sum64()
}
