package companion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

const (
	saveTimeout  = 2 * time.Second        // the longest that a finished reply waits for the store
	retryTimeout = 200 * time.Millisecond // the longest that a new turn waits for the unsaved one before it
	maxUnsaved   = 1000
)

var errBehind = errors.New("an earlier exchange of the session is still unsaved")

// An outcome is an exchange with what came of it.
type outcome struct {
	exchange
	reply *memory.Message // nil if there is none to store
	ended bool            // it is no tool step, and no observed message
	trace *tracer         // nil for an observed message
}

// commit stores a turn, or queues it, and closes its trace. The error is the store's refusal; the reply is never nil.
func (e *Engine) commit(ctx context.Context, x exchange, seen *model.Response, trace *tracer) (*Reply, error) {
	began := e.opts.Now()
	trace.noteRisk(x.Risk)
	o := &outcome{exchange: x, ended: seen == nil || len(seen.Message.ToolCalls) == 0, trace: trace}
	if seen != nil && o.ended && !plain.Blank(seen.Message.Content()) {
		o.reply = &memory.Message{Role: memory.Assistant, Text: storedReply(seen.Message, trace), Time: x.Time.Add(max(began.Sub(trace.Time), 0))}
	}
	ctx = context.WithoutCancel(ctx) // the user has seen the reply, so it is kept even if the caller has gone
	saved, err := e.saveInOrder(ctx, o)
	retry := err != nil && e.store != nil && !refused(err)
	stage := Stage{Name: "save", Status: OK, Took: e.opts.Now().Sub(began)}
	switch {
	case len(x.History.Said) == 0:
		stage.Status, stage.Reason = Skipped, "the user said nothing"
	case retry:
		stage.Status, stage.Reason = Degraded, "not saved in time: "+err.Error()
	case err != nil:
		stage.Status, stage.Reason = Degraded, "not saved: "+err.Error()
	}
	trace.add(stage)
	if trace.Session = o.session(); err == nil || e.store == nil {
		e.runHooks(ctx, o, saved)
	}
	trace.close(e.opts.Now())
	o.trace = e.resumeTrace(trace.Trace) // the caller gets the other copy

	reply := newReply(seen, o.session())
	reply.Persona, reply.Unsaved, reply.Trace = x.View.Persona, err != nil, trace.Trace
	if reply.Risk = x.Risk != ""; o.reply != nil {
		e.giveNotices(x, reply)
	}
	switch {
	case err == nil:
		e.writeBack(o, saved)
	case retry && e.unsaved.Push(o):
		e.opts.Logger.Warn("an exchange is not saved yet", "error", err)
	case e.store != nil:
		reply.Lost = true
		e.giveUp(o, err)
		return reply, fmt.Errorf("record the turn: %w", err)
	}
	return reply, nil
}

func newReply(seen *model.Response, session string) *Reply {
	r := &Reply{Response: seen, Session: session}
	if seen != nil {
		r.Text = seen.Message.Content()
	}
	return r
}

// refused reports whether err is one that trying again cannot mend.
func refused(err error) bool {
	return errors.Is(err, memory.ErrInvalid) || errors.Is(err, memory.ErrConflict) || errors.Is(err, memory.ErrNoScope)
}

func (e *Engine) saveInOrder(ctx context.Context, o *outcome) ([]memory.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	switch {
	case len(o.History.Said) == 0:
		return nil, nil
	case e.store == nil:
		return nil, errNoStore
	case e.behind(ctx, o.View.Scope, o.session()):
		return nil, errBehind
	}
	return e.keep(ctx, o)
}

// save is the one write that a reply waits for.
func (e *Engine) save(ctx context.Context, o *outcome) ([]memory.Message, error) {
	if o.Placed == nil {
		if err := o.place(ctx, e.store); err != nil {
			return nil, err
		}
	}
	x := *o.Placed
	if o.trace != nil {
		x.Basis = &memory.Basis{Forgets: o.Forgets, Shown: o.Shown}
		if o.Forgets == 0 { // perhaps the store was away, and could not say
			x.Basis.Began = o.trace.Time
		}
	}
	if o.reply == nil {
		return e.store.Chat().SaveExchange(ctx, o.View, x, nil)
	}
	reply := *o.reply
	var err error
	if reply.Labels, err = e.replyLabels(ctx, o.exchange, reply.Text); err != nil {
		return nil, err
	}
	return e.store.Chat().SaveExchange(ctx, o.View, x, &reply)
}

