package companion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

const (
	saveTimeout  = 2 * time.Second        // the longest that a finished reply waits for the store
	retryTimeout = 200 * time.Millisecond // the longest that a new turn waits for the unsaved one before it
	maxUnsaved   = 1000
)

// An exchange is all that is stored of a turn.
type exchange struct {
	View     memory.View      `json:"-"`
	Time     time.Time        `json:"time"` // in the owner's zone
	Forgets  int64            `json:"forgets,omitempty"`
	History  memory.History   `json:"history"`          // until it is placed
	Placed   *memory.Exchange `json:"placed,omitempty"` // nil if the store could not be asked yet
	Used     []string         `json:"used,omitempty"`   // the memories that were recalled
	Shown    []int64          `json:"shown,omitempty"`  // by Num, the profile lines and recalled items in the prompt
	Guarded  []guarded        `json:"guarded,omitempty"`
	Personal bool             `json:"personal,omitempty"` // a character spoke, and not memory alone
	Mood     *moodMove        `json:"mood,omitempty"`
	Pictures []picture        `json:"pictures,omitempty"`

	reply *memory.Message
	trace *Trace
}

func (x *exchange) session() string {
	if x.Placed != nil {
		return x.Placed.Session
	}
	return x.History.Session
}

func (e *Engine) place(ctx context.Context, x *exchange) error {
	placed, err := e.store.Place(ctx, x.View, x.History)
	if err == nil {
		x.Placed, x.History.Before = &placed, nil
	}
	return err
}

// refused reports whether err is one that trying again cannot mend.
func refused(err error) bool {
	return errors.Is(err, memory.ErrInvalid) || errors.Is(err, memory.ErrConflict) || errors.Is(err, memory.ErrNoScope)
}

func newReply(seen *model.Response, session string) *Reply {
	r := &Reply{Response: seen, Session: session}
	if seen != nil {
		r.Text = seen.Message.Content()
	}
	return r
}

// finish stores a turn, or queues it, and closes its trace. The error is the store's refusal; the reply is never nil.
func (e *Engine) finish(ctx context.Context, x exchange, seen *model.Response, trace *Trace) (*Reply, error) {
	began := e.opts.Now()
	if seen != nil && len(seen.Message.ToolCalls) == 0 && !plain.Blank(seen.Message.Content()) {
		x.reply = &memory.Message{Role: memory.Assistant, Text: storedText(seen.Message), Time: x.Time.Add(max(began.Sub(trace.Time), 0))}
		x.reply.Labels = e.replyLabels(&x, x.reply.Text)
	}
	// The user has seen the reply, so it is kept even if the caller has gone.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	saved, err := e.saveInOrder(ctx, &x)
	stage := Stage{Name: "save", Status: OK, Took: e.opts.Now().Sub(began)}
	retry := err != nil && e.store != nil && !refused(err)
	switch {
	case len(x.History.Said) == 0:
		stage.Status, stage.Reason = Skipped, "the user said nothing"
	case err != nil:
		stage.Status, stage.Reason = Degraded, "not saved in time: "+err.Error()
	}
	if err != nil && !retry {
		stage.Reason = "not saved: " + err.Error()
	}
	trace.add(stage)
	trace.Session = x.session()
	trace.close(e.opts.Now())
	own := *trace
	own.Stages = slices.Clone(own.Stages)
	x.trace = &own

	reply := newReply(seen, x.session())
	reply.Persona, reply.Unsaved, reply.Trace = x.View.Persona, err != nil, trace
	switch {
	case err == nil:
		e.afterSave(&x, saved)
	case retry && e.unsaved.push(&x):
		e.opts.Logger.Warn("an exchange is not saved yet", "error", err)
	case e.store != nil:
		e.giveUp(&x, err)
		return reply, fmt.Errorf("record the turn: %w", err)
	default:
		e.share(&x, nil)
	}
	return reply, nil
}

var errBehind = errors.New("an earlier exchange of the session is still unsaved")

func (e *Engine) saveInOrder(ctx context.Context, x *exchange) ([]memory.Message, error) {
	switch {
	case len(x.History.Said) == 0:
		return nil, nil
	case e.store == nil:
		return nil, errNoStore
	case e.behind(ctx, x.View.Scope, x.session()):
		return nil, errBehind
	}
	return e.save(ctx, x)
}

func (e *Engine) save(ctx context.Context, x *exchange) ([]memory.Message, error) {
	if x.Placed == nil {
		if err := e.place(ctx, x); err != nil {
			return nil, err
		}
	}
	reply := x.reply
	if forgotten, err := e.forgottenSince(ctx, x); err != nil {
		return nil, err
	} else if forgotten {
		reply = nil // it may repeat the words, and the forget could not reach it
	}
	return e.store.SaveExchange(ctx, x.View, *x.Placed, reply)
}

// forgottenSince reports whether something that the model was shown has been erased while it answered.
func (e *Engine) forgottenSince(ctx context.Context, x *exchange) (bool, error) {
	if x.reply == nil || len(x.Shown) == 0 {
		return false, nil
	}
	if owner, err := e.store.Owner(ctx, x.View); err != nil || owner.Forgets == x.Forgets {
		return false, err
	}
	messages, memories, err := e.store.Fetch(ctx, x.View, x.Shown)
	return slices.ContainsFunc(x.Shown, func(num int64) bool {
		if m, ok := messages[num]; ok {
			return strings.Contains(m.Text, memory.Cut)
		}
		m, ok := memories[num]
		return !ok || strings.Contains(m.Summary, memory.Cut)
	}), err
}

// saveUnsaved tries the queued exchanges again, oldest first.
func (e *Engine) saveUnsaved(ctx context.Context) error {
	return e.unsaved.drain(ctx, func(queued *exchange) error {
		x := *queued // other turns read the queued one
		saved, err := e.save(ctx, &x)
		switch {
		case err == nil:
			e.afterSave(&x, saved)
		case refused(err):
			e.giveUp(&x, err)
		default:
			return err
		}
		return nil
	})
}

func (e *Engine) giveUp(x *exchange, err error) {
	e.lost.Add(1)
	e.opts.Logger.Error("an exchange could not be saved", "error", err)
	e.storeTrace(x.View, x.Forgets, x.trace, nil)
}

// afterSave queues the writes that follow from a saved exchange.
func (e *Engine) afterSave(x *exchange, saved []memory.Message) {
	e.share(x, saved)
	e.touch(x.View, x.Used)
	e.storeState(x.View, x.session())
	e.storeMood(x, saved)
	e.noteTalk(x, saved)
	e.storePictures(x, saved)
	if x.trace != nil {
		e.storeTrace(x.View, x.Forgets, x.trace, saved)
	}
}

// behind reports whether an earlier exchange that may be the session's is unsaved, after one short try at saving it.
func (e *Engine) behind(ctx context.Context, scope memory.Scope, session string) bool {
	waits := func() bool {
		return slices.ContainsFunc(e.unsaved.all(), func(x *exchange) bool {
			return x.View.Scope == scope && (session == "" || cmp.Or(x.session(), session) == session)
		})
	}
	if !waits() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, retryTimeout)
	defer cancel()
	return e.saveUnsaved(ctx) != nil && waits()
}

// waiting returns the unsaved messages of a session, so that the talk goes on while the store is away.
func (e *Engine) waiting(v memory.View, session string) (messages []memory.Message) {
	for _, x := range e.unsaved.all() {
		if x.session() != session || x.View.Key() != v.Key() {
			continue
		}
		messages = append(messages, x.History.Said...)
		if x.reply != nil {
			messages = append(messages, *x.reply)
		}
	}
	return messages
}
