package care

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/dates"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

// A Day is the next turn of a birthday, an anniversary or another day that comes round each year.
type Day struct {
	Date    string        `json:"date"` // as 2006-01-02
	In      int           `json:"in"`   // days from the user's today
	Memory  string        `json:"memory"`
	Summary string        `json:"summary"`
	Yearly  memory.Yearly `json:"yearly"`
	Sad     bool          `json:"sad,omitempty"` // it is about someone who has died, or a relation that has ended
}

// Days returns the owner's days that v may see, each on its next date, the nearest first. Those under a boundary are left out.
func (s *Scheduler) Days(ctx context.Context, v memory.View) ([]Day, error) {
	const lunarLeapYear = 385 // days
	u, err := s.user(ctx, v)
	var days []standing.Day
	if err == nil {
		days, err = s.library.Days(ctx, standing.Rules{View: v, Now: s.now(u), Sensitive: true}, lunarLeapYear)
	}
	if err != nil {
		return nil, fmt.Errorf("list the coming days: %w", err)
	}
	return lists.NotNil(lists.Map(days, func(d standing.Day) Day {
		return Day{d.Date.Format(time.DateOnly), d.In, d.ID, d.Summary, d.Yearly, d.Died || d.Over}
	})), nil
}

// today returns a day that has come round, unless the user has been told of it in a talk today.
// The day of a relation that has ended is left alone.
func (x search) today(ctx context.Context) (*topic, error) {
	days, err := x.library.Days(ctx, standing.Rules{View: x.all, Now: x.now, Sensitive: true}, 0)
	for _, d := range days {
		t := &topic{key: d.ID + " " + d.Date.Format(time.DateOnly), about: AboutDay, sad: d.Died, shuns: x.sore.bounds}
		if x.raised(t.key) || d.Over && !d.Died || slices.ContainsFunc(d.Scenes, talk.InGroup) {
			continue
		}
		m, err := x.store.Memory(ctx, x.all, d.ID)
		if err != nil {
			return nil, unlessGone(err)
		}
		t.memory = &m
		if placed, err := x.placeDay(ctx, t); err != nil {
			return nil, err
		} else if !placed {
			continue
		}
		if last, err := x.addRecentWords(ctx, t); err != nil || !dates.Day(last.In(x.now.Location())).Equal(d.Date) {
			return t, err
		}
	}
	return nil, err
}

// placeDay gives t the place where its day came up or, for one that was typed or imported, where they last talked.
func (x search) placeDay(ctx context.Context, t *topic) (bool, error) {
	if live, err := x.locate(ctx, t); live || err != nil {
		return live, err
	}
	last, err := x.lastTalk(ctx)
	if last == nil {
		return false, err
	}
	t.place = place{memory.Scope{Owner: x.user.id, Pool: last.Pool}, last.Scene, last.Persona}
	return t.view(x.pace.Avoid).Allows(t.memory.Access()), nil
}
