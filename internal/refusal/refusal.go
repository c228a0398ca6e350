// Package refusal gets a call past a provider that refuses it, without reading the refusal's words.
//
// After a refusal, a [Model] sends a neutral call: one of the same shape, with nothing of the user's in it.
// If that is refused too, more neutral calls find the fields to blame, and the answer holds for an hour.
// If it is accepted, the fault lies in this call alone, which is tried once without the optional fields and
// then with less history. A shorter history holds for that conversation only, also for an hour.
package refusal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/prompt"
)

const (
	life    = time.Hour // of what a refusal has taught
	maxCuts = 5         // of one call's history; the last leaves none
)

// ErrContent matches a refusal of what a call said: the provider took a neutral call with the same fields.
var ErrContent = errors.New("the provider refused the content")

type contentError struct{ error }

func (e contentError) Unwrap() []error { return []error{e.error, ErrContent} }

// A Call is a request, with what it can do without.
type Call struct {
	Request  *model.Request
	Ours     Fields // of Sampling, Effort and Limit, those that the user did not send
	OwnTools int    // how many of the last tools we added
	// Conversation names the conversation whose oldest messages may be left out. If it is empty, none are.
	Conversation string
}

// A Result is an answer, with what was given up to get it.
type Result struct {
	*model.Response
	Without Fields
	Cut     int // how many messages were left out
}

// A Model tries refused calls again. It is safe for concurrent use.
type Model struct {
	inner   model.Model
	ours    Fields
	now     func() time.Time
	log     *slog.Logger
	lessons *lru.Cache[[32]byte, lesson] // by neutral call
	sizes   *lru.Cache[sizeKey, size]
}

// A lesson is a set of changes with which a neutral call was accepted.
type lesson struct {
	without  Fields
	untested Fields // the part of without that may not be needed
	until    time.Time
}

type sizeKey struct {
	conversation, model string
	maxTokens           int // the answer's room comes out of the same context
}

type size struct {
	tokens int // of history
	until  time.Time
}

// New wraps m. Ours is [Call.Ours] for the calls that come through Generate. Now and log may be nil.
func New(m model.Model, ours Fields, now func() time.Time, log *slog.Logger) *Model {
	if now == nil {
		now = time.Now
	}
	lessons, _ := lru.New[[32]byte, lesson](256) // fails only for a size below 1
	sizes, _ := lru.New[sizeKey, size](4096)
	return &Model{m, ours, now, cmp.Or(log, slog.New(slog.DiscardHandler)), lessons, sizes}
}

// Own is an adapter's own [Model], for calls that come through no other. The zero value is ready to use.
type Own struct {
	once  sync.Once
	model *Model
}

// Around returns the model that wraps adapter, which must be the same each time.
func (o *Own) Around(adapter model.Model) *Model {
	o.once.Do(func() { o.model = New(adapter, 0, nil, nil) })
	return o.model
}

// ForHelpers wraps m for calls whose settings no user chose. It returns nil for nil.
func ForHelpers(m model.Model, now func() time.Time, log *slog.Logger) model.Model {
	if m == nil {
		return nil
	}
	return New(m, Helper, now, log)
}

// Generate implements [model.Model].
func (m *Model) Generate(
	ctx context.Context, req *model.Request, emit func(model.Delta) error,
) (*model.Response, error) {
	result, err := m.Ask(ctx, Call{Request: req, Ours: m.ours}, emit)
	return result.Response, err
}

// Ask makes the call. Nothing is tried again once a piece of an answer has reached emit.
func (m *Model) Ask(ctx context.Context, c Call, emit func(model.Delta) error) (Result, error) {
	a := &asking{Model: m, call: c, neutral: c.neutral(), emit: emit, offered: c.optional()}
	a.shape = sync.OnceValue(func() [32]byte {
		shape, _ := json.Marshal(a.neutral) // a request that cannot be encoded fails in the adapter
		return sha256.Sum256(shape)
	})
	var known lesson
	if m.lessons.Len() > 0 { // most providers refuse nothing, and then no call is encoded twice
		if l, ok := m.lessons.Get(a.shape()); ok && m.now().Before(l.until) {
			known = a.narrow(ctx, l)
		}
	}
	key, history := sizeKey{c.Conversation, c.Request.Model, c.Request.MaxTokens}, 0
	if s, ok := m.sizes.Get(key); ok && m.now().Before(s.until) {
		history = s.tokens
	}
	result, err := a.send(ctx, known.without, history)
	if !a.refused(err) {
		return result, err
	}

	if status(err) != http.StatusRequestEntityTooLarge && a.offered != 0 {
		switch verdict := a.probe(ctx, known.without); {
		case a.refused(verdict):
			var ok bool
			if known, ok = a.learn(ctx); !ok {
				return result, cmp.Or(ctx.Err(), err)
			}
			if result, err = a.send(ctx, known.without, history); !a.refused(err) {
				return result, err
			}
		case verdict != nil: // such as a rate limit, which has to pass before anything can be told
			return result, verdict
		}
		if bare := known.without | a.offered&omissions; bare != known.without {
			result, again := a.send(ctx, bare, history)
			if !a.refused(again) {
				return result, again
			}
		}
	}

	_, past := c.history()
	for cuts := 1; c.Conversation != "" && cuts <= maxCuts && result.Cut < len(past); cuts++ {
		if history = prompt.Cost(past[result.Cut:]...)/2 + 1; cuts == maxCuts {
			history = 1
		}
		var again error
		if result, again = a.send(ctx, known.without, history); again == nil {
			m.sizes.Add(key, size{history, m.now().Add(life)})
		}
		if !a.refused(again) {
			return result, again
		}
	}
	if status(err) < http.StatusInternalServerError {
		err = contentError{err}
	}
	return Result{}, err
}

