package standing

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

// A Filter selects memories. The zero Filter selects all.
type Filter struct {
	From, To time.Time   // what happened, was planned for, or was first said from From up to To; either may be zero
	About    []string    // any one of these names or words
	Kind     memory.Kind // if not empty, only this kind
	Changes  bool        // only what no longer holds, and what took its place
}

// List returns, oldest first, the lines of all the memories that the rules allow and f selects, whatever their budget.
func (l *Library) List(ctx context.Context, r Rules, w prompt.Writer, f Filter) (lines []Line, err error) {
	s, err := l.snapshot(ctx, r.View)
	if err != nil {
		return nil, err
	}
	about := s.withAliases(f.About, r)
	for _, e := range s.all {
		if !s.shows(e, r) || e.Kind == memory.Chapter || f.Kind != "" && e.Kind != f.Kind {
			continue
		}
		changed, replacement := len(e.Supersedes) > 0 || e.Closed, s.byID[e.SupersededBy]
		within := f.covers(e) || f.Changes && replacement != nil && f.covers(replacement)
		if within && (!f.Changes || changed || e.level == sight.Past) && (about == nil || slices.ContainsFunc(about, e.mentions)) {
			lines = append(lines, e.line(w))
		}
	}
	return lines, nil
}

func (f Filter) covers(e *entry) bool {
	return slices.ContainsFunc([]memory.Span{{From: e.date, To: e.date.Add(1)}, e.Occurred, e.Planned}, func(s memory.Span) bool {
		return !s.IsZero() && s.To.After(f.From) && (f.To.IsZero() || s.From.Before(f.To))
	})
}

// mentions reports whether e holds a folded name, or each of its words in some form.
func (e *entry) mentions(name string) bool {
	wanted := terms.Of(name)
	if len(wanted) == 0 {
		return strings.Contains(e.folded, name)
	}
	own := terms.Of(e.folded)
	return !slices.ContainsFunc(wanted, func(term string) bool { return !slices.Contains(own, term) })
}

// withAliases folds the names, and adds the other names of the entities that they stand for.
func (s *snapshot) withAliases(names []string, r Rules) (all []string) {
	for _, name := range names {
		if name = terms.Fold(strings.TrimSpace(name)); name != "" {
			all = append(all, name)
		}
	}
	asked := slices.Clone(all)
	for _, e := range s.all {
		for _, entity := range e.Entities {
			known := append([]string{entity.Name}, entity.Aliases...)
			if slices.ContainsFunc(known, func(name string) bool { return slices.Contains(asked, terms.Fold(name)) }) && s.shows(e, r) {
				for _, name := range known {
					all = append(all, terms.Fold(name))
				}
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
