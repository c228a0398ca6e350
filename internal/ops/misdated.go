package ops

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/dates"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

// written matches a month, a day or a range of days as format 1's review wrote them, with any digits that touch it.
var written = regexp.MustCompile(`(\d*)((?:19|20)\d\d-[01]\d(?:-[0-3]\d)?)(?:~\d{4}-\d\d-\d\d)?(\d*)`)

// Misdated returns the current, unprotected memories whose summary has a date that its quotes may not bear out.
// Format 1's review wrote dates over all that looked like time words, even inside a name.
func Misdated(ctx context.Context, store *memory.Store, v memory.View) (found []memory.Memory, err error) {
	for m, err := range store.Memories(ctx, v, memory.MemoryQuery{Statuses: []memory.Status{memory.Active}}) {
		if err != nil {
			return nil, err
		}
		all := written.FindAllStringSubmatch(m.Summary, -1)
		if all == nil || sight.Of(m) != sight.Current || m.Protected || m.Kind == memory.Chapter {
			continue
		}
		messages, _, err := store.Index().Fetch(ctx, v, lists.Map(m.Evidence, func(e memory.Evidence) int64 { return e.Num }))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(all, func(date []string) bool {
			return !slices.ContainsFunc(m.Evidence, func(e memory.Evidence) bool {
				text := e.Quote + "\n" + messages[e.Num].Text
				return strings.Contains(text, date[0]) || date[1]+date[3] == "" && bearsOut(m, text, e.Time, date[2])
			})
		}) {
			found = append(found, m)
		}
	}
	return found, nil
}

// bearsOut reports whether text, said at a time, names the date in words that are not likely part of a name.
func bearsOut(m memory.Memory, text string, said time.Time, date string) bool {
	names := append(lists.Map(m.Entities, func(e memory.Entity) string { return e.Name }), m.Keywords...)
	today := said.Format(time.DateOnly)
	// Only a plan lies ahead, and a lasting fact is seldom about the very day.
	unlikely := date > today && m.Kind != memory.Thread || date == today && m.Kind != memory.Thread && m.Kind != memory.Episode
	for _, t := range slices.Concat(dates.Find(text, said, dates.Past), dates.Find(text, said, dates.Future)) {
		words := terms.Fold(text[t.Start:t.End])
		inName := slices.ContainsFunc(names, func(name string) bool {
			return terms.Fold(name) != words && strings.Contains(terms.Fold(name), words) && strings.Contains(text, name)
		})
		numeric := strings.ContainsAny(words, "0123456789")
		if strings.HasPrefix(t.From.Format(time.DateOnly), date) && (numeric || !inName && !unlikely) {
			return true
		}
	}
	return false
}
