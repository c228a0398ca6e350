package remind_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/remind"
	"github.com/companion-go/companion/memory"
)

const layout = "2006-01-02 15:04-07"

// noon returns that of Monday 2 March 2026 in a zone.
func noon(t testing.TB, name string) time.Time {
	zone, err := time.LoadLocation(name)
	is.New(t).NoErr(err)
	return time.Date(2026, 3, 2, 12, 0, 0, 0, zone)
}

func book(t *testing.T) remind.Book {
	store, err := memory.Open(t.Context(), filepath.Join(t.TempDir(), "memory.db"), nil)
	is.New(t).NoErr(err)
	t.Cleanup(func() { store.Close() })
	return remind.Book{Store: store, View: memory.Scope{Owner: "小林"}.View()}
}

func TestTimes(t *testing.T) {
	const china, york, berlin = "Asia/Shanghai", "America/New_York", "Europe/Berlin"
	b := book(t)
	for _, c := range []struct{ zone, at, repeat, want string }{
		{china, "+1h30m", "", "2026-03-02 13:30+08"},
		{china, "7:00", "", "2026-03-03 07:00+08"},
		{china, "2026-03-02T05:00:00Z", "", "2026-03-02 13:00+08"},
		{china, "明天下午三点", "", "2026-03-03 15:00+08"},
		{york, "tomorrow at 9am", "", "2026-03-03 09:00-05"},
		{china, "lunar 08-15T09:00", "RSCALE=CHINESE;FREQ=YEARLY", "2026-09-25 09:00+08, 2027-09-15 09:00+08, 2028-10-03 09:00+08"},
		{china, "lunar 12-30T20:00", "RSCALE=CHINESE;FREQ=YEARLY;BYMONTHDAY=-1", "2027-02-05 20:00+08, 2028-01-25 20:00+08, 2029-02-12 20:00+08"},
		{china, "2026-03-02 08:00", "RSCALE=CHINESE;FREQ=MONTHLY;BYMONTHDAY=15,1", "2026-03-03 08:00+08, 2026-03-19 08:00+08, 2026-04-02 08:00+08"},
		{china, "2026-03-02T20:00", "FREQ=MONTHLY;BYMONTHDAY=-1", "2026-03-31 20:00+08, 2026-04-30 20:00+08, 2026-05-31 20:00+08"},
		{china, "lunar 08-15T09:00", "yearly", "2026-09-25 09:00+08, 2027-09-15 09:00+08, 2028-10-03 09:00+08"},
		{china, "lunar 08-15T09:00", "daily", "2026-09-25 09:00+08, 2026-09-26 09:00+08, 2026-09-27 09:00+08"},
		{china, "2027-01-31T09:00", "monthly", "2027-01-31 09:00+08, 2027-02-28 09:00+08, 2027-03-31 09:00+08"},
		{china, "2027-01-05T09:00", "FREQ=MONTHLY;BYMONTHDAY=30", "2027-01-30 09:00+08, 2027-02-28 09:00+08, 2027-03-30 09:00+08"},
		{china, "2028-02-29T09:00", "yearly", "2028-02-29 09:00+08, 2029-02-28 09:00+08, 2030-02-28 09:00+08"},
		{china, "2026-03-02T07:00", "RRULE:FREQ=DAILY;UNTIL=20260304", "2026-03-03 07:00+08, 2026-03-04 07:00+08"},
		{china, "16:00", "FREQ=HOURLY;INTERVAL=2;BYHOUR=10,16;BYDAY=MO,WE;COUNT=2", "2026-03-02 16:00+08, 2026-03-04 10:00+08"},
		{york, "2026-03-07T02:30", "daily", "2026-03-07 02:30-05, 2026-03-08 03:30-04, 2026-03-09 02:30-04"},
		{york, "2026-03-08T01:00", "hourly", "2026-03-08 01:00-05, 2026-03-08 03:00-04, 2026-03-08 04:00-04"},
		{york, "2026-11-01T01:30:00-05:00", "", "2026-11-01 01:30-05"},
		{berlin, "2026-10-24T02:30", "daily", "2026-10-24 02:30+02, 2026-10-25 02:30+02, 2026-10-26 02:30+01"},

		{china, "2026-03-03", "", "needs a date and an hour"},
		{china, "lunar 13-01T09:00", "", "has no day"},
		{china, "2026-03-02T11:00", "", "has passed"},
		{china, "9999-03-02T11:00", "", "100 years"},
		{china, "13:00", "often", "a rule such as"},
		{china, "13:00", "FREQ=MINUTELY", "every 5 minutes"},
		{china, "13:00", "FREQ=HOURLY;INTERVAL=2;BYHOUR=8", "no time that is still to come"},
		{china, "13:00", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "no time that is still to come"},
	} {
		b.Now = noon(t, c.zone)
		var it remind.Item
		q := remind.Request{Text: c.at + c.repeat, Repeat: c.repeat}
		err := q.SetTime(c.at, b.Now)
		if err == nil {
			it, err = b.Set(t.Context(), q)
		}
		var got []string
		for next := it.Value.At; err == nil && !next.IsZero() && len(got) < 3; _, next = it.Value.Around(next, b.Now.Location()) {
			got = append(got, next.Format(layout))
		}
		if strings.Join(got, ", ") != c.want && (!errors.Is(err, memory.ErrInvalid) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s %s: %v, %v; want %s", c.at, c.repeat, got, err, c.want)
		}
	}
}

