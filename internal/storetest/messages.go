package storetest

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/companion-go/companion/memory"
)

var messageCases = map[string]func(*fixture){
	"a message comes back as it was given": func(f *fixture) {
		at := time.Date(2024, 3, 1, 0, 30, 0, 123456000, time.FixedZone("", 8*3600))
		text := " 我昨天拔了智齿\r\n'; DROP TABLE messages; -- \x00 🦷 "
		f.append(memory.Message{ID: "m1", Session: "s", Speaker: "小林", Role: " USER", Time: at, Text: text})
		m, err := f.s.Message(f.ctx, f.v, "", "m1")
		f.NoErr(err)
		f.Equal(m.Text, text)
		f.Equal(m.Time.Format(time.RFC3339Nano), "2024-03-01T00:30:00.123456+08:00") // the offset is kept
		f.Equal([]any{m.Role, m.Origin, m.Scene, m.Review}, []any{memory.User, memory.Human, "main", memory.Held})
	},
	"a second append adds nothing, whatever the clock says": func(f *fixture) {
		lines := []memory.Message{{Text: "嗯"}, {Text: "嗯"}, {ID: "a", Text: "ok"}}
		f.Equal(f.append(lines...), memory.Appended{Added: 3}) // equal lines are counted, not merged
		f.now = f.now.Add(time.Hour)
		f.Equal(f.append(lines...), memory.Appended{Known: 3})
	},
	"an id with other content is refused and nothing is stored": func(f *fixture) {
		f.say("m1", "one")
		lines := make([]memory.Message, 600)
		for i := range lines {
			lines[i].Text = fmt.Sprint("line ", i)
		}
		lines[599].ID = "m1"
		_, err := f.s.Append(f.ctx, f.v, lines...)
		item, ok := errors.AsType[*memory.ItemError](err)
		f.True(ok && errors.Is(err, memory.ErrConflict))
		f.Equal(item.Index, 599)
		f.Equal(f.texts(), []string{"one"})
	},
	"bad messages are refused without quoting them": func(f *fixture) {
		for _, m := range []memory.Message{
			{Text: " \n"}, {Text: "private\xff"}, {Text: "private", Role: "robot"}, {Text: "private", ID: "a\nb"},
			{Text: strings.Repeat("private", memory.MaxText/7+1)}, {Text: "private", Session: strings.Repeat("s", memory.MaxName+1)},
		} {
			_, err := f.s.Append(f.ctx, f.v, m)
			f.True(errors.Is(err, memory.ErrInvalid))
			f.True(!strings.Contains(err.Error(), "private"))
		}
	},
	"ids need only be unique within a session": func(f *fixture) {
		f.append(memory.Message{ID: "1", Session: "a", Text: "I play cello"}, memory.Message{ID: "1", Session: "b", Text: "I play squash"})
		err := f.try(memory.ByUser, fact("Plays cello", "1", "cello"))
		f.True(errors.Is(err, memory.ErrInvalid) && strings.Contains(err.Error(), "ambiguous"))
		op := fact("Plays cello", "1", "cello")
		op.Evidence[0].Session = "a"
		f.apply(op)
	},
	"long lists page in every order": func(f *fixture) {
		lines := make([]memory.Message, 700)
		for i := range lines {
			lines[i] = memory.Message{Text: fmt.Sprint(i), Time: f.now.Add(-time.Duration(i/2) * time.Minute)}
		}
		f.append(lines...)
		f.Equal(len(f.messages()), 700)
		byTime := all(f, f.s.Messages(f.ctx, f.v, memory.MessageQuery{ByTime: true, Newest: true}))
		f.Equal([]any{len(byTime), byTime[0].Text, byTime[699].Text}, []any{700, "1", "698"})
		page := all(f, f.s.Messages(f.ctx, f.v, memory.MessageQuery{Newest: true, After: byTime[0].Num + 300, Limit: 2}))
		f.Equal([]any{len(page), page[0].Text}, []any{2, "300"})
	},
	"the change feed gives each change once": func(f *fixture) {
		var cursor memory.Cursor
		drain := func() (messages, memories, gone int) {
			for more := true; more; {
				c, err := f.s.Index().Changes(f.ctx, f.v.Scope.Owner, cursor, 2)
				f.NoErr(err)
				messages, memories, gone = messages+len(c.Messages), memories+len(c.Memories), gone+len(c.Gone)
				cursor, more = c.Next, c.More
			}
			return messages, memories, gone
		}
		for i := range 5 {
			_, err := f.s.Remember(f.ctx, f.v, fmt.Sprint("note ", i))
			f.NoErr(err)
		}
		f.Equal(fmt.Sprint(drain()), "5 5 0")
		f.Equal(fmt.Sprint(drain()), "0 0 0")
		f.forget(memory.Target{Memories: []string{f.memories()[0].ID}})
		f.Equal(fmt.Sprint(drain()), "1 0 1")
	},
	"parallel writers lose nothing": func(f *fixture) {
		var wg sync.WaitGroup
		errs := make([]error, 24)
		for i := range errs {
			wg.Go(func() { _, errs[i] = f.s.Remember(f.ctx, f.v, fmt.Sprint("note ", i)) })
		}
		wg.Wait()
		f.NoErr(errors.Join(errs...))
		f.Equal(len(f.memories()), 24)
	},
	"an owner keeps a name, language and zone": func(f *fixture) {
		want := memory.Owner{Name: "林", Language: "zh", Zone: "UTC"}
		f.NoErr(f.s.SetOwner(f.ctx, f.v, want))
		got, err := f.s.Owner(f.ctx, f.v)
		f.NoErr(err)
		f.Equal(got, want)
		f.True(errors.Is(f.s.SetOwner(f.ctx, f.v, memory.Owner{Zone: "Mars/Olympus"}), memory.ErrInvalid))
	},
}

