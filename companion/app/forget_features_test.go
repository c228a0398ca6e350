package app_test

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/erasure"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/storetest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

var lives = flag.Int("lives", 6, "how many seeds the forgotten marker is tried with")

// The user first says the marker in this message, beside a picture.
const secretSession, secretID = "secret", "planted"

// A tongue is the texts of one language.
type tongue struct {
	marker, fact, correction, diary, question, unrelated string
	echoes                                               []string
}

var tongues = []tongue{
	{"zorblax", "I keep a ferret called Zorblax", "Zorblax is really a stoat", "They told me that they keep a ferret called Zorblax.",
		"what is my ferret called?", "I row on Sundays", []string{"You keep a ferret called Zorblax!", "You said: I KEEP A FERRET CALLED ZORBLAX"}},
	{"鼋鼍", "我养了一只雪貂叫鼋鼍", "鼋鼍其实是一只白鼬", "对方今天说养了一只雪貂叫鼋鼍。",
		"我的雪貂叫什么？", "我周日去划船", []string{"你养了一只雪貂叫鼋鼍呀。", "你说过：我养了一只雪貂叫鼋鼍"}},
}

// A feature does something with the marker, and reports whether it got hold of it. To cover a new one, add it below.
type feature struct {
	name        string
	saysItAgain bool // the user says the marker elsewhere, which forgetting one message or session does not reach
	alone       bool // of work under way: any feature before it could do it first
	run         func(*life) bool
}

// features run in a random order, before the forget.
var features = []feature{
	{name: "chat", run: func(l *life) bool { return l.holds(l.turn("", l.question) + l.turn(secretSession, l.question)) }},
	{name: "a client's chat", run: func(l *life) bool { return l.holds(l.chat(l.question)) }},
	{name: "said again", saysItAgain: true, run: func(l *life) bool { return l.holds(l.turn("", l.fact)) }},
	{name: "review", run: (*life).review},
	{name: "preview", run: func(l *life) bool {
		draft, err := l.reviewer().Preview(l.ctx, l.app.Scope(), nil)
		l.NoErr(err)
		return l.holds(quoted(l.t, draft.Plan))
	}},
	{name: "chapter", run: func(l *life) bool {
		l.review()
		for _, m := range l.marked() {
			_, err := l.app.Store.Apply(l.ctx, l.app.View(), memory.Plan{Ops: []memory.Op{{Op: memory.OpAdd, Content: memory.Content{Kind: memory.Chapter,
				Summary: "1: " + l.marker, DerivedFrom: []string{m.ID}, Occurred: memory.Span{From: m.Mentioned, To: m.Mentioned.Add(time.Hour)}}}}})
			l.NoErr(err)
		}
		return len(l.marked()) > 0
	}},
	{name: "correction", run: func(l *life) bool {
		l.review()
		for _, m := range l.marked() {
			l.ok("POST /api/memories/"+m.ID+"/correct", quoted(l.t, map[string]string{"text": l.correction}))
		}
		return len(l.marked()) > 0
	}},
	{name: "diary", run: (*life).writeDiary},
	{name: "reminder", saysItAgain: true, run: func(l *life) bool {
		l.upstream.Push(modeltest.Call("set_reminder", quoted(l.t, map[string]string{"text": l.fact, "at": "+90h"})), modeltest.Say("ok"))
		l.turn("", l.fact)
		return l.holds(l.ok("GET /v1/reminders", "").body)
	}},
	{name: "picture", run: func(l *life) bool {
		l.describe()
		m, err := l.app.Store.Message(l.ctx, l.app.View(), secretSession, secretID)
		return err == nil && l.holds(m.Attachments[0].Description)
	}},
	{name: "vectors", run: func(l *life) bool {
		l.NoErr(l.app.SyncRecall(l.ctx))
		return l.holds(quoted(l.t, l.upstream.Embedded()))
	}},
	{name: "saved index", run: func(l *life) bool {
		ranker, err := recall.New(l.app.CurrentStore(), &recall.Options{SaveAfter: 1})
		l.NoErr(err)
		l.NoErr(ranker.Save(l.ctx, l.app.Scope().Owner))
		saved, _ := filepath.Glob(l.app.Config().Path("copies/search/*"))
		l.Equal(len(saved), 1)
		found := l.ok("POST /v1/recall", quoted(l.t, map[string]string{"query": l.question})).body
		l.stop()
		l.start()
		return l.holds(found)
	}},
	{name: "backup and restore", run: func(l *life) bool {
		_, l.backup = l.call(http.MethodGet, "/api/backup", "")
		l.restore()
		return true
	}},
}

