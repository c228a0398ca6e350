package companion

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/remind"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/internal/tools"
)

const (
	daysAhead = 7 // from when a birthday is in the prompt
	maxDays   = 4
)

// mayRemind reports whether the model may set reminders. A caller with such a tool of its own keeps the job.
func (e *Engine) mayRemind(s setting) bool {
	return !e.opts.NoTools && !e.opts.NoReminders && !s.card.MemoryOnly &&
		!slices.ContainsFunc(e.callerTools(s), func(t model.Tool) bool { return tools.Reminds(t.Name) })
}

func (e *Engine) book(turn TurnInfo) remind.Book {
	return remind.Book{Store: e.store, View: turn.View, Now: turn.Time, SpeakerID: turn.Speaker.ID, ForModel: true}
}

func (e *Engine) runReminderTool(ctx context.Context, x exchange, call model.ToolCall) (tools.Result, error) {
	if len(x.History.Said) == 0 && call.Name != tools.ListReminders {
		return tools.Result{}, fmt.Errorf("%w: nothing was changed: only the user can ask for that", tools.ErrCall)
	} else if x.Placed == nil && call.Name == tools.SetReminder {
		return tools.Result{}, errBehind
	}
	owner, err := e.store.Owner(ctx, x.View)
	if err != nil {
		return tools.Result{}, err
	}
	// A turn that has been through JSON has only the offset of its zone.
	x.Time = x.Time.In(owner.Location(e.zone()))
	return tools.Reminders{Book: e.book(x.TurnInfo), Language: lang.FromTag(x.Language), Turn: x.Placed,
		Reaches: e.opts.Reaches != nil && e.opts.Reaches(x.View.Scope.Owner)}.Run(ctx, call.Name, call.Arguments)
}

// zone returns that of owners who have none.
func (e *Engine) zone() *time.Location { return cmp.Or(e.opts.Zone, e.opts.Now().Location()) }

// daysNote words the birthdays and anniversaries that are near.
func (e *Engine) daysNote(ctx context.Context, q NoteQuery) (note Note, err error) {
	if q.MemoryErr != nil || q.Persona.MemoryOnly || q.Persona.NoTime {
		return note, nil //nolint:nilerr // the input stage reports it
	}
	days, err := e.library.Days(ctx, q.rules, daysAhead)
	days = slices.DeleteFunc(days, func(d standing.Day) bool { return d.SpeakerID != q.Speaker.ID })
	if len(days) == 0 {
		return note, err
	}
	var items []string
	for _, d := range lists.First(days, maxDays) {
		items = append(items, q.writer().ComingDay(d.Summary, d.Date, d.In, d.Died || d.Over))
		note.Quotes = append(note.Quotes, Quote{d.Num, d.Labels, d.Summary})
	}
	note.Text, note.Detail = q.writer().ComingDays(items), fmt.Sprintf("days that are near: %d", len(days))
	return note, nil
}
