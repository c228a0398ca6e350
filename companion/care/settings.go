package care

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/companion-go/companion/internal/problem"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

// Settings are an owner's terms for being written to. They hold across all personas and pools.
type Settings struct {
	Enabled bool `json:"enabled"`
	// Nothing is sent from QuietFrom until QuietUntil on the owner's clock, by
	// default "22:00" and "08:00". If the two are equal there are no quiet hours.
	QuietFrom    string        `json:"quiet_from"`
	QuietUntil   string        `json:"quiet_until"`
	DailyCap     int           `json:"daily_cap"`     // messages in a day: 1 to 12, by default 2
	SilenceHours int           `json:"silence_hours"` // before it writes with no date to go by: 1 to 336, by default 48
	Avoid        memory.Labels `json:"avoid"`         // what has one of these labels is never brought up
}

const (
	maxDailyCap     = 12
	maxSilenceHours = 14 * 24
	clockLayout     = "15:04"
)

func defaultSettings() Settings {
	return Settings{QuietFrom: "22:00", QuietUntil: "08:00", DailyCap: 2, SilenceHours: 48}
}

// A Change sets those [Settings] that are not nil.
type Change struct {
	Enabled      *bool          `json:"enabled,omitempty"`
	QuietFrom    *string        `json:"quiet_from,omitempty"`
	QuietUntil   *string        `json:"quiet_until,omitempty"`
	DailyCap     *int           `json:"daily_cap,omitempty"`
	SilenceHours *int           `json:"silence_hours,omitempty"`
	Avoid        *memory.Labels `json:"avoid,omitempty"`
}

// ErrNarrowView is returned when a view that hides part of its owner's data would change their settings.
var ErrNarrowView = errors.New("a narrowed view may only turn check-ins off")

// Configure changes the settings of v's owner. Any view may turn check-ins off; for more, one that
// is narrowed gives [ErrNarrowView]. A bad value gives [memory.ErrInvalid], and changes nothing.
func (s *Scheduler) Configure(ctx context.Context, v memory.View, c Change) (State, error) {
	onlyOff := c.Enabled != nil && !*c.Enabled && c == Change{Enabled: c.Enabled}
	if !onlyOff && (len(v.Scenes) > 0 || v.Deny != 0 || v.Persona != "" || v.Scope.Pool != "" && !v.EveryPool) {
		return State{}, ErrNarrowView
	}
	u, err := s.user(ctx, v)
	if err != nil {
		return State{}, err
	}
	err = s.updatePace(ctx, u, func(p *pace) (err error) {
		// A "stop" that has not been read yet must neither be lost nor undo this change.
		if err := s.readNewMessages(ctx, u, p); err != nil {
			return err
		}
		was := p.Enabled
		if p.Settings, err = c.applyTo(p.Settings); err != nil {
			return err
		}
		p.record.Due = s.opts.Now()
		if p.Enabled && !was {
			if err := talk.Stops.Delete(ctx, s.store, memory.Scope{Owner: v.Scope.Owner}, talk.StopKey); err != nil {
				return err
			}
			return s.restartPace(ctx, u, p)
		}
		return nil
	})
	if err != nil {
		return State{}, fmt.Errorf("set check-ins: %w", err)
	}
	return s.State(ctx, v)
}

func (c Change) applyTo(s Settings) (Settings, error) {
	from, fromErr := readClock("quiet_from", *cmp.Or(c.QuietFrom, &s.QuietFrom))
	until, untilErr := readClock("quiet_until", *cmp.Or(c.QuietUntil, &s.QuietUntil))
	s = Settings{Enabled: *cmp.Or(c.Enabled, &s.Enabled), QuietFrom: from, QuietUntil: until, Avoid: *cmp.Or(c.Avoid, &s.Avoid),
		DailyCap: *cmp.Or(c.DailyCap, &s.DailyCap), SilenceHours: *cmp.Or(c.SilenceHours, &s.SilenceHours)}
	return s, cmp.Or(fromErr, untilErr, within("daily_cap", s.DailyCap, maxDailyCap), within("silence_hours", s.SilenceHours, maxSilenceHours))
}

func within(name string, n, most int) error {
	if n < 1 || n > most {
		return problem.Range(fmt.Errorf("%w: %s must be from 1 to %d", memory.ErrInvalid, name, most), name, 1, most)
	}
	return nil
}

// readClock returns a time of day as "08:00". It takes "8:00", "8" and full-width forms too.
func readClock(name, text string) (string, error) {
	text = strings.TrimSpace(width.Narrow.String(text))
	if !strings.Contains(text, ":") {
		text += ":00"
	}
	if text == "24:00" {
		text = "00:00"
	}
	t, err := time.Parse(clockLayout, text)
	if err != nil {
		return "", problem.Want(fmt.Errorf("%w: %s must be a time of day such as 22:30", memory.ErrInvalid, name), name, "clock")
	}
	return t.Format(clockLayout), nil
}

// quiet reports whether t, which is in the owner's zone, falls in the quiet hours.
func (s Settings) quiet(t time.Time) bool {
	clock := t.Format(clockLayout)
	if s.QuietFrom <= s.QuietUntil {
		return s.QuietFrom <= clock && clock < s.QuietUntil
	}
	return s.QuietFrom <= clock || clock < s.QuietUntil
}

// awake returns the first moment from t on that is outside the quiet
// hours. It goes by minutes, since a clock that changes skips or repeats some.
func (s Settings) awake(t time.Time) time.Time {
	for s.quiet(t) {
		t = t.Truncate(time.Minute).Add(time.Minute)
	}
	return t
}
