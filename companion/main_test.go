package companion_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var lin = memory.Scope{Owner: "小林"}

// A world is an engine over a real store, with a scripted model and a clock that stands still.
type world struct {
	*companion.Engine
	t     testing.TB
	is    *is.I
	path  string
	store *memory.Store
	model *modeltest.Model
	opts  companion.Options

	mu    sync.Mutex
	clock time.Time
	added int
}

func newWorld(t testing.TB, opts companion.Options) *world {
	w := &world{t: t, is: is.New(t), path: filepath.Join(t.TempDir(), "memory.db"), model: modeltest.NewModel(), opts: opts,
		clock: time.Date(2026, 3, 6, 21, 30, 0, 0, time.FixedZone("CST", 8*3600))}
	w.opts.Now, w.opts.Hosts = w.now, []companion.Host{harness{}}
	w.open()
	t.Cleanup(func() { w.store.Close() })
	return w
}

func (w *world) open() {
	var err error
	w.store, err = memory.Open(w.t.Context(), w.path, &memory.Options{Now: w.now})
	w.is.NoErr(err)
	w.Engine = companion.New(w.model, w.store, &w.opts)
}

func (w *world) restart() {
	w.flush()
	w.is.NoErr(w.store.Close())
	w.open()
}

func (w *world) flush() { w.is.Helper(); w.is.NoErr(w.Flush(w.t.Context())) }

func (w *world) now() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.clock
}

func (w *world) pass(d time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.clock = w.clock.Add(d)
}

// chat runs a turn that must succeed, and checks that the stream and the reply agree.
func (w *world) chat(in companion.Input, replies ...modeltest.Reply) *companion.Reply {
	if in.Scope.Owner == "" && in.View == nil {
		in.Scope = lin
	}
	w.model.Push(replies...)
	streamed := ""
	reply, err := w.Chat(w.t.Context(), in, func(d model.Delta) error { streamed += d.Text; return nil })
	w.is.NoErr(err)
	w.is.Equal(streamed, reply.Text) // the reply is what was streamed
	w.pass(time.Second)
	return reply
}

// say sends text in a session and returns the prompt that the model got.
func (w *world) say(session, text string) string {
	w.is.Helper()
	w.chat(companion.Input{Session: session, Text: text})
	return w.prompt()
}

func (w *world) prompt() string { return modeltest.Prompt(w.model.Last()) }

func (w *world) system() string { return w.model.Last().Messages[0].Text }

func (w *world) tail() string {
	messages := w.model.Last().Messages
	return messages[len(messages)-1].Content()
}

// texts lists an owner's live messages.
func (w *world) texts(scope memory.Scope) (texts []string) {
	for m, err := range w.store.Messages(w.t.Context(), scope.Everything(), memory.MessageQuery{}) {
		w.is.NoErr(err)
		texts = append(texts, m.Text)
	}
	return texts
}

// learn stores quote as an old message, and applies op with it as the evidence.
func (w *world) learn(quote string, op memory.Op) memory.Memory {
	w.is.Helper()
	w.added++
	id := fmt.Sprint("learned-", w.added)
	_, err := w.store.Append(w.t.Context(), lin.View(), memory.Message{ID: id, Session: "old", Text: quote,
		Time: w.now().Add(-40 * 24 * time.Hour), Review: memory.Reviewed})
	w.is.NoErr(err)
	if op.Op == "" {
		op.Op = memory.OpAdd
	}
	op.Evidence = []memory.Evidence{{Message: id, Quote: quote}}
	for _, c := range w.apply(op).Changes {
		if c.Before == nil {
			return *c.After
		}
	}
	w.t.Fatal("nothing was added")
	return memory.Memory{}
}

func (w *world) apply(ops ...memory.Op) memory.Entry {
	w.is.Helper()
	entry, err := w.store.Apply(w.t.Context(), lin.View(), memory.Plan{Ops: ops})
	w.is.NoErr(err)
	return entry
}

func (w *world) forget(target memory.Target) {
	w.is.Helper()
	_, err := w.store.Forget(w.t.Context(), lin.Everything(), target)
	w.is.NoErr(err)
}

func (w *world) shelf() *catalog.Shelf { return catalog.New(w.store, nil).For(lin.Owner, "zh") }

func (w *world) create(card persona.Card) *catalog.Persona {
	w.is.Helper()
	p, err := w.shelf().Create(w.t.Context(), &card)
	w.is.NoErr(err)
	return p
}

func kind(k memory.Kind, summary string) memory.Op {
	return memory.Op{Content: memory.Content{Kind: k, Summary: summary}}
}

// harness is a host with one kind of side call and one kind of injected text.
type harness struct{}

func (harness) SideCall(req *model.Request) bool {
	return strings.HasPrefix(req.Messages[0].Text, "Write a title")
}

func (harness) Injected(text string) bool { return strings.HasPrefix(text, "<reminder>") }

func user(text string) model.Message      { return model.Message{Role: model.User, Text: text} }
func assistant(text string) model.Message { return model.Message{Role: model.Assistant, Text: text} }
func system(text string) model.Message    { return model.Message{Role: model.System, Text: text} }

func request(messages ...model.Message) companion.Input {
	return companion.Input{Scope: lin, Request: &model.Request{Messages: messages}}
}

func has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q should not be in:\n%s", part, text)
		}
	}
}

// stage returns a trace's first stage of that name.
func stage(t testing.TB, trace *companion.Trace, name string) companion.Stage {
	t.Helper()
	for _, s := range trace.Stages {
		if s.Name == name {
			return s
		}
	}
	t.Fatalf("no stage %s in %+v", name, trace.Stages)
	return companion.Stage{}
}

func golden(t *testing.T, name string, req *model.Request) {
	t.Helper()
	var got strings.Builder
	for _, m := range req.Messages {
		fmt.Fprintf(&got, "=== %s\n%s\n", m.Role, m.Content())
	}
	path := filepath.Join("testdata", name+".txt")
	if *update {
		is.New(t).NoErr(os.WriteFile(path, []byte(got.String()), 0o600))
	}
	want, err := os.ReadFile(path)
	if err != nil || string(want) != got.String() {
		t.Fatalf("the prompt differs from %s (%v); if that is meant, run with -update:\n%s", path, err, &got)
	}
}
