package review_test

import (
	"context"
	"testing"
	"time"

	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/safety"
	"github.com/companion-go/companion/memory"
)

func TestReviewMarksACrisisOnceAndOnlyLabelsAnOldOne(t *testing.T) {
	for age, want := range map[time.Duration]int{time.Minute: 1, 30 * 24 * time.Hour: 0} {
		told := 0
		w := newWorld(t, review.Options{OnCrisis: func(context.Context, review.Crisis) error { told++; return nil }})
		for _, text := range []string{"I have written the letters for my family", "after Friday none of it will matter"} {
			w.add(memory.Message{Text: text, Time: w.now().Add(-age)})
			w.review(op{"op": "crisis", "quote": text})
			w.pass(time.Minute)
		}
		until, err := safety.PausedUntil(t.Context(), w.store, scope.Owner)
		w.NoErr(err)
		w.Equal([]any{told, until.After(w.now())}, []any{want, want == 1})
		for m, err := range w.store.Messages(t.Context(), scope.Everything(), memory.MessageQuery{}) {
			w.NoErr(err)
			w.Equal(m.Labels, memory.Sensitive)
		}
	}
}
