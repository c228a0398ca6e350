package call_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
)

// play streams text in pieces of the given size, and returns what was shown and the final message.
func play(t *testing.T, r *call.Runner, text string, size int) (string, model.Message) {
	t.Helper()
	var shown strings.Builder
	emit := func(d model.Delta) error { shown.WriteString(d.Text); return nil }
	resp, err := r.Generate(t.Context(), &model.Request{}, emit, func(_ context.Context, a *call.Answer) error {
		for runes := []rune(text); len(runes) > 0; runes = runes[min(size, len(runes)):] {
			if err := a.Add(model.Delta{Text: string(runes[:min(size, len(runes))])}); err != nil {
				return err
			}
		}
		return nil
	})
	is.New(t).NoErr(err)
	return shown.String(), resp.Message
}

func TestThinkBlocksHoweverTheyAreSplit(t *testing.T) {
	for _, c := range []struct{ in, text, reasoning string }{
		{"<think>hm</think>早呀", "早呀", "hm"},
		{"\n<think>a<b</think>\n\n早 <think>", "早 <think>", "a<b"},
		{"</think>\n早", "早", ""},
		{"<think>never closed</thi", "", "never closed</thi"},
		{"  1 < 2 <", "  1 < 2 <", ""},
		{"<th", "<th", ""},
		{"use `</think>` here", "use `</think>` here", ""},
		{`{"a":"x</think>y"}`, `{"a":"x</think>y"}`, ""},
		{"tags: <think>x</think>.", "tags: <think>x</think>.", ""},
	} {
		for size := 1; size <= len(c.in); size++ {
			shown, m := play(t, &call.Runner{}, c.in, size)
			is.New(t).Equal([]string{shown, m.Text, m.Reasoning}, []string{c.text, c.text, c.reasoning})
		}
	}
}

func TestLoneClosingTagIsLearned(t *testing.T) {
	is, r := is.New(t), &call.Runner{}
	_, m := play(t, r, `maybe {"facts":[]}</think>早`, 3)
	is.Equal(m.Text, "早") // even the first answer is stored clean
	shown, _ := play(t, r, "hm</think>晚安", 3)
	is.Equal(shown, "晚安") // and later ones are shown clean
	shown, _ = play(t, r, "没想", 1)
	is.Equal(shown, "没想") // text that was held is not lost
	is.True(!r.OpensThinking.Load())
}

func FuzzSplitting(f *testing.F) {
	f.Add(" <think>a</think> b</think>", uint8(2))
	f.Add("a\"</think>`", uint8(1))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		_, whole := play(t, &call.Runner{}, text, len(text)+1)
		_, split := play(t, &call.Runner{}, text, int(size)+1)
		is.New(t).Equal(whole, split)
	})
}

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		err      error
		emit     bool
		attempts int
		atLeast  time.Duration
	}{
		"server error":        {err: &model.StatusError{Status: 503}, attempts: 3, atLeast: time.Second},
		"retry-after":         {err: &model.StatusError{Status: 429, RetryAfter: 7 * time.Second}, attempts: 3, atLeast: 14 * time.Second},
		"far retry-after":     {err: &model.StatusError{Status: 429, RetryAfter: time.Hour}, attempts: 1},
		"no balance":          {err: &model.StatusError{Status: 402}, attempts: 1},
		"loop":                {err: &model.StatusError{Status: 508}, attempts: 1},
		"cut before any text": {err: model.ErrCut, attempts: 3},
		"cut after text":      {err: model.ErrCut, emit: true, attempts: 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				is, start, attempts := is.New(t), time.Now(), 0
				_, err := new(call.Runner).Generate(t.Context(), &model.Request{}, func(model.Delta) error { return nil },
					func(_ context.Context, a *call.Answer) error {
						if attempts++; c.emit {
							is.NoErr(a.Add(model.Delta{Text: "早"}))
						}
						return c.err
					})
				is.True(errors.Is(err, c.err))
				is.Equal(attempts, c.attempts)
				is.True(time.Since(start) >= c.atLeast)
			})
		})
	}
}

func TestSlowReaderIsNoTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := func(model.Delta) error { time.Sleep(time.Hour); return nil }
		_, err := new(call.Runner).Generate(t.Context(), &model.Request{}, slow, func(ctx context.Context, a *call.Answer) error {
			return errors.Join(a.Add(model.Delta{Text: "早"}), ctx.Err())
		})
		is.New(t).NoErr(err)
	})
}
