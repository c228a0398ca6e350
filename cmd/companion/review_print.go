package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

// printChanges shows changes as a diff. A preview's new memories have no ids yet.
func (sh *shell) printChanges(changes []memory.Change, newIDs bool) {
	for _, c := range changes {
		before, after := c.Before, c.After
		switch {
		case after == nil:
			sh.printf("- %s %s: %s", before.ID, before.Kind, before.Summary)
			continue
		case before == nil:
			before = &memory.Memory{Status: memory.Active}
			id := ""
			if newIDs {
				id = after.ID + " "
			}
			sh.printf("+ %s%s: %s%s", id, after.Kind, after.Summary, sh.changeNotes(before, after))
		case after.Status == memory.Superseded && before.Status != after.Status:
			sh.printf("- %s %s: %s%s", after.ID, after.Kind, after.Summary, sh.changeNotes(before, after))
		default:
			sh.printf("~ %s %s: %s%s", after.ID, after.Kind, after.Summary, sh.changeNotes(before, after))
			if before.Summary != after.Summary {
				sh.printf(sh.text("    was: %s"), before.Summary)
			}
		}
		if after.Detail != before.Detail && after.Detail != "" {
			sh.printf("    %s", plain.OneLine(after.Detail))
		}
		for _, e := range after.Evidence {
			if !slices.ContainsFunc(before.Evidence, func(o memory.Evidence) bool { return o.Num == e.Num && o.Quote == e.Quote }) {
				sh.printf("    “%s” (%s, %s)", plain.OneLine(e.Quote), e.Message, e.Time.Format(time.DateOnly))
			}
		}
	}
}

// changeNotes lists what a change does beside the words.
func (sh *shell) changeNotes(before, after *memory.Memory) string {
	var notes []string
	note := func(when bool, format string, args ...any) {
		if when {
			notes = append(notes, fmt.Sprintf(sh.text(format), args...))
		}
	}
	flag := func(was, is bool, state string) {
		note(is && !was, "%s", sh.text(state))
		note(was && !is, "no longer %s", sh.text(state))
	}
	becomes := func(s memory.Status) bool { return after.Status == s && before.Status != s }
	note(becomes(memory.Pending), "waits for you")
	note(becomes(memory.Pending) && after.Conflicts != nil, "would replace %s", strings.Join(after.Conflicts, ", "))
	note(becomes(memory.Superseded), "replaced, kept as history")
	note(becomes(memory.Rejected), "rejected")
	note(becomes(memory.Active), "active")
	note(after.Subject != cmp.Or(before.Subject, memory.AboutUser), "about %s", after.Subject)
	note(!after.Occurred.From.Equal(before.Occurred.From) && !after.Occurred.IsZero(), "happened %s", after.Occurred.From.Format(time.DateOnly))
	note(!after.Planned.From.Equal(before.Planned.From) && !after.Planned.IsZero(), "planned for %s", after.Planned.From.Format(time.DateOnly))
	flag(before.Core, after.Core, "core")
	flag(before.Protected, after.Protected, "protected")
	flag(before.Frozen, after.Frozen, "frozen")
	flag(before.Closed, after.Closed, "closed")
	flag(before.Forgetting, after.Forgetting, "hidden until you confirm its erasure")
	for _, name := range (before.Labels ^ after.Labels).Names() {
		is := slices.Contains(after.Labels.Names(), name)
		flag(!is, is, fmt.Sprintf(sh.text("labelled %s"), name))
	}
	note(!slices.Equal(before.Links, after.Links), "links: %d", len(after.Links))
	note(before.Detail != "" && after.Detail == "", "detail released")
	if notes == nil {
		return ""
	}
	return " [" + strings.Join(notes, "; ") + "]"
}

func (sh *shell) estimateText(e review.Estimate) string {
	return fmt.Sprintf(sh.text("Messages to review: %d. Model calls: about %d. Tokens: about %d."), e.Messages, e.Calls, e.Tokens)
}

func (sh *shell) printReport(r review.Report) {
	if r.Messages+r.Left+r.SetAside == 0 {
		sh.printf("%s", sh.text("No message is waiting for review."))
		return
	}
	sh.printf(sh.text("Messages reviewed: %d. Changes: %d. Operations dropped: %d of %d. Model calls: %d. Tokens: %d."),
		r.Messages, r.Changed, len(r.Dropped), r.Proposed, r.Calls, r.Usage.Input+r.Usage.Output)
	if r.Left > 0 {
		sh.printf(sh.text("Messages left for another run: %d."), r.Left)
	}
}

func (sh *shell) noteDrop(d review.Drop, summary string) {
	sh.warnf(sh.text("dropped %s %q: %s"), d.Op, summary, strings.TrimPrefix(d.Reason, d.Op+": "))
}

func (sh *shell) printEntry(e memory.Entry, zone *time.Location) {
	state := ""
	if e.Undone {
		state = sh.text(" (undone)")
	} else if e.Final {
		state = sh.text(" (cannot be undone: something in it was forgotten)")
	}
	sh.printf("#%d  %s  %s%s", e.ID, e.Time.In(zone).Format(minuteLayout), e.By, state)
	sh.printChanges(e.Changes, true)
}

func (sh *shell) printJob(j memory.Job, now time.Time) {
	sh.printf(sh.text("#%d  %s  %-7s  messages %d/%d, calls %d, dropped %d/%d  %s"),
		j.ID, j.Updated.In(now.Location()).Format(minuteLayout), j.State, j.Messages-j.Left-j.SetAside, j.Messages, j.Calls, j.Dropped, j.Proposed, j.Scope.Pool)
	if j.Reason != "" {
		sh.printf("    %s", plain.OneLine(j.Reason))
	}
	if j.State == memory.JobQueued && j.Due.After(now) {
		sh.printf(sh.text("    next try: %s"), j.Due.In(now.Location()).Format(minuteLayout))
	}
}
