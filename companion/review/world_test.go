package review_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

var scope = memory.Scope{Owner: "小林"}

// A world is a store, a scripted model and a reviewer on one fake clock.
type world struct {
	*is.I
	t     *testing.T
	dir   string
	store *memory.Store
	model *modeltest.Model
	r     *review.Reviewer
	opts  review.Options
	clock atomic.Int64
	said  int
}

func newWorld(t *testing.T, opts review.Options) *world {
	w := &world{I: is.New(t), t: t, dir: t.TempDir(), model: modeltest.NewModel(), opts: opts}
	w.clock.Store(time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC).UnixNano())
	w.model.Respond(func(*model.Request) modeltest.Reply { return answer() })
	w.opts.Now = w.now
	w.restart()
	t.Cleanup(func() { w.store.Close() })
	return w
}

func (w *world) restart() {
	if w.store != nil {
		w.NoErr(w.store.Close())
	}
	var err error
	w.store, err = memory.Open(w.t.Context(), filepath.Join(w.dir, "memory.db"), &memory.Options{Now: w.now})
	w.NoErr(err)
	w.r = review.New(w.store, w.model, &w.opts)
}

func (w *world) now() time.Time { return time.Unix(0, w.clock.Load()).UTC() }

// pass lets time go by, and runs what is then due.
func (w *world) pass(d time.Duration) {
	w.t.Helper()
	w.clock.Add(int64(d))
	w.NoErr(w.r.Step(w.t.Context()))
}

// say queues the user's messages, or the assistant's where they start with ">".
func (w *world) say(texts ...string) {
	for _, text := range texts {
		m := memory.Message{Text: text}
		if reply, ok := strings.CutPrefix(text, ">"); ok {
			m = memory.Message{Text: reply, Role: memory.Assistant, Persona: "xi"}
		}
		w.add(m)
	}
}

func (w *world) add(m memory.Message) {
	w.t.Helper()
	w.said++
	w.clock.Add(int64(time.Millisecond))
	m.ID, m.Session, m.Review = fmt.Sprint("id", w.said), "s", cmp.Or(m.Review, memory.Waiting)
	_, err := w.store.Append(w.t.Context(), scope.View(), m)
	w.NoErr(err)
}

// An op is an operation in a model's answer. "quote" is its evidence, and "id" and "with" give words from a known memory's line.
type op map[string]any

func answer(ops ...op) modeltest.Reply {
	data, _ := json.Marshal(map[string]any{"ops": append([]op{}, ops...)})
	return modeltest.Say(string(data))
}

func fact(quote, summary, attribute string) op {
	return op{"op": "add", "kind": "fact", "quote": quote, "summary": summary, "attribute": attribute}
}

func (o op) and(pairs ...any) op {
	for i := 0; i < len(pairs); i += 2 {
		o[pairs[i].(string)] = pairs[i+1]
	}
	return o
}

// will has the model give one answer, and then empty ones.
func (w *world) will(ops ...op) {
	var used atomic.Bool
	w.model.Respond(func(req *model.Request) modeltest.Reply {
		if used.Swap(true) {
			return answer()
		}
		return resolved(req, ops...)
	})
}

func resolved(req *model.Request, ops ...op) modeltest.Reply {
	for _, o := range ops {
		for _, field := range []string{"id", "with"} {
			if words, ok := o[field].(string); ok {
				if line := regexp.MustCompile(`(?m)^(k\d+) .*` + words).FindStringSubmatch(material(req)); line != nil {
					o[field] = line[1]
				}
			}
		}
	}
	return answer(ops...)
}

// review reviews all that is waiting, with the given answer.
func (w *world) review(ops ...op) review.Report {
	w.t.Helper()
	w.will(ops...)
	report, err := w.r.Review(w.t.Context(), scope, nil)
	w.NoErr(err)
	return report
}

// learn has the user say something, which the model keeps as a fact.
func (w *world) learn(text, summary, attribute string, more ...any) {
	w.t.Helper()
	w.say(text)
	w.Equal(w.review(fact(text, summary, attribute).and(more...)).Dropped, []review.Drop{})
}

// memories lists all memories, having checked that each quote is in its source.
func (w *world) memories() (all []memory.Memory) {
	w.t.Helper()
	for m, err := range w.store.Memories(w.t.Context(), scope.Everything(), memory.MemoryQuery{}) {
		w.NoErr(err)
		for _, e := range m.Evidence {
			source, err := w.store.Message(w.t.Context(), scope.Everything(), e.Session, e.Message)
			w.NoErr(err)
			w.True(source.State == memory.Erased || strings.Contains(source.Text, e.Quote)) // each quote is in its source
		}
		all = append(all, m)
	}
	return all
}

// holds checks all summaries, each with a mark unless it is active: ? pending, - superseded, x rejected, ~ hidden.
func (w *world) holds(want ...string) {
	w.t.Helper()
	var got []string
	for _, m := range w.memories() {
		mark := map[memory.Status]string{memory.Pending: "?", memory.Superseded: "-", memory.Rejected: "x"}[m.Status]
		if m.Forgetting {
			mark = "~"
		}
		got = append(got, mark+m.Summary)
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		w.t.Fatalf("memories are %q, want %q", got, want)
	}
}

func (w *world) memory(words string) memory.Memory {
	w.t.Helper()
	all := w.memories()
	i := slices.IndexFunc(all, func(m memory.Memory) bool { return strings.Contains(m.Summary, words) })
	w.True(i >= 0) // there is such a memory
	return all[i]
}

func (w *world) user(kind memory.OpKind, words string) {
	w.t.Helper()
	_, err := w.store.Apply(w.t.Context(), scope.Everything(), memory.Plan{Ops: []memory.Op{{Op: kind, ID: w.memory(words).ID}}})
	w.NoErr(err)
}

func (w *world) jobs() []memory.Job {
	jobs, err := w.store.ReviewQueue().Jobs(w.t.Context(), scope.Everything())
	w.NoErr(err)
	return jobs
}

func (w *world) count(state memory.ReviewState) (n int) {
	for _, err := range w.store.Messages(w.t.Context(), scope.Everything(), memory.MessageQuery{Review: state}) {
		w.NoErr(err)
		n++
	}
	return n
}

func (w *world) prompt() string { return material(w.model.Last()) }

func (w *world) onDisk(text string) bool {
	files, _ := filepath.Glob(filepath.Join(w.dir, "*"))
	return slices.ContainsFunc(files, func(path string) bool {
		data, _ := os.ReadFile(path)
		return bytes.Contains(data, []byte(text))
	})
}

var newLine = regexp.MustCompile(`(?m)^m\d+ (?:user|用户): (.*)$`)

// echo is a model that keeps each new message of the user's as an episode.
func echo(req *model.Request) modeltest.Reply {
	var ops []op
	for _, line := range newLine.FindAllStringSubmatch(material(req), -1) {
		ops = append(ops, op{"kind": "episode", "quote": line[1], "summary": line[1]})
	}
	return answer(ops...)
}

func day(at time.Time) string { return at.Format(time.DateOnly) }

// material returns what a call is about, without the instructions and examples.
func material(req *model.Request) string { return req.Messages[len(req.Messages)-1].Text }
