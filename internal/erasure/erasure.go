// Package erasure takes a hidden memory to its end. The user is asked, confirms with their very next message,
// and then has a day in which to take it back. Only [Sweep] erases.
package erasure

import (
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/script"
	"github.com/companion-go/companion/memory"
)

// Grace is how long a confirmed erasure waits.
const Grace = 24 * time.Hour

// Request is the attribute of a memory that stands for the request to forget, so that its words are erased too.
const Request = "request to forget"

// questions has a record for each hidden memory that the user was asked about. One is due when its grace ends.
const questions record.Kind[question] = "erasure"

type question struct {
	After int64       `json:"after"` // the Num of the user's message whose reply asked
	View  memory.View `json:"view"`  // of the caller that asked, which bounds the erasure
}

// A Hidden memory waits for its erasure.
type Hidden struct {
	memory.Memory
	After     int64 // the Num of the message whose reply asked about it; 0 if none has
	Confirmed bool
}

// List returns a speaker's hidden memories in v's own pool, without those that only go along with another.
func List(ctx context.Context, s *memory.Store, v memory.View, speaker string) (all []Hidden, err error) {
	ids := map[string]bool{}
	for m, err := range s.Memories(ctx, v, memory.MemoryQuery{NeedsAnswer: true}) {
		if err != nil {
			return nil, err
		}
		if ids[m.ID] = m.Forgetting; !m.Forgetting || m.SpeakerID != speaker || m.Pool != v.Scope.Pool {
			continue
		}
		q, err := questions.Find(ctx, s, v, m.ID)
		if err != nil {
			return nil, err
		}
		all = append(all, Hidden{m, q.Value.After, !q.Due.IsZero()})
	}
	return slices.DeleteFunc(all, func(h Hidden) bool {
		return h.After == 0 && slices.ContainsFunc(h.DerivedFrom, func(id string) bool { return ids[id] })
	}), nil
}