func TestAMovedReminderTakesItsRuleAlong(t *testing.T) {
	is, b := is.New(t), book(t)
	b.Now = noon(t, "UTC") // a Monday
	for _, c := range [][3]string{
		{"FREQ=WEEKLY;BYDAY=MO", "03-10 07:00", "03-10 07:00, 03-17 07:00"},
		{"FREQ=DAILY;BYHOUR=7;BYMINUTE=0", "03-09 09:30", "03-09 09:30, 03-10 09:30"},
		{"FREQ=MONTHLY;BYMONTHDAY=9", "03-12 07:00", "03-12 07:00, 04-12 07:00"},
		{"FREQ=WEEKLY;BYDAY=MO,TH", "03-10 08:00", "03-12 08:00, 03-16 08:00"},
		{"FREQ=MONTHLY;BYMONTHDAY=-1", "03-10 08:00", "03-31 08:00, 04-30 08:00"},
		{"FREQ=DAILY;BYHOUR=7,19", "03-09 08:00", ""}, // refused
	} {
		const layout = "01-02 15:04"
		it, err := b.Set(t.Context(), remind.Request{Text: c[0], At: time.Date(2026, 3, 9, 7, 0, 0, 0, time.UTC), Repeat: c[0]})
		is.NoErr(err)
		q := remind.Request{ID: it.Key}
		is.NoErr(q.SetTime("2026-"+c[1], b.Now))
		it, err = b.Set(t.Context(), q)
		if is.Equal(errors.Is(err, memory.ErrInvalid), c[2] == ""); err == nil {
			_, next := it.Value.Around(it.Value.At, time.UTC)
			is.Equal(it.Value.At.Format(layout)+", "+next.Format(layout), c[2])
		}
	}
}

func TestAMemberCannotFillTheBook(t *testing.T) {
	is, b := is.New(t), book(t)
	b.Now, b.SpeakerID = noon(t, "UTC"), "9"
	for i := range 11 {
		_, err := b.Set(t.Context(), remind.Request{Text: "抢票", At: b.Now.Add(time.Duration(i+1) * time.Hour)})
		is.Equal(errors.Is(err, memory.ErrInvalid), i == 10)
	}
	b.SpeakerID = ""
	_, err := b.Set(t.Context(), remind.Request{Text: "抢票", At: b.Now.Add(time.Hour)})
	is.NoErr(err)
}

func FuzzTimes(f *testing.F) {
	f.Add("lunar 08-15T09:00", "RSCALE=CHINESE;FREQ=MONTHLY;BYMONTHDAY=-31")
	f.Add("+30m", "FREQ=MONTHLY;BYDAY=-1FR,MO;BYSETPOS=2")
	f.Add("2026-03-08T02:30", "FREQ=MINUTELY;INTERVAL=30;BYHOUR=2")
	f.Add("9:00", "FREQ=MONTHLY;BYDAY=53MO")
	f.Add("9:00", "FREQ=YEARLY;BYDAY=-53SU,53SU")
	f.Add("9:00", "FREQ=YEARLY;BYMONTH=1,12;BYDAY=-9SU,9SU")
	now := noon(f, "America/New_York")
	f.Fuzz(func(t *testing.T, at, repeat string) {
		start, err := remind.ParseTime(at, now)
		if err != nil || start.Year() < now.Year() {
			return
		}
		r := remind.Reminder{At: start, Start: start.UTC(), Repeat: repeat}
		if _, next := r.Around(now, now.Location()); !next.IsZero() && !next.After(now) {
			t.Errorf("the next time is %v", next)
		}
	})
}