// underWay is work that waits for the model while the forget runs.
var underWay = []feature{
	{name: "a late reply", run: func(l *life) bool { return l.holds(l.turn(secretSession, l.question)) }},
	{name: "a late picture", alone: true, run: func(l *life) bool { l.describe(); return true }},
	{name: "a late reply elsewhere", run: func(l *life) bool { return l.holds(l.turn("", l.question)) }},
	{name: "a late review", run: func(l *life) bool { l.turn(secretSession, l.unrelated); return l.review() }},
	{name: "a late diary", run: (*life).writeDiary},
}

// A route is a way to forget. Its prepare does what comes first, and returns the step that erases.
type route struct {
	name       string
	everywhere bool // it reaches the marker wherever the user said it
	prepare    func(*life) func()
}

var routes = []route{
	{"memory", true, func(l *life) func() {
		if len(l.marked()) == 0 {
			l.review()
		}
		return l.forgetting(memory.Target{Memories: []string{l.marked()[0].ID}})
	}},
	{"message", false, func(l *life) func() {
		return l.forgetting(memory.Target{Messages: []memory.MessageRef{{Session: secretSession, ID: secretID}}})
	}},
	{"session", false, func(l *life) func() { return l.forgetting(memory.Target{Session: secretSession}) }},
	{"phrase", true, func(l *life) func() { return l.forgetting(memory.Target{Phrase: strings.ToUpper(l.marker)}) }},
	{"all", true, func(l *life) func() { return l.forgetting(memory.Target{Owner: true}) }},
	{"chat", true, func(l *life) func() {
		for _, step := range [][2]string{{"forget", "forget " + l.marker}, {"erase", "yes, go ahead"}} {
			l.upstream.Push(modeltest.Call("change_memory", quoted(l.t, map[string]any{"action": step[0], "quote": step[1], "about": []string{l.marker}})),
				modeltest.Say("ok"))
			l.turn("asking", step[1])
		}
		return func() { l.NoErr(erasure.Sweep(l.ctx, l.app.Store, later())) }
	}},
}

// forgetting returns a step that forgets target. Before it, a backup and a restore may have been killed,
// and it may be killed itself, in another process than the server's.
func (l *life) forgetting(target memory.Target) func() {
	if l.IntN(2) == 0 {
		for _, name := range []string{"transfers/1/files/companion.db", "copies/20260101-000000-scratch-1.db"} {
			path := filepath.Join(l.env.Data, name)
			l.NoErr(os.MkdirAll(filepath.Dir(path), 0o700))
			l.NoErr(os.WriteFile(path, []byte(l.stored()), 0o600))
		}
	}
	steps := l.IntN(24)
	return func() {
		before, err := l.app.Store.Owner(l.ctx, l.app.View())
		l.NoErr(err)
		ctx, clock := storetest.Interrupted(l.ctx, steps)
		other, err := l.app.Config().OpenStore(l.ctx, memory.Options{Now: clock})
		l.NoErr(err)
		_, killed := other.Forget(ctx, l.app.View(), target)
		l.NoErr(other.Close())
		after, err := l.app.Store.Owner(l.ctx, l.app.View())
		switch l.NoErr(err); {
		case after.Forgets == before.Forgets: // it had not begun
			_, err = l.app.Store.Forget(l.ctx, l.app.View(), target)
		case killed != nil:
			err = l.app.Store.Admin().SyncCopies(l.ctx) // as the server does each minute
		}
		l.NoErr(err)
	}
}

func (l *life) reviewer() *review.Reviewer {
	r, err := l.app.Reviewer()
	l.NoErr(err)
	return r
}

func (l *life) review() bool {
	_, err := l.reviewer().Review(l.ctx, l.app.Scope(), nil)
	l.NoErr(err)
	return len(l.marked()) > 0
}

func (l *life) describe() {
	_, err := l.app.Engine().DescribePictures(l.ctx)
	l.NoErr(err)
}

func (l *life) writeDiary() bool {
	writer := modeltest.NewModel()
	writer.Respond(l.answer)
	l.NoErr(care.New(l.app.Store, writer, &care.Options{Now: later}).Step(l.ctx))
	_, body := l.call(http.MethodGet, "/v1/diary", "")
	return l.holds(body)
}

func (l *life) restore() {
	status, body := l.call(http.MethodPost, "/api/restore", l.backup)
	if status != http.StatusOK {
		l.t.Fatal(body)
	}
}
