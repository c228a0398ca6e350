package server_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestAReusedIDIsRefusedBeforeTheModel(t *testing.T) {
	is, m := is.New(t), modeltest.NewModel(modeltest.Say("好"), modeltest.Say("好"))
	s := serve(t, m, nil)
	turn := func(text string) int {
		status, _ := s.call("/v1/turn", `{"id":"m1","session":"s","text":"`+text+`"}`)
		return status
	}
	is.Equal(turn("我家猫叫年糕"), http.StatusOK)
	is.Equal(turn("我家狗叫旺财"), http.StatusConflict)
	is.Equal(m.Calls(), 1)
	is.Equal(turn("我家猫叫年糕"), http.StatusOK) // the same one may be delivered again
	is.Equal(s.stored(), []string{"我家猫叫年糕", "好"})

	_, err := s.Store.Forget(t.Context(), owner, memory.Target{Session: "s"})
	is.NoErr(err)
	is.Equal(turn("我家狗叫旺财"), http.StatusConflict) // answered, it would pass for the forgotten one and be dropped
}

func TestAnIDThatIsTakenDuringTheReplyLosesNothing(t *testing.T) {
	is := is.New(t)
	var s *site
	s = serve(t, model.Func(func(ctx context.Context, _ *model.Request, _ func(model.Delta) error) (*model.Response, error) {
		_, err := s.Store.Append(ctx, owner, memory.Message{ID: "m1", Session: "s", Text: "别处来的"})
		return &model.Response{Message: model.Message{Role: model.Assistant, Text: "好"}}, err
	}), nil)
	_, answer := s.call("/v1/turn", `{"id":"m1","session":"s","text":"我家猫叫年糕"}`)
	is.True(!answer.Get("unsaved").Bool())
	is.Equal(s.stored(), []string{"别处来的", "我家猫叫年糕", "好"})
}

func TestAHugeReplyIsKeptShortened(t *testing.T) {
	is, reply := is.New(t), strings.Repeat("很长。", 5<<20/9)
	s := serve(t, modeltest.NewModel(modeltest.Reply{Chunks: []string{reply}}), nil)
	_, answer := s.call("/v1/turn", `{"text":"我家猫叫年糕"}`)
	is.True(answer.Get("text").Str == reply && !answer.Get("unsaved").Bool())
	is.Equal(answer.Get("trace.status").Str, "degraded")
	stored := s.stored()
	is.Equal(stored[0], "我家猫叫年糕")
	is.True(len(stored[1]) > memory.MaxText-9 && strings.HasPrefix(reply, strings.TrimSuffix(stored[1], "…")))
}

func TestWhatCouldNeverBeSavedIsRefusedWhileTheStoreIsAway(t *testing.T) {
	is, m := is.New(t), modeltest.NewModel()
	s := serve(t, m, nil)
	is.NoErr(s.Store.Close())
	status, _ := s.call("/v1/turn", `{"session":"a\nb","text":"早"}`)
	is.Equal(status, http.StatusBadRequest)
	is.Equal(m.Calls(), 0)
}

func TestATurnStopsWhenItsCallerHasGone(t *testing.T) {
	is, m := is.New(t), modeltest.NewModel(modeltest.Reply{Text: "好", Wait: make(chan struct{})})
	s := serve(t, m, nil)
	ctx, hangUp := context.WithCancel(t.Context())
	go func() {
		defer hangUp()
		_ = m.WaitCalls(ctx, 1)
	}()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+"/v1/turn", strings.NewReader(`{"text":"早"}`))
	is.NoErr(err)
	req.Header.Set("Authorization", "Bearer "+token)
	_, err = http.DefaultClient.Do(req) //nolint:bodyclose // no answer comes
	is.True(err != nil)
	is.NoErr(m.WaitCancelled(t.Context(), 1))
	is.Equal(len(s.stored()), 0)
}
