package care_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

// A bell is one time of one reminder, as the test has worked it out by itself.
type bell struct {
	id  string
	due int64
}

// A trouble is what goes wrong for a while.
type trouble int

const (
	calm trouble = iota
	serversDown
	channelRefuses
	crashWhileWording
	crashBeforeDelivery // once the letter is filed
	crashAfterDelivery  // before that is written down
	troubles
)

// A season is two servers on one store, and all that happens to their reminders.
type season struct {
	*world
	random  *rand.Rand
	bells   []bell // in order of time
	stores  [2]*memory.Store
	servers [2]*care.Scheduler

	trouble trouble
	crashed [2]bool
	came    map[bell][]care.Message
	lost    map[bell]bool // a crash took it between filing and delivery
}

func (s *season) start(i int) {
	store, err := memory.Open(s.ctx, s.path, &memory.Options{Now: s.now})
	s.is.NoErr(err)
	crashIf := func(when trouble) bool {
		s.mu.Lock()
		crash := s.trouble == when && !s.crashed[i]
		s.crashed[i] = s.crashed[i] || crash
		s.mu.Unlock()
		if crash {
			store.Close()
		}
		return crash
	}
	m := modeltest.NewModel()
	m.Respond(func(*model.Request) modeltest.Reply { crashIf(crashWhileWording); return modeltest.Fail(500, "down") })
	s.stores[i], s.crashed[i] = store, false
	s.servers[i] = care.New(store, m, &care.Options{Now: s.now, NoTrace: true, Channels: []care.Channel{
		care.ChannelFunc(func(_ context.Context, m care.Message) (bool, error) {
			if s.trouble == channelRefuses {
				return false, care.ErrUndelivered
			}
			b, lost := bell{m.Reminder, m.Due.Unix()}, crashIf(crashBeforeDelivery)
			m.Time = s.now()
			s.mu.Lock()
			if s.lost[b] = s.lost[b] || lost; !lost {
				s.came[b] = append(s.came[b], m)
			}
			s.mu.Unlock()
			crashIf(crashAfterDelivery)
			return true, nil
		})}})
}

// tick sets the clock, has both servers look at once, and starts again those that crashed.
func (s *season) tick(at time.Time) {
	if s.pass(at.Sub(s.now())); s.trouble == serversDown {
		return
	}
	var errs [2]error
	var both sync.WaitGroup
	for i, server := range s.servers {
		both.Go(func() { errs[i] = server.SendReminders(s.ctx) })
	}
	both.Wait()
	for i, err := range errs {
		if s.crashed[i] {
			s.start(i)
		} else {
			s.is.NoErr(err)
		}
	}
}

// settleIn gives a user in zone some reminders, and lists their bells up to end.
func (s *season) settleIn(name string, end time.Time) {
	zone, err := time.LoadLocation(name)
	s.is.NoErr(err)
	v := memory.Scope{Owner: name}.View()
	s.is.NoErr(s.store.SetOwner(s.ctx, v, memory.Owner{Zone: name}))
	add := func(first, repeat string, rings func(n int, t time.Time) bool) {
		r, err := s.AddReminder(s.ctx, v, care.ReminderRequest{Text: "喝水", At: first, Repeat: repeat})
		s.is.NoErr(err)
		t, err := time.ParseInLocation("2006-01-02T15:04", first, zone)
		s.is.NoErr(err)
		for n := 0; t.AddDate(0, 0, n).Before(end); n++ {
			if rings(n, t.AddDate(0, 0, n)) {
				s.bells = append(s.bells, bell{r.ID, t.AddDate(0, 0, n).Unix()})
			}
		}
	}
	add("2026-03-04T07:00", "daily", func(int, time.Time) bool { return true })
	add("2026-03-10T07:00", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU", func(n int, _ time.Time) bool { return n%14 == 0 })
	add("2026-03-04T23:30", "FREQ=MONTHLY;BYMONTHDAY=-1", func(_ int, t time.Time) bool { return t.AddDate(0, 0, 1).Day() == 1 })
	for range 20 {
		once := time.Date(2026, 3, 4+s.random.IntN(85), 4+s.random.IntN(20), s.random.IntN(60), 0, 0, time.UTC)
		add(once.Format("2006-01-02T15:04"), "", func(n int, _ time.Time) bool { return n == 0 })
	}
}

func TestNinetyDaysOfReminders(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &season{world: reminding(t), random: rand.New(rand.NewPCG(seed, 90)), came: map[bell][]care.Message{}, lost: map[bell]bool{}}
			end := s.now().Add(90 * day)
			s.settleIn("America/New_York", end) // the clocks change on 8 March
			s.settleIn("Europe/Berlin", end)    // and on 29 March
			slices.SortFunc(s.bells, func(a, b bell) int { return int(a.due - b.due) })
			for i := range s.servers {
				s.start(i)
				t.Cleanup(func() { s.stores[i].Close() })
			}

			onTime, overtaken, met := map[bell]bool{}, map[bell]bool{}, map[trouble]int{}
			for i := 0; i < len(s.bells); {
				// A spell covers the next few bells, and is followed by calm.
				first, spell := i, calm
				if s.random.IntN(2) == 0 {
					spell = trouble(s.random.IntN(int(troubles)))
				}
				n := 1
				if spell == serversDown || spell == channelRefuses {
					n += s.random.IntN(5)
				}
				s.trouble, met[spell] = spell, met[spell]+1
				for ; i < len(s.bells) && (i < first+n || s.bells[i].due-s.bells[i-1].due < 1200); i++ {
					if due := time.Unix(s.bells[i].due, 0); due.After(s.now()) {
						s.tick(due.Add(-time.Millisecond))
						s.tick(due.Add(time.Duration(s.random.IntN(500)) * time.Millisecond))
					}
					onTime[s.bells[i]] = spell == calm
					for _, earlier := range s.bells[first:i] {
						overtaken[earlier] = overtaken[earlier] || earlier.id == s.bells[i].id
					}
				}
				s.trouble = calm
				s.tick(s.now().Add(time.Minute))
				s.tick(s.now().Add(11 * time.Minute))
			}

			late, lost, skipped := 0, 0, 0
			for _, b := range s.bells {
				came, due := s.came[b], time.Unix(b.due, 0)
				delete(s.came, b)
				switch {
				case len(came) == 0 && s.lost[b]:
					lost++
				case len(came) == 0 && overtaken[b]:
					skipped++
				case len(came) != 1:
					t.Errorf("%v came %d times", due, len(came))
				case came[0].Time.Before(due), onTime[b] && came[0].Time.Sub(due) > 5*time.Second:
					t.Errorf("%v came at %v", due, came[0].Time)
				case came[0].Time.Sub(due) > 5*time.Second != strings.Contains(came[0].Text, "晚了"):
					t.Errorf("%v came at %v as %q", due, came[0].Time, came[0].Text)
				case came[0].Late:
					late++
				}
			}
			s.is.Equal(len(s.came), 0)                     // nothing came that was not asked for
			s.is.Equal(len(met), int(troubles))            // the run met every trouble
			s.is.True(late > 0 && lost > 0 && skipped > 0) // and each left its mark
			t.Logf("%d times: %d late, %d overtaken by their next time, %d lost in a crash", len(s.bells), late, skipped, lost)
		})
	}
}