// Latest returns those of all that were asked about last, or else are still to be asked about.
func Latest(all []Hidden) []Hidden {
	var last int64
	for _, h := range all {
		if last = max(last, h.After); h.After == 0 {
			last = 0
			break
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(h Hidden) bool { return h.After != last })
}

// Ask notes that the reply to the message with the Num after asks about these memories. It voids any earlier answer.
func Ask(ctx context.Context, s *memory.Store, v memory.View, after int64, hidden ...memory.Memory) error {
	for _, m := range hidden {
		_, err := questions.Update(ctx, s, v, m.ID, func(it *record.Item[question]) error {
			it.Value, it.Due, it.Sources = question{after, v}, time.Time{}, []int64{m.Num}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Open returns those of all that m may confirm: the reply to its speaker's previous message asked about them.
// If m has no Num, it is taken to be the newest message.
func Open(ctx context.Context, s *memory.Store, v memory.View, all []Hidden, m memory.Message) ([]Hidden, error) {
	if m.Num == 0 {
		m.Num = math.MaxInt64
	}
	replied := false
	for before, err := range s.Messages(ctx, v, memory.MessageQuery{Newest: true, After: m.Num, Limit: 200}) {
		if err != nil {
			return nil, err
		}
		if before.Origin == memory.Human && before.SpeakerID == m.SpeakerID {
			return slices.DeleteFunc(slices.Clone(all), func(h Hidden) bool { return !replied || h.After != before.Num }), nil
		}
		replied = replied || before.Origin == memory.Companion
	}
	return nil, nil
}

// Confirm starts the grace of memories that [Open] returned.
func Confirm(ctx context.Context, s *memory.Store, v memory.View, open []Hidden, now time.Time) error {
	for _, h := range open {
		_, err := questions.Update(ctx, s, v, h.ID, func(it *record.Item[question]) error {
			if it.Value.After != h.After || !it.Due.IsZero() {
				return record.ErrUnchanged
			}
			it.Due = now.Add(Grace)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Keep brings hidden memories back, confirmed or not.
func Keep(ctx context.Context, s *memory.Store, v memory.View, hidden []Hidden) error {
	if len(hidden) == 0 {
		return nil
	}
	var plan memory.Plan
	for _, h := range hidden {
		if err := questions.Delete(ctx, s, v.Scope, h.ID); err != nil {
			return err
		}
		if plan.Ops = append(plan.Ops, memory.Op{Op: memory.OpHide, ID: h.ID, Off: true}); h.Attribute == Request {
			plan.Ops = append(plan.Ops, memory.Op{Op: memory.OpReject, ID: h.ID}) // so that review does not obey it again
		} else if h.standsIn() && v.Deny&memory.Sensitive == 0 {
			// As a memory it would show to views that wait for review, which has not judged these words.
			plan.Ops = append(plan.Ops, memory.Op{Op: memory.OpLabel, ID: h.ID, Content: memory.Content{Labels: memory.Sensitive}})
		}
	}
	_, err := s.Apply(ctx, v, plan)
	return err
}

// standsIn reports whether h is just a copy of some words, made so that they could be hidden.
func (h Hidden) standsIn() bool {
	return h.Kind == memory.Episode && len(h.Evidence) > 0 && strings.HasPrefix(plain.OneLine(h.Evidence[0].Quote), strings.TrimSuffix(h.Summary, "…"))
}

// WithWordings returns the memories with their corrections and earlier wordings, which an erasure would take along.
func WithWordings(ctx context.Context, s *memory.Store, v memory.View, all []memory.Memory) ([]memory.Memory, error) {
	if !slices.ContainsFunc(all, revised) {
		return all, nil
	}
	ids := lists.Map(all, func(m memory.Memory) string { return m.ID })
	reach, err := s.Erase(ctx, v, memory.Target{Memories: ids, DryRun: true})
	for _, m := range reach.Gone {
		if revised(m) && !slices.Contains(ids, m.ID) {
			all = append(all, m)
		}
	}
	return all, err
}

func revised(m memory.Memory) bool { return len(m.Supersedes) > 0 || m.SupersededBy != "" }

// Sweep erases the memories of every owner whose grace has ended, and that are still hidden.
func Sweep(ctx context.Context, s *memory.Store, now time.Time) error {
	due, err := questions.Due(ctx, s, now, 5000)
	// Those of one view go together: erased alone, one could take another along and leave that one's quotes.
	views, ids := map[string]memory.View{}, map[string][]string{}
	for _, q := range due {
		v := q.Value.View
		if m, readErr := s.Memory(ctx, v, q.Key); readErr == nil && m.Forgetting {
			views[v.Key()], ids[v.Key()] = v, append(ids[v.Key()], m.ID)
		} else if readErr == nil || errors.Is(readErr, memory.ErrNotFound) {
			err = errors.Join(err, record.Discard(ctx, s, q.Record))
		} else {
			err = errors.Join(err, readErr)
		}
	}
	for key, v := range views {
		_, forgetErr := s.Forget(ctx, v, memory.Target{Memories: ids[key]})
		err = errors.Join(err, forgetErr)
	}
	return err
}

var (
	negated = regexp.MustCompile(`(?i)(\bnot|n['’]t|\bdont|\bnever)( ever| you( dare)?)? (forget|delete|erase)` +
		`|(别|不要|不许|不准|不能|不可以?)(把[^，。！,.!]{0,20}?)?[再给]?[忘删]`)
	// asking matches the questions that hold a negation and still ask for the thing.
	asking = regexp.MustCompile(`(?i)能不能|可不可以|要不要|分别|\bwhy (not|don['’]?t)`)
)

// WithoutRefusals returns text without each "do not forget", which is never a request to forget.
func WithoutRefusals(text string) string { return negated.ReplaceAllString(statements(text), " ") }

// Refuses reports whether text says not to forget or delete something.
func Refuses(text string) bool { return negated.MatchString(statements(text)) }

func statements(text string) string { return asking.ReplaceAllString(script.Simplify(text), " ") }
