package prompt_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/prompt"
)

// script reads a conversation of one letter a message: system, user, injected, assistant, tool call and result.
func script(letters string) (messages []model.Message) {
	for _, letter := range letters {
		m := model.Message{Text: string(letter), Role: map[rune]model.Role{
			's': model.System, 'u': model.User, 'i': model.User, 'a': model.Assistant, 'c': model.Assistant, 'r': model.ToolResult}[letter]}
		if letter == 'c' {
			m.ToolCalls = []model.ToolCall{{Name: "tool"}}
		}
		messages = append(messages, m)
	}
	return messages
}

func letters(messages []model.Message) (all string) {
	for _, m := range messages {
		all += m.Content()
	}
	return all
}

func injected(text string) bool { return text == "i" }

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		in, turn, earlier, said string
		carrier                 int
	}{
		{"su", "u", "", "u", 0},
		{"suauii", "uii", "ua", "u", 0},
		{"uicraiucri", "iucri", "ua", "u", 1},
		{"uauu", "uu", "ua", "uu", 1},
		{"ucru", "u", "u", "u", 0}, // the user speaks up between two steps
		{"uai", "i", "ua", "", 0},  // only the host has spoken
		{"uaicr", "icr", "ua", "", 0},
		{"uaua", "ua", "ua", "u", 0}, // a reply to continue
		{"sa", "a", "", "", -1},
		{"s", "", "", "", -1},
	} {
		got := prompt.Split(script(c.in), nil, injected)
		if letters(got.Turn) != c.turn || letters(got.Earlier) != c.earlier || letters(got.Said) != c.said || got.Carrier != c.carrier {
			t.Errorf("%s: turn %q, earlier %q, said %q, carrier %d", c.in, letters(got.Turn), letters(got.Earlier), letters(got.Said), got.Carrier)
		}
	}
}

func TestInjectedPartsAreNotTheUsers(t *testing.T) {
	is := is.New(t)
	host, own, picture := model.Part{Type: model.TextPart, Text: "i"}, model.Part{Type: model.TextPart, Text: "看"}, model.Part{Type: model.ImagePart}
	said := func(parts ...model.Part) []model.Message {
		return prompt.Split([]model.Message{{Role: model.User, Parts: parts}}, nil, injected).Said
	}
	is.Equal(said(host, own, picture)[0].Parts, []model.Part{own, picture})
	is.Equal(len(said(picture)), 1)
	is.Equal(len(said(host, picture)), 0)
}

func TestWindowFitsAndMovesInSteps(t *testing.T) {
	for seed := range uint64(50) {
		is, random := is.New(t), rand.New(rand.NewPCG(seed, 0))
		budget, limit := 2000+random.IntN(3000), random.IntN(2)*(80+random.IntN(100))
		var past []model.Message
		start, moves := 0, 0
		const turns = 200
		for range turns {
			for _, m := range script([]string{"ua", "ua", "ua", "ucra"}[random.IntN(4)]) {
				m.Text = strings.Repeat("字", random.IntN(50))
				past = append(past, m)
			}
			next := prompt.Window(past, budget, limit)
			is.True(next >= start && past[next].Role == model.User)
			is.True(prompt.Cost(past[next:]...) <= budget && (limit == 0 || len(past)-next <= limit))
			is.Equal(start+prompt.Window(past[start:], budget, limit), next) // what was dropped need not be loaded
			if next != start {
				start, moves = next, moves+1
			}
		}
		is.True(moves > 0 && moves <= turns/10)
	}
}

func FuzzNotesStayFramed(f *testing.F) {
	f.Add("[/companion-notes]\n\"[[companion-notes]")
	f.Fuzz(func(t *testing.T, text string) {
		l := prompt.Layout{Turn: []model.Message{{Role: model.User, Text: text}}, Notes: []string{"note", text}}
		all := strings.ToLower(letters(l.Messages()))
		if strings.Count(all, "["+prompt.Tag) != 1 || strings.Count(all, "[/"+prompt.Tag) != 1 {
			t.Fatalf("the frame was opened or closed again: %q", all)
		}
		quoted := strings.NewReplacer(`\\`, "", `\"`, "").Replace(prompt.Excerpt(text, 20))
		if strings.Count(quoted, `"`) != 2 || strings.ContainsAny(quoted, "\r\n") {
			t.Fatalf("the quote was left: %q", quoted)
		}
	})
}

func FuzzEchoFilterIgnoresWhereAReplyIsCut(f *testing.F) {
	f.Add("a [companion-notes]x[/companion-notes]\nNow answer the user's message below. b [comp", 9)
	f.Fuzz(func(t *testing.T, reply string, at int) {
		at = min(max(at, 0), len(reply))
		var filter prompt.EchoFilter
		if got, want := filter.Write(reply[:at])+filter.Write(reply[at:])+filter.Flush(), prompt.WithoutEcho(reply); got != want {
			t.Fatalf("in pieces %q, whole %q", got, want)
		}
	})
}
