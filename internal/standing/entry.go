package standing

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

// planLife is how long after its date a plan with no known outcome still counts as part of life now.
const planLife = 30 * 24 * time.Hour

// An entry is a memory without its quotes, and with what selecting it needs. It never changes.
type entry struct {
	memory.Memory
	access  memory.Access
	level   sight.Level
	date    time.Time // when it happened, or else was first said
	quotes  []int64
	typed   bool   // the user wrote it as a note or a correction
	text    string // for a line
	cost    int    // of text
	chinese bool
	folded  string // its summary and names, for searching

	day memory.Yearly // its own, or the one that its summary names
}

func newEntry(m memory.Memory) *entry {
	e := &entry{access: m.Access(), level: sight.Of(m), date: m.Mentioned, text: m.Summary, chinese: lang.Of(m.Summary) == lang.Chinese}
	for _, quote := range m.Evidence {
		e.quotes, e.typed = append(e.quotes, quote.Num), e.typed || quote.Session == memory.NoteSession
		if quote.Time.Before(e.date) {
			e.date = quote.Time
		}
	}
	if e.day = m.Yearly; e.day.Month == 0 {
		e.day = unmarkedDay(m)
	}
	e.date = cmp.Or(m.Occurred.From, e.date, m.Created)
	if m.Detail != "" && (m.Kind == memory.Chapter || m.Kind == memory.Expression) {
		e.text += " — " + m.Detail
	}
	e.text = prompt.Defuse(plain.OneLine(e.text))
	names := append([]string{m.Summary, m.Subject, m.Attribute}, m.Keywords...)
	for _, entity := range m.Entities {
		names = append(append(names, entity.Name), entity.Aliases...)
	}
	e.cost, e.folded = tokens.Count(e.text), terms.Fold(strings.Join(names, "\n"))
	m.Evidence, m.Detail, m.Situations = nil, "", nil
	e.Memory = m
	return e
}

func (e *entry) essential() bool {
	return e.Core || e.Kind == memory.Profile || e.Kind == memory.Boundary
}

// A section is a part of the standing memory. They stand in this order, so that it grows at its end.
type section int

const (
	boundaries section = iota
	aboutUser
	aboutOthers
	phrases
	plans
	story
)

func (e *entry) section(now time.Time) section {
	switch {
	case e.level == sight.Past, e.Closed, e.Kind == memory.Episode, e.Kind == memory.Chapter:
		return story
	case e.Kind == memory.Boundary:
		return boundaries
	case e.Kind == memory.Thread && now.Sub(cmp.Or(e.Planned.To, e.Mentioned)) > planLife:
		return story
	case e.Kind == memory.Thread:
		return plans
	case e.Kind == memory.Expression:
		return phrases
	case e.Kind == memory.Relation, e.SpeakerID != "", e.Subject != memory.AboutUser && e.Subject != "":
		return aboutOthers
	}
	return aboutUser
}

// prefix words all of e's line that comes before its text. Marks stand there so that no text can forge one.
func (e *entry) prefix(w prompt.Writer) string {
	pick := w.Language.Pick
	parts := []string{"-", w.Date(e.date)}
	if !e.Occurred.IsZero() {
		parts[1] = w.Days(e.Occurred)
	}
	mark := func(on bool, english, chinese string) {
		if on {
			parts = append(parts, "["+pick(english, chinese)+"]")
		}
	}
	past := e.level == sight.Past
	mark(past, "past", "已过时")
	mark(e.Ended, "ended", "已结束")
	mark(e.Died, "has died", "已去世")
	mark(e.Labels&memory.Sensitive != 0, "private", "私密")
	mark(e.Kind == memory.Chapter, "summary", "概述")
	mark(e.Subject == memory.AboutCompanion, "yours", "你自己的")
	mark(e.Closed && !past, "closed", "已了结")
	if !e.Planned.IsZero() {
		mark(true, "planned for "+w.Days(e.Planned), "计划于 "+w.Days(e.Planned))
	}
	if y := e.Yearly; y.Month != 0 {
		day := fmt.Sprintf("%02d-%02d", y.Month, y.Day)
		mark(!y.Lunar, "every year on "+day, "每年 "+day)
		mark(y.Lunar, "every lunar year on "+day, "每年农历 "+day)
	}
	if e.SpeakerID != "" {
		parts = append(parts, prompt.Who(e.SpeakerID, ""))
	}
	return strings.Join(parts, " ") + " "
}
