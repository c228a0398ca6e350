package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/memory"
)

func (sh *shell) listMemories(ctx context.Context, cmd *cli.Command, a *app.App, q memory.MemoryQuery, plain func(memory.Memory)) error {
	none := true
	for m, err := range a.Store.Memories(ctx, a.View(), q) {
		if errors.Is(err, memory.ErrInvalid) {
			return usagef(cmd, "%w", err)
		} else if err := show(sh, m, err, plain); err != nil {
			return err
		}
		none = false
	}
	if none && !sh.json {
		sh.notef("%s", sh.text("no memories; they come from `companion review` and `companion memory add`"))
	}
	return nil
}

// printMemoriesNow prints memories after a change, which may have been their erasure.
func (sh *shell) printMemoriesNow(ctx context.Context, a *app.App, ids []string) error {
	for _, id := range ids {
		m, err := a.Store.Memory(ctx, a.View(), id)
		if err = show(sh, m, err, sh.printMemoryLine); errors.Is(err, memory.ErrNotFound) {
			err = show(sh, map[string]any{"id": id, "forgotten": true}, nil, func(map[string]any) {
				sh.printf("%s  %s", id, sh.text("forgotten"))
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (sh *shell) printMemoryLine(m memory.Memory) {
	marks := m.Labels.Names()
	for _, flag := range []struct {
		set  bool
		name string
	}{
		{m.Core, "core"}, {m.Protected, "protected"}, {m.Frozen, "frozen"}, {m.Closed, "closed"},
		{m.Forgetting, "to be forgotten"}, {m.Fiction, "fiction"}, {m.Pool != "", m.Pool},
	} {
		if flag.set {
			marks = append(marks, flag.name)
		}
	}
	marks = append(marks, prompt.Marks(m, sh.config.Pick)...)
	text := m.Summary
	if len(marks) > 0 {
		text += " [" + strings.Join(marks, ", ") + "]"
	}
	sh.printf("%s  %-10s  %-10s  %s", m.ID, m.Kind, m.Status, plain.OneLine(text))
}

func (sh *shell) printMemoryPage(a *app.App, m memory.Memory) {
	zone := a.Now().Location()
	span := func(s memory.Span) string {
		switch hour, minute, _ := s.From.Clock(); {
		case s.IsZero():
			return ""
		case hour == 0 && minute == 0 && s.To.Sub(s.From) >= 23*time.Hour: // whole days, as the speaker's calendar had them
			return strings.Join(slices.Compact([]string{s.From.Format(time.DateOnly), s.To.Add(-time.Hour).Format(time.DateOnly)}), " - ")
		}
		return s.From.In(zone).Format(minuteLayout) + " - " + s.To.In(zone).Format(minuteLayout)
	}
	sh.printMemoryLine(m)
	for _, row := range [][2]string{
		{"detail", m.Detail}, {"about", m.Subject}, {"attribute", m.Attribute},
		{"keywords", strings.Join(m.Keywords, ", ")}, {"situations", strings.Join(m.Situations, "; ")},
		{"occurred", span(m.Occurred)}, {"planned", span(m.Planned)},
		{"supersedes", strings.Join(m.Supersedes, " ")}, {"superseded by", m.SupersededBy},
		{"conflicts with", strings.Join(m.Conflicts, " ")}, {"linked to", strings.Join(m.Links, " ")},
	} {
		if row[1] != "" {
			sh.printf("    %s: %s", sh.text(row[0]), plain.OneLine(row[1]))
		}
	}
	sh.printQuotes(a, m)
}

func (sh *shell) printQuotes(a *app.App, m memory.Memory) {
	for _, e := range m.Evidence {
		sh.printf("    > %s  (%s, %s, %s)", plain.OneLine(e.Quote), plain.OneLine(cmp.Or(e.Speaker, string(e.Role))),
			e.Time.In(a.Now().Location()).Format(time.DateOnly), plain.OneLine(e.Message))
	}
}
