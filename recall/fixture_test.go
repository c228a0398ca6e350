package recall_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

var (
	shanghai = time.FixedZone("", 8*3600)
	now      = time.Date(2025, 7, 16, 10, 0, 0, 0, shanghai) // a Wednesday
)

// A world is one owner's store with a ranker over it.
type world struct {
	*is.I
	t      *testing.T
	path   string
	store  *memory.Store
	ranker *recall.Ranker
	view   memory.View
	clock  time.Time
	said   int
}

func newWorld(t *testing.T, opts *recall.Options) *world {
	w := &world{I: is.New(t), t: t, path: filepath.Join(t.TempDir(), "memory.db"), view: memory.Scope{Owner: "小林"}.View(), clock: now}
	w.store = w.open()
	w.use(opts)
	return w
}

func (w *world) open() *memory.Store {
	store, err := memory.Open(w.t.Context(), w.path, nil)
	w.NoErr(err)
	w.t.Cleanup(func() { store.Close() })
	return store
}

// use replaces the ranker, as a restart does.
func (w *world) use(opts *recall.Options) {
	if opts == nil {
		opts = &recall.Options{}
	}
	opts.Now = func() time.Time { return w.clock }
	var err error
	w.ranker, err = recall.New(w.store, opts)
	w.NoErr(err)
}

// add stores a message, by default in a session of its own, and returns its id.
func (w *world) add(m memory.Message) string {
	w.said++
	m.ID = fmt.Sprint("m", w.said)
	if m.Session == "" {
		m.Session = m.ID
	}
	if m.Time.IsZero() {
		m.Time = now.AddDate(0, -1, 0).Add(time.Duration(w.said) * time.Second)
	}
	_, err := w.store.Append(w.t.Context(), w.view, m)
	w.NoErr(err)
	return m.ID
}

func (w *world) say(text string) string { return w.add(memory.Message{Text: text}) }

func (w *world) sayOn(date, text string) string {
	at, err := time.ParseInLocation(time.DateOnly, date, shanghai)
	w.NoErr(err)
	return w.add(memory.Message{Text: text, Time: at.Add(12 * time.Hour)})
}

// talk stores a session in which the user and the assistant take turns.
func (w *world) talk(session string, texts ...string) (ids []string) {
	for i, text := range texts {
		ids = append(ids, w.add(memory.Message{Session: session, Text: text, Role: []memory.Role{memory.User, memory.Assistant}[i%2]}))
	}
	return ids
}

// apply applies one step and returns the id of the memory that it makes, if any.
func (w *world) apply(op memory.Op) string {
	entry, err := w.store.Apply(w.t.Context(), w.view, memory.Plan{Ops: []memory.Op{op}})
	w.NoErr(err)
	for _, change := range entry.Changes {
		if change.Before == nil {
			return change.After.ID
		}
	}
	return ""
}

// fact says quote, and returns content that rests on it.
func (w *world) fact(summary, quote string) memory.Content {
	return memory.Content{Summary: summary, Evidence: []memory.Evidence{{Message: w.say(quote), Quote: quote}}}
}

func (w *world) remember(c memory.Content) string {
	return w.apply(memory.Op{Op: memory.OpAdd, Content: c})
}

func (w *world) search(text string) []recall.Hit {
	result, err := w.ranker.Search(w.t.Context(), w.view, recall.Query{Text: text})
	w.NoErr(err)
	return result.Hits
}

func (w *world) recall(q recall.Query) recall.Result {
	result, err := w.ranker.Recall(w.t.Context(), w.view, q)
	w.NoErr(err)
	return result
}

// prompt returns what a model is shown beside text.
func (w *world) prompt(text string) string { return w.recall(recall.Query{Text: text}).Text }

// idOf names a hit: a memory by its own id, a message by its.
func idOf(h recall.Hit) string {
	if h.Memory != "" {
		return h.Memory
	}
	return h.Sources[0]
}

func idsOf(hits []recall.Hit) (ids []string) {
	for _, h := range hits {
		ids = append(ids, idOf(h))
	}
	return ids
}

// find returns the hit with an id, or the zero Hit.
func find(hits []recall.Hit, id string) recall.Hit {
	if i := slices.Index(idsOf(hits), id); i >= 0 {
		return hits[i]
	}
	return recall.Hit{}
}

func share(h recall.Hit, signal string) (sum float64) {
	for _, s := range h.Why {
		if s.Signal == signal || signal == "" {
			sum += s.Share
		}
	}
	return sum
}

// everyday fills the store with talk that holds the words of small talk too.
func (w *world) everyday() {
	w.talk("en", "Good morning! How are you today?", "Pretty good, thanks. What's up?", "I had a long day at the office, so tired",
		"Sorry to hear that. Get some rest!", "haha ok, I love this new ramen place though", "That sounds great, nice find.",
		"See you later, good night", "Night! Take care.")
	w.talk("zh", "早上好，今天天气不错", "早呀，最近怎么样？", "还行吧，就是加班有点多，好困", "辛苦啦，早点休息",
		"哈哈好的，谢谢你，楼下新开的面馆真的很好吃", "太棒了，下次再去", "我先走了，晚安", "晚安，明天见")
}
