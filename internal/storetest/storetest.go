// Package storetest is the conformance suite that every back end of the memory store must pass.
package storetest

import (
	"context"
	"encoding/json"
	"iter"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/memory"
)

// Open returns a new, empty store with the given options, closed when the test ends.
type Open func(t *testing.T, opts *memory.Options) *memory.Store

// Run runs the whole suite.
func Run(t *testing.T, open Open) {
	for _, cases := range []map[string]func(*fixture){
		messageCases, viewCases, historyCases, planCases, forgetCases, reachCases,
		recordCases, vectorCases, propertyCases, sessionCases, chapterCases, meaningCases,
	} {
		for name, run := range cases {
			t.Run(name, func(t *testing.T) {
				f := &fixture{I: is.New(t), t: t, ctx: t.Context(), v: memory.Scope{Owner: "小林"}.View(), now: time.Date(2026, 5, 1, 9, 0, 0, 0, time.UTC)}
				f.open = func() *memory.Store {
					return open(t, &memory.Options{
						Now:   func() time.Time { return f.now },
						Rules: []memory.LabelRule{{Scene: "office", Labels: memory.Work}},
					})
				}
				f.s = f.open()
				run(f)
			})
		}
	}
}

// A fixture is one store, one owner's view of it, and its clock.
type fixture struct {
	*is.I
	t    *testing.T
	ctx  context.Context
	s    *memory.Store
	v    memory.View
	now  time.Time
	open func() *memory.Store
}

// as returns the fixture with another view.
func (f *fixture) as(v memory.View) *fixture {
	other := *f
	other.v = v
	return &other
}

func all[T any](f *fixture, seq iter.Seq2[T, error]) (items []T) {
	f.Helper()
	for item, err := range seq {
		f.NoErr(err)
		items = append(items, item)
	}
	return items
}

func (f *fixture) append(messages ...memory.Message) memory.Appended {
	f.Helper()
	counts, err := f.s.Append(f.ctx, f.v, messages...)
	f.NoErr(err)
	return counts
}

func (f *fixture) say(id, text string) {
	f.Helper()
	f.append(memory.Message{ID: id, Text: text})
}

func (f *fixture) messages() []memory.Message {
	return all(f, f.s.Messages(f.ctx, f.v, memory.MessageQuery{}))
}

// texts lists the live messages.
func (f *fixture) texts() []string {
	texts := []string{}
	for _, m := range f.messages() {
		texts = append(texts, m.Text)
	}
	return texts
}

func (f *fixture) memories(statuses ...memory.Status) []memory.Memory {
	return all(f, f.s.Memories(f.ctx, f.v, memory.MemoryQuery{Statuses: statuses}))
}

func (f *fixture) summaries(statuses ...memory.Status) []string {
	summaries := []string{}
	for _, m := range f.memories(statuses...) {
		summaries = append(summaries, m.Summary)
	}
	return summaries
}

func (f *fixture) memory(id string) memory.Memory {
	f.Helper()
	m, err := f.s.Memory(f.ctx, f.v, id)
	f.NoErr(err)
	return m
}

// fact returns a step that adds a fact, given pairs of a message's id and a quote from it.
func fact(summary string, quotes ...string) memory.Op {
	op := memory.Op{Op: memory.OpAdd, Content: memory.Content{Summary: summary}}
	for i := 0; i < len(quotes); i += 2 {
		op.Evidence = append(op.Evidence, memory.Evidence{Message: quotes[i], Quote: quotes[i+1]})
	}
	return op
}

func (f *fixture) try(by memory.Author, ops ...memory.Op) error {
	_, err := f.s.Apply(f.ctx, f.v, memory.Plan{By: by, Ops: ops})
	return err
}

func (f *fixture) apply(ops ...memory.Op) {
	f.Helper()
	f.NoErr(f.try(memory.ByUser, ops...))
}

// add applies one step and returns the id of the memory that it creates.
func (f *fixture) add(op memory.Op) string {
	f.Helper()
	entry, err := f.s.Apply(f.ctx, f.v, memory.Plan{Ops: []memory.Op{op}})
	f.NoErr(err)
	for _, c := range entry.Changes {
		if c.Before == nil {
			return c.After.ID
		}
	}
	f.t.Fatal("the step created no memory")
	return ""
}

func (f *fixture) forget(target memory.Target) memory.Forgotten {
	f.Helper()
	counts, err := f.s.Forget(f.ctx, f.v, target)
	f.NoErr(err)
	return counts
}

func (f *fixture) json(value any) string {
	data, err := json.Marshal(value)
	f.NoErr(err)
	return string(data)
}

// state is every message and memory, as text.
func (f *fixture) state() string {
	return f.json([]any{all(f, f.s.Messages(f.ctx, f.v, memory.MessageQuery{AllStates: true})), f.memories()})
}

// everything is all that the store will show of the owner, as text.
func (f *fixture) everything() string {
	text := f.state() + f.json(all(f, f.s.Journal(f.ctx, f.v)))
	for _, r := range all(f, f.s.Records(f.ctx, f.v, memory.RecordQuery{})) {
		text += string(r.Data)
	}
	return text
}
