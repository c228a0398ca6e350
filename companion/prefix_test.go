package companion_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

var newHobby = regexp.MustCompile(`(m\d+) [^\n]*?(我最近迷上了(\p{Han}+))`)

// learner plays a review model that adds a profile line for each new hobby.
func learner(req *model.Request) modeltest.Reply {
	var ops []string
	for _, m := range newHobby.FindAllStringSubmatch(req.Messages[len(req.Messages)-1].Text, -1) {
		ops = append(ops, fmt.Sprintf(`{"op":"add","kind":"profile","summary":"小林迷上了%s","evidence":[{"message":%q,"quote":%q}]}`, m[3], m[1], m[2]))
	}
	return modeltest.Say(`{"ops":[` + strings.Join(ops, ",") + `]}`)
}

// wire returns a request's tools and messages in the order in which a provider reads them, and where its last message starts.
func wire(w *world, req *model.Request) (data []byte, last int) {
	var out bytes.Buffer
	w.is.NoErr(json.NewEncoder(&out).Encode(req.Tools))
	for _, m := range req.Messages {
		last = out.Len()
		w.is.NoErr(json.NewEncoder(&out).Encode(m))
	}
	return out.Bytes(), last
}

// With -v it prints the figures of docs/benchmarks.md.
func TestEachRequestRepeatsThePreviousOne(t *testing.T) {
	for _, c := range []struct {
		name    string
		context int
		resent  bool
	}{{"text, no context limit", 0, false}, {"text, context 4096", 4096, false}, {"request, no context limit", 0, true}, {"request, context 4096", 4096, true}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w, random := newWorld(t, companion.Options{Context: c.context}), rand.New(rand.NewPCG(1, 2))
			aux := modeltest.NewModel()
			aux.Respond(learner)
			reviewer := review.New(w.store, aux, &review.Options{Now: w.now})
			topics := strings.Fields("攀岩 陶艺 围棋 烘焙 钓鱼 滑雪 书法 摄影 养花 潜水")
			for _, topic := range topics {
				w.learn("我姐姐上个月报了"+topic+"班", kind(memory.Fact, "小林的姐姐报了"+topic+"班"))
			}
			var history []model.Message
			var previous []byte
			var stable, trims, rebuilds, kept, recalls, repeated, total int
			const turns = 100
			for i := range turns {
				text := fmt.Sprintf("第%d次想起来，我姐姐那个%s班你还记得吗", i, topics[random.IntN(len(topics))])
				if i%10 == 1 {
					text = "我最近迷上了" + topics[i/10]
				}
				in := companion.Input{Text: text}
				if history = append(history, user(text)); c.resent {
					in = request(history...)
				}
				reply := w.chat(in, modeltest.Say(fmt.Sprintf("记得呀，这是我们第%d回聊了。最近有什么新鲜事吗？", i)))
				history = append(history, assistant(reply.Text))
				w.is.Equal(reply.Trace.Status, companion.OK)
				recalls += min(len(stage(t, reply.Trace, "recall").Candidates), 1)

				sent, last := wire(w, w.model.Last())
				if n := len(w.model.Last().Messages); n <= kept {
					trims++
				} else if !bytes.HasPrefix(sent, previous[:stable]) {
					rebuilds++
				}
				same := 0
				for same < min(len(sent), len(previous)) && sent[same] == previous[same] {
					same++
				}
				repeated, total = repeated+same, total+len(sent)
				previous, stable, kept = sent, last, len(w.model.Last().Messages)
				w.pass(30 * time.Second)
				w.is.NoErr(reviewer.Step(t.Context()))
			}
			has(t, w.prompt(), "小林迷上了攀岩") // review has been learning all along
			w.is.True(recalls > turns/2)
			w.is.True(trims <= turns/10 && (trims > 0) == (c.context > 0))
			w.is.True(rebuilds <= 2) // the standing memory is pinned anew seldom
			t.Logf("uncached bytes: %d; rebuilds: %d", total-repeated, rebuilds)
			t.Logf("repeated bytes: %.1f%%; trims: %d; turns with recall: %d; reviews: %d", 100*float64(repeated)/float64(total), trims, recalls, aux.Calls())
		})
	}
}

// BenchmarkPrepare is all that a turn does before the model call, in a session of 100 turns.
func BenchmarkPrepare(b *testing.B) {
	w := newWorld(b, companion.Options{})
	var old []memory.Message
	for i := range 20000 {
		old = append(old, memory.Message{Session: fmt.Sprint(i / 50), Text: fmt.Sprintf("note%d on topic%d", i, i%997), Time: w.now().Add(-time.Duration(i) * time.Hour)})
	}
	_, err := w.store.Append(b.Context(), lin.View(), old...)
	w.is.NoErr(err)
	for i := range 100 {
		w.say("live", fmt.Sprint("what a day, number ", i))
	}
	for b.Loop() {
		_, err := w.Prepare(b.Context(), companion.Input{Scope: lin, Session: "live", Text: "what did I say on topic17?"})
		w.is.NoErr(err)
	}
}