// history returns the finished turns of c's conversation, and the index of their first message.
func (c Call) history() (start int, past []model.Message) {
	all := c.Request.Messages
	for start < len(all) && all[start].Role == model.System {
		start++
	}
	end := len(all)
	for end > start && all[end-1].Role != model.User {
		end--
	}
	for end > start && all[end-1].Role != model.Assistant {
		end--
	}
	return start, all[start:end]
}

// An asking is the work on one [Call].
type asking struct {
	*Model
	call, neutral Call
	shape         func() [32]byte
	emit          func(model.Delta) error
	offered       Fields // the changes that apply to the call
	begun         bool   // emit has had a piece
}

func status(err error) int {
	if refusal, ok := errors.AsType[*model.StatusError](err); ok {
		return refusal.Status
	}
	return 0
}

// refused reports whether another request may fare better. Routers answer 404 when no route takes a field,
// and local servers 500 when a chat template does not.
func (a *asking) refused(err error) bool {
	return !a.begun && slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound,
		http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusInternalServerError}, status(err))
}

// send makes the real call, with at most that many tokens of history; 0 means all of it.
func (a *asking) send(ctx context.Context, without Fields, history int) (Result, error) {
	req, result := a.call.without(without), Result{Without: without}
	start, past := a.call.history()
	if result.Cut = prompt.Window(past, history, 0); result.Cut > 0 {
		req.Messages = slices.Concat(req.Messages[:start], req.Messages[start+result.Cut:])
	}
	emit := a.emit
	if emit != nil {
		emit = func(d model.Delta) error {
			a.begun = true
			return a.emit(d)
		}
	}
	try := &Try{Without: without}
	answer, err := a.inner.Generate(context.WithValue(ctx, tryKey{}, try), req, emit)
	a.offered |= try.Offered
	if result.Response = answer; err != nil || answer == nil {
		return result, err
	}
	thought := answer.Message.Reasoning != "" || answer.Usage.Reasoning > 0 || answer.Message.Content() == ""
	if answer.Finish == model.FinishLength && thought && a.call.Ours == Helper && req.MaxTokens > 0 &&
		req.MaxTokens == a.call.Request.MaxTokens {
		// Thinking used up the limit. More room costs nothing where it is not needed, so no neutral call confirms it.
		l, _ := a.lessons.Get(a.shape())
		if !a.now().Before(l.until) {
			l = lesson{until: a.now().Add(life)}
		}
		l.without |= thinkingRoom
		a.lessons.Add(a.shape(), l)
		if a.emit == nil || answer.Message.Content() == "" {
			if result, err = a.send(ctx, without|thinkingRoom, history); err == nil {
				result.Usage = result.Usage.Add(answer.Usage)
			}
		}
	}
	return result, err
}

var errAccepted = errors.New("the neutral call was accepted")

// probe makes the neutral call, and ends it at the first piece of an answer.
func (a *asking) probe(ctx context.Context, without Fields) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithValue(ctx, tryKey{}, &Try{Without: without, Neutral: true})
	_, err := a.inner.Generate(ctx, a.neutral.without(without), func(model.Delta) error { return errAccepted })
	if errors.Is(err, errAccepted) || errors.Is(err, model.ErrBlank) {
		return nil
	}
	return err
}

// learn looks for changes with which the neutral call is accepted.
func (a *asking) learn(ctx context.Context) (lesson, bool) {
	bare := a.offered & omissions
	sets := []Fields{bare}
	for other := range (a.offered &^ bare).each() {
		sets = append(sets, bare|other)
	}
	if effort := a.call.Request.Effort; a.offered.Has(OtherThinking) && effort != "" && effort != model.EffortNone {
		sets = slices.Insert(sets, 0, bare&^Effort|OtherThinking) // thinking in other words is better than none
	}
	for _, set := range sets {
		err := a.probe(ctx, set)
		if err == nil {
			return a.narrow(ctx, lesson{set, set, a.now().Add(life)}), true
		}
		if !a.refused(err) {
			break
		}
	}
	return lesson{}, false
}

// narrow takes back each change that the neutral call does not need. So every change that stays has had a refusal
// of its own, after a call was accepted, and a passing failure teaches nothing. What time does not allow is left
// to the next call.
func (a *asking) narrow(ctx context.Context, l lesson) lesson {
	if l.untested == 0 {
		return l
	}
	for f := range l.untested.each() {
		err := a.probe(ctx, l.without&^f)
		if err != nil && !a.refused(err) {
			break
		}
		l.without, l.untested = l.without&^f.If(err == nil), l.untested&^f
	}
	a.lessons.Add(a.shape(), l)
	if l.without != 0 && l.untested == 0 {
		a.log.WarnContext(ctx, "the provider refuses some fields, which are left out for an hour",
			"fields", l.without.String())
	}
	return l
}
