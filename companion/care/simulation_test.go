package care_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/memory"
)

// A simulation is a user's 90 days. It keeps its own account of what happened, apart from the code under test.
type simulation struct {
	*world
	random   *rand.Rand
	lines    []string
	wrote    []time.Time
	days     map[string]bool
	reached  []care.Message // what the user may have seen
	outcomes map[care.Status]int
	stopped  [2]time.Time
	crashed  bool
	second   bool // the other server is at work
}

func TestNinetyDays(t *testing.T) {
	if testing.Short() {
		t.Skip("takes minutes under the race detector")
	}
	for seed, c := range []struct {
		zone  string // New York's clock changes on 8 March, and Sydney's the other way on 5 April
		lines []string
	}{
		{"America/New_York", []string{"I passed, yay!", "you are useless, shut up", "I feel so sad today", "sorry about that", "haha, love you", "ok"}},
		{"Australia/Sydney", []string{"我考过了，太好了", "你真没用，闭嘴", "今天好难过", "对不起", "哈哈，喜欢你", "嗯"}},
	} {
		t.Run(c.zone, func(t *testing.T) {
			t.Parallel()
			s := &simulation{world: newWorld(t, c.zone, care.Options{}), random: rand.New(rand.NewPCG(uint64(seed), 90)),
				lines: c.lines, days: map[string]bool{}, outcomes: map[care.Status]int{}}
			s.deliver = s.flaky
			s.set(care.Change{Enabled: new(true), SilenceHours: new(6)})
			s.live()
			s.check()
		})
	}
}

// flaky is a channel that refuses, loses its answer, gives no receipt, or takes the program down.
func (s *simulation) flaky(_ context.Context, m care.Message) (bool, error) {
	roll := s.random.IntN(10)
	if roll < 3 {
		s.outcomes[care.Failed]++
		return false, care.ErrUndelivered
	}
	s.reached = append(s.reached, m)
	switch {
	case roll == 3, roll == 4 && s.second:
		s.outcomes[care.Unknown]++
		return false, errors.New("timed out")
	case roll == 4:
		s.outcomes[care.Unknown]++
		s.crashed = true
		return true, s.store.Close()
	case roll == 5:
		s.outcomes[care.Sent]++
		return false, nil
	}
	s.outcomes[care.Confirmed]++
	return true, nil
}

func (s *simulation) live() {
	start, second := s.now(), s.another(s.opts)
	for s.now().Sub(start) < 90*day {
		s.pass(time.Duration(10+s.random.IntN(100)) * time.Minute)
		switch today := int(s.now().Sub(start) / day); {
		case today >= 40 && today < 62, today >= 88: // away
		case today == 70 && s.stopped[0].IsZero():
			s.stopped[0] = s.write("please stop messaging me").Time
		case today == 77 && s.stopped[1].IsZero():
			s.stopped[1] = s.now()
			s.on()
		case s.random.IntN(14) == 0:
			s.talk()
		}
		scheduler := s.Scheduler
		if s.second = s.random.IntN(3) == 0; s.second {
			scheduler = second
		}
		if err := scheduler.Step(s.ctx); s.crashed {
			s.crashed = false
			s.open()
		} else if s.is.NoErr(err); s.random.IntN(60) == 0 {
			s.restart()
		}
	}
}

func (s *simulation) write(text string) memory.Message {
	m := s.say(text)
	s.wrote, s.days[m.Time.In(s.zone).Format(time.DateOnly)] = append(s.wrote, m.Time), true
	return m
}

func (s *simulation) talk() {
	line := s.lines[s.random.IntN(len(s.lines))]
	for range 1 + s.random.IntN(2) {
		s.checkMood()
		s.write(line)
	}
	s.checkMood()
	op := thread(s.now().Add(time.Duration(s.random.IntN(72)) * time.Hour))
	if op.Summary = fmt.Sprint(line, len(s.wrote)); s.random.IntN(2) == 0 {
		op.Subject = memory.AboutCompanion
	}
	s.learn(s.write(line), op)
}

func (s *simulation) checkMood() {
	state, err := s.engine.Mood(s.ctx, companion.Input{Scope: lin})
	s.is.NoErr(err)
	m, b := state.Mood, state.Bond
	for _, value := range []float64{m.Valence, m.Arousal, m.Dominance, b.Affection} {
		s.is.True(value >= -1 && value <= 1)
	}
	for _, value := range []float64{m.Fatigue, b.Playfulness, b.Sadness, b.Dependence, b.Longing} {
		s.is.True(value >= 0 && value <= 1)
	}
}

func (s *simulation) check() {
	ids, texts, perDay := map[string]bool{}, map[string]bool{}, map[string]int{}
	streak, longest := 0, 0
	for i, m := range s.reached {
		local := m.Time.In(s.zone)
		s.is.True(local.Hour() >= 8 && local.Hour() < 22) // none in the quiet hours
		s.is.True(!ids[m.ID] && !texts[m.Text])           // none twice
		ids[m.ID], texts[m.Text] = true, true
		perDay[local.Format(time.DateOnly)]++
		s.is.True(perDay[local.Format(time.DateOnly)] <= 2)                    // the daily cap
		s.is.True(m.Time.Before(s.stopped[0]) || !m.Time.Before(s.stopped[1])) // none after a "stop"

		n, _ := slices.BinarySearchFunc(s.wrote, m.Time, time.Time.Compare)
		heard := s.wrote[n-1]
		s.is.True(m.Time.Sub(heard) >= time.Hour)
		if streak++; i == 0 || heard.After(s.reached[i-1].Time) {
			streak = 1
		} else {
			s.is.True(streak <= 3 && m.Time.Sub(s.reached[i-1].Time) >= time.Duration(3*streak-4)*day) // two days, five, then silence
		}
		longest = max(longest, streak)
	}
	s.is.Equal(longest, 3)                                         // the back-off was reached,
	s.is.Equal(len(s.outcomes), 4)                                 // as was each outcome,
	s.is.Equal(slices.Max(slices.Collect(maps.Values(perDay))), 2) // and the cap

	filed := map[care.Status]int{care.Failed: s.outcomes[care.Failed]} // one letter stands for several failed tries
	for _, l := range s.outbox() {
		if s.is.Equal(ids[l.ID], l.Status != care.Failed); l.Status != care.Failed {
			filed[l.Status]++
		}
	}
	s.is.Equal(filed, s.outcomes)
	s.is.Equal(len(s.said()), s.outcomes[care.Confirmed])
	written := dates(s.diary(lin.View()))
	slices.Reverse(written)
	s.is.Equal(written, slices.Sorted(maps.Keys(s.days)))
	mood, err := s.engine.Mood(s.ctx, companion.Input{Scope: lin})
	s.is.NoErr(err)
	s.is.True(len(mood.Changes) > 50) // the mood that stayed in bounds did move
	s.t.Logf("%d messages from the user on %d days; deliveries: %v", len(s.wrote), len(s.days), s.outcomes)
}
