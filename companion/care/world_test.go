package care_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

const day = 24 * time.Hour

var lin = memory.Scope{Owner: "小林"}

// A world is an engine and a scheduler on one real store, with scripted models and a clock that stands still.
type world struct {
	*care.Scheduler
	t      *testing.T
	is     *is.I
	ctx    context.Context
	path   string
	zone   *time.Location
	store  *memory.Store
	engine *companion.Engine
	chat   *modeltest.Model // the engine's
	model  *modeltest.Model // the scheduler's
	opts   care.Options

	mu      sync.Mutex
	clock   time.Time
	arrived []care.Message
	deliver care.ChannelFunc // if nil, each message arrives and is confirmed
}

// newWorld starts on Monday 2 March 2026 at 20:00 in zone, with the process's clock in UTC.
func newWorld(t *testing.T, zone string, opts care.Options) *world {
	w := &world{t: t, is: is.New(t), ctx: t.Context(), path: filepath.Join(t.TempDir(), "memory.db"), chat: modeltest.NewModel(), model: modeltest.NewModel(), opts: opts}
	var err error
	w.zone, err = time.LoadLocation(zone)
	w.is.NoErr(err)
	w.clock = time.Date(2026, 3, 2, 20, 0, 0, 0, w.zone).UTC()
	w.opts.Now = w.now
	if opts.Channels == nil {
		w.opts.Channels = []care.Channel{care.ChannelFunc(w.receive)}
	}
	w.model.Respond(w.write)
	w.open()
	t.Cleanup(func() { w.store.Close() })
	w.is.NoErr(w.store.SetOwner(w.ctx, lin.View(), memory.Owner{Zone: zone}))
	return w
}

func (w *world) open() {
	var err error
	w.store, err = memory.Open(w.ctx, w.path, &memory.Options{Now: w.now})
	w.is.NoErr(err)
	w.Scheduler = care.New(w.store, w.model, &w.opts)
	w.engine = companion.New(w.chat, w.store, &companion.Options{Now: w.now, Reaches: w.Reaches})
}

func (w *world) restore(backup string) {
	w.is.NoErr(w.store.Close())
	store, err := memory.Open(w.ctx, w.path, &memory.Options{Exclusive: true, Now: w.now})
	w.is.NoErr(err)
	_, err = store.Admin().Restore(w.ctx, backup)
	w.is.NoErr(errors.Join(err, store.Close()))
	w.open()
}

func (w *world) restart() {
	w.is.NoErr(w.store.Close())
	w.open()
}

// another returns a second server's scheduler on the same file.
func (w *world) another(opts care.Options) *care.Scheduler {
	store, err := memory.Open(w.ctx, w.path, &memory.Options{Now: w.now})
	w.is.NoErr(err)
	w.t.Cleanup(func() { store.Close() })
	return care.New(store, w.model, &opts)
}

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

// at returns a time on a day of March 2026.
func (w *world) at(date, hour, minute int) time.Time {
	return time.Date(2026, 3, date, hour, minute, 0, 0, w.zone)
}

func (w *world) step() { w.is.Helper(); w.is.NoErr(w.Step(w.ctx)) }

// jump sets the clock, and steps once.
func (w *world) jump(to time.Time) { w.is.Helper(); w.pass(to.Sub(w.now())); w.step() }

// run lets time pass, and steps every two hours or, for less than a day, every ten minutes.
func (w *world) run(d time.Duration) {
	w.is.Helper()
	stride := 2 * time.Hour
	if d < day {
		stride = 10 * time.Minute
	}
	for ; d > 0; d -= stride {
		w.pass(min(stride, d))
		w.step()
	}
}

