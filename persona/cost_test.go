package persona

import (
	"fmt"
	"math/rand/v2"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"
)

func cardOf(t *testing.T, entries int, key, more string) *File {
	entry := fmt.Sprintf(`{"keys":[%q],"content":"lore"%s}`, key, more)
	file, err := Read(strings.NewReader(`{"name":"Ada","books":[{"entries":[` + strings.Repeat(entry+",", entries-1) + entry + `]}]}`))
	is.New(t).NoErr(err)
	return file
}

func TestCostlyPatternsAreNotCompiled(t *testing.T) {
	for key, entries := range map[string]int{strings.Repeat(".{1000}", 140): 100, strings.Repeat(".{0,1000}", 20): 10, strings.Repeat(`\pL`, 300): 100} {
		file := cardOf(t, entries, "/"+key+"/", "")
		is.New(t).True(strings.Contains(strings.Join(file.Warnings, ""), fmt.Sprint(entries, " regular expression keys never match")))
		for _, e := range NewRenderer(file.Card).lore.entries {
			is.New(t).True(e.primary[0].pattern == nil)
		}
	}
	compiled := 0
	for _, e := range NewRenderer(cardOf(t, 400, "/.{700}/", "").Card).lore.entries {
		if e.primary[0].pattern != nil {
			compiled++
		}
	}
	is.New(t).Equal(compiled, maxPatternsCost/1400+1) // many that are allowed add up
}

func FuzzPatternCost(f *testing.F) {
	for _, source := range []string{`dragons?\b|龙`, `(a{3,9}b*){2,}`, `(?:a|bc?){0,40}`, `(?i)[a-z]+(|x)*`} {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		tree, err := syntax.Parse(source, syntax.Perl)
		if err != nil || costOf(tree) > maxPatternCost {
			return
		}
		cost := costOf(tree)
		program, err := syntax.Compile(tree.Simplify())
		if err == nil && len(program.Inst) > 3*cost+2 {
			t.Errorf("it costs %d, and has %d instructions", cost, len(program.Inst))
		}
	})
}

func talk(messages int, text func() string) (history []Message) {
	for i := range messages {
		history = append(history, Message{Role: []Role{User, Assistant}[(messages-1-i)%2], Text: text()})
	}
	return history
}

func scanOf(card *Card, history []Message) *scan {
	r := NewRenderer(card)
	return r.lore.newScan(&expander{r: r}, history)
}

func TestTimersDoNotReplayTheHistory(t *testing.T) {
	card := cardOf(t, 200, "/dragons?|龙/i", `,"sticky":4`).Card
	work := func(messages int) int {
		s := scanOf(card, talk(messages, func() string { return "今天天气不错, said the keeper" }))
		s.round(0)
		return s.work
	}
	is.New(t).True(work(400) > 0 && work(400) == work(10))
}

func TestATurnsWorkOnKeysIsBounded(t *testing.T) {
	card := cardOf(t, 150, "/.{0,700}x/", "").Card
	part := NewRenderer(card).Turn(Env{}, talk(2, func() string { return "x" + strings.Repeat("a", 4000) }))
	is.New(t).True(len(part.Lore) < 15)
	is.New(t).Equal(len(part.Lore)+part.LoreDropped, 150) // the trace tells of the rest
}

func TestTimersAgreeWithAReplay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		entry := Entry{Keys: []string{"moon"}, Content: "x", Sticky: random.IntN(6), Cooldown: 1 + random.IntN(6), Delay: random.IntN(4)}
		history := talk(1+random.IntN(40), func() string { return []string{"moon", "a", "b"}[random.IntN(3)] })
		onUntil, offUntil, now := -1, -1, len(history)
		for end := max(entry.Delay, 1); end < now; end++ {
			said := slices.ContainsFunc(history[max(end-2, 0):end], func(m Message) bool { return m.Text == "moon" })
			if end > offUntil && history[end-1].Role == User && said {
				onUntil, offUntil = end+entry.Sticky, end+entry.Sticky+entry.Cooldown
			}
		}
		s := scanOf(&Card{Books: []Book{{Entries: []Entry{entry}}}}, history)
		if sticky, cooling := s.timers(s.entries[0]); sticky != (now <= onUntil) || cooling != (now <= offUntil) {
			t.Fatalf("%+v in %v", entry, history)
		}
	}
}

func TestACardOfEmptyEntriesIsRefusedUnread(t *testing.T) {
	_, err := Read(strings.NewReader(`{"name":"Ada","books":[{"entries":[` + strings.Repeat("{},", 1<<20) + `{}]}]}`))
	is.New(t).True(strings.Contains(fmt.Sprint(err), "100000 items"))
}