// runHooks tells the hooks of a turn that has ended. With no store, they get the messages as they would be stored.
func (e *Engine) runHooks(ctx context.Context, o *outcome, saved []memory.Message) {
	if !o.ended {
		return
	}
	if again, _ := e.hooked.ContainsOrAdd(fmt.Sprint(o.trace.ID, o.reply == nil), true); again {
		return
	}
	x := Exchange{TurnInfo: o.info(), Messages: saved, Kept: o.Kept}
	if e.store == nil && o.reply != nil && len(o.History.Said) > 0 {
		x.Messages = append(slices.Clone(o.History.Said), *o.reply)
		for i := range x.Messages {
			x.Messages[i].ID, x.Messages[i].Session = fmt.Sprint(o.trace.ID, "-", i), x.Session
		}
	}
	// A reply that was not stored for its user's message may hold forgotten words.
	if n := len(x.Messages); o.reply != nil && (len(o.History.Said) == 0 || n > 0 && x.Messages[n-1].Role == memory.Assistant) {
		x.Reply = o.reply.Text
	}
	for _, hook := range e.hooks {
		if _, err := guard(ctx, readTimeout, func(ctx context.Context) (any, error) { return nil, hook(ctx, x) }); err != nil {
			e.opts.Logger.Warn("a hook failed", "error", err)
			o.trace.add(Stage{Name: "hook", Status: Degraded, Reason: "it failed; the log says why"})
		}
	}
}

// writeBack queues the writes that follow from a saved exchange.
func (e *Engine) writeBack(o *outcome, saved []memory.Message) {
	e.settleCrisis(o.exchange, saved)
	e.touch(o.View, o.Used)
	e.storeSession(o.View, o.session())
	e.storePictures(o.exchange, saved)
	e.storeTrace(o.View, o.Forgets, o.trace, saved)
	// Package care works from the days with live talk. A turn that its caller dates days back is history.
	if o.Personal && len(saved) > 0 && talk.Personal(saved[0]) && e.opts.Now().Sub(o.Time) <= 24*time.Hour {
		e.later(o.View, func(ctx context.Context) error {
			return talk.Note(ctx, e.store, o.View.Scope, saved[0], o.Time.Location())
		})
	}
}

// saveUnsaved tries the queued exchanges again, oldest first.
func (e *Engine) saveUnsaved(ctx context.Context) error {
	var done []func() // hooks run once the queue is free, for one may use the engine
	defer func() {
		for _, finish := range done {
			finish()
		}
	}()
	return e.unsaved.Drain(ctx, func(queued *outcome) error {
		o := *queued // other turns read the queued one
		saved, err := e.keep(ctx, &o)
		if err == nil {
			done = append(done, func() {
				e.runHooks(context.WithoutCancel(ctx), &o, saved)
				e.writeBack(&o, saved)
			})
		} else if refused(err) {
			e.giveUp(&o, err)
			return nil
		}
		return err
	})
}

func (e *Engine) giveUp(o *outcome, err error) {
	e.lost.Add(1)
	e.opts.Logger.Error("an exchange could not be saved", "error", err)
	e.storeTrace(o.View, o.Forgets, o.trace, nil)
}

// behind reports whether an earlier exchange that may be the session's is unsaved, after one short try at saving it.
func (e *Engine) behind(ctx context.Context, scope memory.Scope, session string) bool {
	waits := func() bool {
		return slices.ContainsFunc(e.unsaved.All(), func(o *outcome) bool {
			return o.View.Scope == scope && (session == "" || cmp.Or(o.session(), session) == session)
		})
	}
	if !waits() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, retryTimeout)
	defer cancel()
	return e.saveUnsaved(ctx) != nil && waits()
}

// unsavedMessages returns those of a session, so that the talk goes on while the store is away.
func (e *Engine) unsavedMessages(v memory.View, session string) (messages []memory.Message) {
	for _, o := range e.unsaved.All() {
		if o.session() == session && o.View.Key() == v.Key() {
			if messages = append(messages, o.History.Said...); o.reply != nil {
				messages = append(messages, *o.reply)
			}
		}
	}
	return messages
}
