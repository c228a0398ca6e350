package refusal_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/refusal"
)

func everything() refusal.Call {
	req := &model.Request{Temperature: new(0.2), MaxTokens: 100, Effort: model.EffortNone, Tools: []model.Tool{{Name: "f"}}}
	for range 64 {
		req.Messages = append(req.Messages,
			model.Message{Role: model.User, Text: "早"}, model.Message{Role: model.Assistant, Text: "早呀"})
	}
	req.Messages = append(req.Messages, model.Message{Role: model.User, Text: "在吗"})
	return refusal.Call{Request: req, Ours: refusal.Helper, OwnTools: 1, Conversation: "c"}
}

// provider offers every change there is, and refuses when accept says no.
func provider(calls *int, accept func(*refusal.Try) bool) *refusal.Model {
	return refusal.New(model.Func(func(ctx context.Context, _ *model.Request, _ func(model.Delta) error) (*model.Response, error) {
		try := refusal.Current(ctx)
		try.Offered, *calls = refusal.ToolEffort<<1-1, *calls+1
		if !accept(try) {
			return nil, &model.StatusError{Status: 400}
		}
		return &model.Response{}, nil
	}), 0, nil, nil)
}

func TestExactlyTheRefusedFieldsAreLeftOut(t *testing.T) {
	is, random := is.New(t), rand.New(rand.NewPCG(1, 2))
	for range 300 {
		needed := refusal.Fields(random.IntN(int(refusal.CompletionTokens)))
		needed |= (refusal.CompletionTokens << random.IntN(4)).If(random.IntN(2) == 0)
		calls := 0
		m := provider(&calls, func(try *refusal.Try) bool { return try.Without&needed == needed })
		result, err := m.Ask(t.Context(), everything(), nil)
		is.NoErr(err)
		is.Equal([]any{result.Without, result.Cut}, []any{needed, 0})
		calls = 0
		_, err = m.Ask(t.Context(), everything(), nil)
		is.NoErr(err)
		is.Equal(calls, 1)
	}
}

func TestTriesAreBounded(t *testing.T) {
	is, calls := is.New(t), 0
	// The worst case: the last spelling is needed, and then the content is refused at every length.
	m := provider(&calls, func(try *refusal.Try) bool { return try.Neutral && try.Without.Has(refusal.ToolEffort) })
	_, err := m.Ask(t.Context(), everything(), nil)
	is.True(errors.Is(err, refusal.ErrContent))
	is.True(calls <= 30) // as the manual says
}

func TestASearchThatRunsOutOfTimeGoesOnInTheNextCall(t *testing.T) {
	is, calls := is.New(t), 0
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := provider(&calls, func(try *refusal.Try) bool {
		if calls == 5 {
			cancel()
		}
		return try.Without.Has(refusal.Sampling)
	})
	_, _ = m.Ask(ctx, everything(), nil)
	result, err := m.Ask(t.Context(), everything(), nil)
	is.NoErr(err)
	is.Equal(result.Without, refusal.Sampling) // the half-tested set was not used
}