var recordCases = map[string]func(*fixture){
	"records are written by compare-and-swap": func(f *fixture) {
		r, err := f.s.PutRecord(f.ctx, f.v, memory.Record{Kind: "mood", Key: "k", Data: []byte{0, 1}})
		f.NoErr(err)
		_, err = f.s.PutRecord(f.ctx, f.v, memory.Record{Kind: "mood", Key: "k"})
		f.True(errors.Is(err, memory.ErrStale)) // it exists already
		newer, err := f.s.PutRecord(f.ctx, f.v, r)
		f.NoErr(err)
		_, err = f.s.PutRecord(f.ctx, f.v, r)
		f.True(errors.Is(err, memory.ErrStale))
		f.True(errors.Is(f.s.DeleteRecord(f.ctx, f.v, "mood", "k", r.Version), memory.ErrStale))
		got, err := f.s.Record(f.ctx, f.v, "mood", "k")
		f.NoErr(err)
		f.Equal(got, newer)
		f.NoErr(f.s.DeleteRecord(f.ctx, f.v, "mood", "k", newer.Version))
		_, err = f.s.Record(f.ctx, f.v, "mood", "k")
		f.True(errors.Is(err, memory.ErrNotFound))
	},
	"records list by prefix and by due time": func(f *fixture) {
		for i := range 50 {
			_, err := f.s.PutRecord(f.ctx, f.v, memory.Record{Kind: "outbox", Key: fmt.Sprintf("%c/%02d", "aB"[i%2], i), Due: f.now.Add(time.Duration(i) * time.Hour)})
			f.NoErr(err)
		}
		list := all(f, f.s.Records(f.ctx, f.v, memory.RecordQuery{Kind: "outbox", Prefix: "B/", Descending: true}))
		f.Equal([]any{len(list), list[0].Key}, []any{25, "B/49"})
		due, err := f.s.Admin().DueRecords(f.ctx, "outbox", f.now.Add(time.Hour), 10)
		f.NoErr(err)
		f.Equal([]any{len(due), due[0].Key, due[0].Scope}, []any{2, "a/00", f.v.Scope})
	},
}
