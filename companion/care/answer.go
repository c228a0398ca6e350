package care

import (
	"regexp"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/modeljson"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

// Limits in tokens.
const (
	checkInMost = 120
	entryMost   = 450
	nextMost    = 60
	echoLeast   = 6 // a line this long, said back, is no coincidence
)

var (
	// pressure matches the common ways of making someone feel bad for staying away.
	pressure = regexp.MustCompile(`(?i)\b(?:why (?:have|did|do|are|wo)n['’]?t you (?:\w+ )?(?:writ|wrote|repl|answer|talk|text|messag|respond)` +
		`|(?:ignor\w+|forg[oe]t\w*(?: about)?|abandon\w*|avoiding|tired of|left) me\b|(?:lonely|lost|empty) without you|been waiting for you|don['’]?t leave|please (?:reply|answer|come back))` +
		`|不理我|不回我|不(?:来)?找我|忘了我|把我忘|不要我了|丢下我|抛弃我|等了你|一直在等你|好孤单|好寂寞|快回我|不回(?:复|消息)`)
	question = regexp.MustCompile(`[?？؟]|吗|呢|怎么样|咋样|如何|没有?$`)
	// An entry that opens in the first person and has no one else in it tells the user's day as the writer's.
	firstPerson = regexp.MustCompile(`^(?:(?:Today,? )?(?:I|[Mm]y)\b|(?:今天，?)?我)`)
	someoneElse = regexp.MustCompile(`(?i)\b(?:friend|user|they|you|told|heard|said|mentioned|learn(?:ed|t) that|talked|chatted)\b|对方|用户|朋友|你|说|告诉|聊|听`)
	theUser     = regexp.MustCompile(`(?i)\bthe user\b|用户`)
	// ofExample matches what only the prompts' examples speak of.
	ofExample = regexp.MustCompile(`(?i)\b(?:anselm|cello|dentist)|阿岚|大提琴|两颗牙`)
)

func readObject(answer string, marks ...string) (modeljson.Object, error) {
	objects, err := modeljson.List(answer, nil, marks)
	if err != nil {
		return nil, unusable(err.Error())
	}
	if len(objects) == 0 || !objects[0].Has(marks...) {
		return nil, unusable(modeljson.ErrNoJSON.Error())
	}
	return objects[0], nil
}

// check reports why text, which a model wrote from material, cannot be kept or sent.
func check(text, material string, l lang.Lang, most int) error {
	switch {
	case strings.Trim(text, ".… ") == "":
		return unusable("it is blank")
	case tokens.Count(text) > most:
		return unusable("it is too long")
	case lang.Of(text) != l:
		return unusable("it is not in the user's language")
	case secret.Has(text):
		return unusable("it seems to hold a secret")
	case slices.ContainsFunc(ofExample.FindAllString(text, -1), func(word string) bool { return !strings.Contains(terms.Fold(material), terms.Fold(word)) }):
		return unusable("it copies the prompt's example")
	}
	return nil
}

// wordsOf returns the distinct words of text that carry meaning. For Chinese, these are characters.
func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	terms.Scan(terms.Fold(text), func(term string, kind terms.Kind, _ int) {
		if kind == terms.Word {
			term = terms.Stem(term)
		}
		if term != "" && (kind == terms.Word || kind == terms.Char) {
			words[term] = true
		}
	})
	return words
}

// shared counts the words of material that text has too, and all of them.
func shared(text, material string) (n, of int) {
	have, all := wordsOf(text), wordsOf(material)
	for word := range all {
		if have[word] {
			n++
		}
	}
	return n, len(all)
}

func textsOf(said []memory.Message) string {
	return strings.Join(lists.Map(said, func(m memory.Message) string { return tokens.Head(prompt.Stored(m), lineTokens) }), "\n")
}

// languageOf leaves out the notes of attachments, which are English.
func languageOf(said []memory.Message) lang.Lang {
	return lang.Of(strings.Join(lists.Map(said, func(m memory.Message) string { return tokens.Head(m.Text, lineTokens) }), "\n"))
}

// readPage returns the diary entry in answer. Given little to go on, a small model makes a day
// up, so an entry has to share a third of the day's words, or three, and keep to a fitting length.
func readPage(answer string, said []memory.Message, user string, l lang.Lang) (page, error) {
	o, err := readObject(answer, "diary")
	if err != nil {
		return page{}, err
	}
	p, material := page{Text: o.Text("diary"), Next: o.Text("next")}, textsOf(said)
	if n, _ := shared(p.Next, material); n == 0 || pressure.MatchString(p.Next) || check(p.Next, material, l, nextMost) != nil {
		p.Next = ""
	}
	if n, of := shared(p.Text, material); n < min(of/3, 3) {
		return page{}, unusable("it does not tell of what was said")
	}
	if firstPerson.MatchString(p.Text) && !someoneElse.MatchString(p.Text) && (user == "" || !strings.Contains(p.Text, user)) {
		return page{}, unusable("it tells the user's day as its own")
	}
	return p, check(p.Text, material, l, min(80+3*tokens.Count(material), entryMost))
}

// plainPage is the entry of a day of which the model wrote nothing usable: the user's own words.
func plainPage(said []memory.Message, l lang.Lang) page {
	quotes := lists.Map(fullest(said, lineTokens), func(m memory.Message) string { return prompt.Excerpt(prompt.Stored(m), lineTokens) })
	return page{Text: l.Pick("Today I was told: ", "今天对方说：") + strings.Join(quotes, " "), Plain: true}
}

// readCheckIn returns the message on t in answer, or nothing if the model chose not to speak.
func readCheckIn(answer string, t *topic, l lang.Lang) (string, error) {
	o, err := readObject(answer, "message", "send")
	if err != nil || o.Has("send") && !o.Bool("send") {
		return "", err
	}
	text, said := o.Text("message"), t.words()
	_, subject := cueOf(t, l)
	material := subject + "\n" + textsOf(said)
	if err := check(text, material, l, checkInMost); err != nil {
		return "", err
	}
	echoes := func(m memory.Message) bool {
		return m.Role != memory.Assistant && tokens.Count(m.Text) >= echoLeast && strings.HasPrefix(terms.Fold(text), terms.Fold(m.Text))
	}
	switch n, of := shared(text, material); {
	case t.shuns.Named(text):
		return "", unusable("it names what is not to be brought up")
	case pressure.MatchString(text):
		return "", unusable("it presses the user")
	case slices.ContainsFunc(said, echoes):
		return "", unusable("it repeats the user's words as its own")
	case theUser.MatchString(text) && !theUser.MatchString(textsOf(said)):
		return "", unusable("it speaks of the user, and not to them")
	case t.about == AboutSilence:
	case n == 0 && of > 0:
		return "", unusable("it does not name its subject")
	case t.about != AboutAgenda && t.about != AboutDay && !question.MatchString(text):
		return "", unusable("it tells, where it can only ask")
	}
	return text, nil
}
