package companion_test

import (
	"testing"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestAReplyTakesTheLabelsOfWhatItRepeats(t *testing.T) {
	lookUp := modeltest.Reply{ToolCalls: []model.ToolCall{{ID: "1", Name: "recall_memory", Arguments: `{"query":"抑郁症"}`}}}
	for _, c := range []struct {
		name, secret, ask string
		kind              memory.Kind
		replies           []modeltest.Reply
		want              memory.Labels
	}{
		{"recalled", "我在吃治抑郁症的药", "我在吃什么药来着", memory.Fact, []modeltest.Reply{{Text: "治抑郁症的呀"}}, memory.Sensitive},
		{"profile", "I am being treated for depression", "How do I seem today?", memory.Profile, []modeltest.Reply{{Text: "Less depressed, I think."}}, memory.Sensitive},
		{"profile, unused", "I am being treated for depression", "Tea or coffee?", memory.Profile, []modeltest.Reply{{Text: "Tea, always."}}, 0},
		{"tool", "我在吃治抑郁症的药", "你猜猜看", memory.Fact, []modeltest.Reply{lookUp, {Text: "是心里的病"}}, memory.Sensitive},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, companion.Options{})
			m := w.learn(c.secret, kind(c.kind, c.secret))
			w.apply(memory.Op{Op: memory.OpLabel, ID: m.ID, Content: memory.Content{Labels: memory.Sensitive}})
			w.chat(companion.Input{Session: "new", Text: c.ask}, c.replies...)
			var got []memory.Labels
			for m, err := range w.store.Messages(t.Context(), lin.View(), memory.MessageQuery{Session: "new"}) {
				w.is.NoErr(err)
				got = append(got, m.Labels)
			}
			w.is.Equal(got, []memory.Labels{0, c.want}) // the question, then the reply
		})
	}
}