func (w *world) receive(ctx context.Context, m care.Message) (bool, error) {
	if w.deliver != nil {
		return w.deliver(ctx, m)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.arrived = append(w.arrived, m)
	return true, nil
}

func isDiary(req *model.Request) bool { return req.JSON.Name == "diary" }

var quoted = regexp.MustCompile(`".*"`)

// write answers in the prompt's language and from its material, each time with other words.
func (w *world) write(req *model.Request) modeltest.Reply {
	n, l := w.model.Calls(), lang.Of(req.Messages[0].Text)
	quotes := quoted.FindAllString(req.Messages[len(req.Messages)-1].Text, -1)
	subject := tokens.Head(strings.Join(quotes[max(len(quotes)-1, 0):], ""), 12)
	answer := map[string]any{"send": true, "message": fmt.Sprintf(l.Pick("About %s: how did it go? (%d)", "说到%s，后来怎么样啦？（%d）"), subject, n)}
	if isDiary(req) {
		answer = map[string]any{"diary": fmt.Sprintf(l.Pick("We talked of %s. (%d)", "今天聊了%s。（%d）"), tokens.Head(strings.Join(quotes, ""), 60), n), "next": subject + "?"}
	}
	text, _ := json.Marshal(answer)
	return modeltest.Reply{Text: string(text), Usage: model.Usage{Input: 100, Output: 10}}
}

func (w *world) prompt() string { return modeltest.Prompt(w.model.Last()) }

// turn runs a turn that review has yet to read, and returns the user's message.
func (w *world) turn(in companion.Input) memory.Message {
	w.is.Helper()
	if in.Scope.Owner == "" && in.View == nil {
		in.Scope = lin
	}
	_, err := w.engine.Chat(w.ctx, in, nil)
	w.is.NoErr(err)
	w.is.NoErr(w.engine.Flush(w.ctx))
	w.pass(time.Second)
	return w.messages(memory.MessageQuery{Newest: true, Limit: 2})[1]
}

// say runs a turn, and takes it off the review queue.
func (w *world) say(text string) memory.Message {
	w.is.Helper()
	defer w.review()
	return w.turn(companion.Input{Text: text})
}

func (w *world) review() {
	var plan memory.Plan
	for _, m := range w.messages(memory.MessageQuery{Review: memory.Waiting}) {
		plan.Reviewed = append(plan.Reviewed, m.Num)
	}
	_, err := w.store.Apply(w.ctx, lin.Everything(), plan)
	w.is.NoErr(err)
}

func (w *world) messages(q memory.MessageQuery) (all []memory.Message) {
	for m, err := range w.store.Messages(w.ctx, lin.Everything(), q) {
		w.is.NoErr(err)
		all = append(all, m)
	}
	return all
}

// said returns the check-ins that count as said.
func (w *world) said() []memory.Message {
	return w.messages(memory.MessageQuery{Session: care.Session})
}

// learn applies op with all of m as its evidence, and returns the new memory.
func (w *world) learn(m memory.Message, op memory.Op) memory.Memory {
	w.is.Helper()
	if op.Op == "" {
		op.Op = memory.OpAdd
	}
	if op.Evidence = []memory.Evidence{{Num: m.Num, Quote: m.Text}}; op.Summary == "" {
		op.Summary = m.Text
	}
	entry, err := w.store.Apply(w.ctx, lin.Everything(), memory.Plan{Ops: []memory.Op{op}})
	w.is.NoErr(err)
	for _, c := range entry.Changes {
		if c.Before == nil {
			return *c.After
		}
	}
	return memory.Memory{}
}

func thread(ends time.Time) memory.Op {
	return memory.Op{Content: memory.Content{Kind: memory.Thread, Planned: memory.Span{From: ends.Add(-time.Hour), To: ends}}}
}

// plan has the user mention something that is over at ends.
func (w *world) plan(text string, ends time.Time) memory.Memory {
	w.is.Helper()
	return w.learn(w.say(text), thread(ends))
}

func (w *world) set(c care.Change) {
	w.is.Helper()
	_, err := w.Configure(w.ctx, lin.View(), c)
	w.is.NoErr(err)
}

func (w *world) on() { w.is.Helper(); w.set(care.Change{Enabled: new(true)}) }

// interview returns a world with check-ins on and no diary, in which one falls due on 3 March at 19:00.
func interview(t *testing.T, channels ...care.Channel) (*world, memory.Memory) {
	w := newWorld(t, "Asia/Shanghai", care.Options{NoDiary: true, Channels: channels})
	w.on()
	return w, w.plan("明天下午面试，好紧张", w.at(3, 18, 0))
}

func (w *world) state() care.State {
	state, err := w.State(w.ctx, lin.View())
	w.is.NoErr(err)
	return state
}

func (w *world) outbox() []care.Letter {
	letters, err := w.Outbox(w.ctx, lin.Everything(), 0)
	w.is.NoErr(err)
	return letters
}

func (w *world) diary(v memory.View) []care.Entry {
	entries, err := w.Diary(w.ctx, v, care.DiaryQuery{})
	w.is.NoErr(err)
	return entries
}

func (w *world) lastTrace() companion.Trace {
	traces, err := w.engine.Traces(w.ctx, lin.Everything(), 1)
	w.is.NoErr(err)
	return traces[0]
}

func (w *world) forget(target memory.Target) {
	_, err := w.store.Forget(w.ctx, lin.Everything(), target)
	w.is.NoErr(err)
}

// records returns the data of all of the owner's records.
func (w *world) records() string {
	var all strings.Builder
	for r, err := range w.store.Records(w.ctx, lin.Everything(), memory.RecordQuery{}) {
		w.is.NoErr(err)
		fmt.Fprintf(&all, "%s %s %s\n", r.Kind, r.Key, r.Data)
	}
	return all.String()
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}
