package companion

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// A source is a [NoteSource] that the engine asks.
type source struct {
	NoteSource
	own bool // it only reads, and uses [NoteQuery.Recalled] only to leave things out
}

func sources(own bool, all []NoteSource) (list []source) {
	for _, s := range all {
		list = append(list, source{s, own})
	}
	return list
}

// A sourcedNote is a source's answer.
type sourcedNote struct {
	source string
	Note
	err  error
	took time.Duration
}

// stableNotes returns the notes for the system message.
func (e *Engine) stableNotes(ctx context.Context, trace *tracer, q NoteQuery) []sourcedNote {
	answers := make([]sourcedNote, len(e.sources))
	e.askSources(ctx, q, answers, func(i int) bool { return e.sources[i].Stable })
	return usableNotes(trace, q, answers)
}

// beginNotes asks the engine's own sources while recall runs. Finish asks the caller's, and asks again
// those that quote something that was recalled. It returns the notes for the newest message.
func (e *Engine) beginNotes(ctx context.Context, trace *tracer, q NoteQuery) (finish func(recalled []int64) []sourcedNote) {
	answers := make([]sourcedNote, len(e.sources))
	var early sync.WaitGroup
	early.Go(func() {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		for i, s := range e.sources { // in turn, so that they do not crowd out recall
			if !s.Stable && s.own {
				answers[i] = e.askSource(ctx, s, q)
			}
		}
	})
	return func(recalled []int64) []sourcedNote {
		early.Wait()
		q.Recalled = recalled
		repeats := func(quote Quote) bool { return quote.Num != 0 && slices.Contains(recalled, quote.Num) }
		e.askSources(ctx, q, answers, func(i int) bool {
			return !e.sources[i].Stable && (!e.sources[i].own || slices.ContainsFunc(answers[i].Quotes, repeats))
		})
		return usableNotes(trace, q, answers)
	}
}

// askSources fills in the answers of the wanted sources, which run side by side.
func (e *Engine) askSources(ctx context.Context, q NoteQuery, answers []sourcedNote, wanted func(i int) bool) {
	var running sync.WaitGroup
	for i, source := range e.sources {
		if wanted(i) {
			running.Go(func() { answers[i] = e.askSource(ctx, source, q) })
		}
	}
	running.Wait()
}

func (e *Engine) askSource(ctx context.Context, s source, q NoteQuery) sourcedNote {
	began := e.opts.Now()
	note, err := guard(ctx, readTimeout, func(ctx context.Context) (Note, error) { return s.Note(ctx, q) })
	return sourcedNote{cmp.Or(s.Name, "note"), note, err, e.opts.Now().Sub(began)}
}

// usableNotes traces the answers, and returns those that hold something which the view allows.
func usableNotes(trace *tracer, q NoteQuery, answers []sourcedNote) (notes []sourcedNote) {
	for _, a := range answers {
		if slices.ContainsFunc(a.Quotes, func(quote Quote) bool { return quote.Labels&q.View.Deny != 0 }) {
			a.err = errDenied
		}
		if a.err != nil || a.Text != "" || a.Detail != "" || a.Keep != nil {
			trace.note(a.source, trace.Time, a.err, a.Detail).Took = a.took
			if a.err == nil {
				notes = append(notes, a)
			}
		}
	}
	return notes
}
