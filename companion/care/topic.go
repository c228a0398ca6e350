package care

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/remind"
	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

const (
	afterPlan   = time.Hour // from the end of a plan to asking how it went
	planFresh   = 7 * day   // after which it is too late to ask
	fadesAfter  = 30 * day  // an undated thread, and a silence, this old are left alone
	raisedFor   = 90 * day
	memoryScan  = 200 // the newest threads, and relations, that are looked at
	recentScan  = 40
	recentShown = 3
)

// A place is where a persona talks with the user.
type place struct {
	scope          memory.Scope
	scene, persona string
}

// view reads only what was said at p, so that a message shows no one there more than they could see.
func (p place) view(avoid memory.Labels) memory.View {
	return memory.View{Scope: p.scope, Scene: p.scene, Scenes: []string{p.scene}, Persona: p.persona, Deny: avoid}
}

// A topic is a reason to speak.
type topic struct {
	known *standing.Page   // what its writer knows besides
	shuns sight.Boundaries // what a message on it must not name
	place
	key    string // each has one turn
	about  Subject
	memory *memory.Memory   // the thread, promise, day or relation
	sad    bool             // its day is that of someone who has died
	entry  *Entry           // the diary's
	recent []memory.Message // the user's last words there, oldest first
}

// An Agenda is what is still open, newest first. None of it is a to-do list of the user's.
type Agenda struct {
	Threads    []memory.Memory `json:"threads"`    // in the user's life
	Promises   []memory.Memory `json:"agenda"`     // what the companion said that it would do
	Intentions []Entry         `json:"intentions"` // the last week's diary entries in which it meant to ask something
}

// Agenda returns what v may see of what is open. A plan with [memory.OpClose] ends a thread or a promise.
func (s *Scheduler) Agenda(ctx context.Context, v memory.View) (Agenda, error) {
	a := Agenda{Threads: []memory.Memory{}, Promises: []memory.Memory{}, Intentions: []Entry{}}
	threads, err := s.usable(ctx, v, memory.Thread)
	if err != nil {
		return a, fmt.Errorf("read the agenda: %w", err)
	}
	for _, m := range threads {
		if m.Subject == memory.AboutCompanion {
			a.Promises = append(a.Promises, m)
		} else {
			a.Threads = append(a.Threads, m)
		}
	}
	entries, err := s.Diary(ctx, v, DiaryQuery{Since: s.opts.Now().Add(-planFresh)})
	if err != nil {
		return a, err
	}
	sore, err := s.soreSpots(ctx, v)
	for _, e := range entries {
		if e.Next != "" && !sore.all().Named(e.Next) {
			a.Intentions = append(a.Intentions, e)
		}
	}
	return a, err
}

// usable returns the newest memories of a kind that are in force, undisputed, and of the owner's real life.
func (s *Scheduler) usable(ctx context.Context, v memory.View, kind memory.Kind) (found []memory.Memory, err error) {
	var disputed []string
	q := memory.MemoryQuery{Kinds: []memory.Kind{kind}, Statuses: []memory.Status{memory.Active, memory.Pending}, Newest: true, Limit: memoryScan}
	for m, err := range s.store.Memories(ctx, v, q) {
		switch {
		case err != nil:
			return nil, err
		case m.Status == memory.Pending:
			disputed = append(disputed, m.Conflicts...)
		case sight.Of(m) == sight.Current && !m.Closed && !m.Frozen && !m.Fiction && m.SpeakerID == "":
			found = append(found, m)
		}
	}
	return slices.DeleteFunc(found, func(m memory.Memory) bool { return slices.Contains(disputed, m.ID) }), nil
}

// A search looks for one owner's most pressing topic.
type search struct {
	*Scheduler
	user user
	pace *pace
	now  time.Time
	all  memory.View // of the user's, less what they want avoided
	sore soreSpots
}

// nextTopic returns what there is to speak of now, or nil. What has a date comes up at its time, and the rest only after a silence.
func (s *Scheduler) nextTopic(ctx context.Context, u user, p *pace, now time.Time) (*topic, error) {
	sore, err := s.soreSpots(ctx, u.everything())
	if err != nil {
		return nil, err
	}
	x := search{s, u, p, now, u.everything(), sore}
	x.all.Deny, x.all.Unreviewed = p.Avoid, true
	if t, err := x.today(ctx); t != nil || err != nil {
		return t, err
	}
	threads, err := s.usable(ctx, x.all, memory.Thread)
	if err != nil {
		return nil, err
	}
	dated := slices.DeleteFunc(slices.Clone(threads), func(m memory.Memory) bool { return !x.due(m) })
	if t, err := x.first(ctx, dated); t != nil || err != nil {
		return t, err
	}
	if silence := now.Sub(p.Heard); silence < time.Duration(p.SilenceHours)*time.Hour || silence > fadesAfter {
		return nil, nil
	}
	undated := slices.DeleteFunc(threads, func(m memory.Memory) bool { return !m.Planned.IsZero() || now.Sub(m.Mentioned) > fadesAfter })
	if t, err := x.first(ctx, undated); t != nil || err != nil {
		return t, err
	}
	return x.afterSilence(ctx)
}

// due reports whether a dated thread's time has come: a promise's at its start, and the user's plan once it is over.
func (x search) due(m memory.Memory) bool {
	from := m.Planned.To.Add(afterPlan)
	if m.Subject == memory.AboutCompanion {
		from = m.Planned.From
	}
	return !m.Planned.IsZero() && !x.now.Before(from) && x.now.Sub(m.Planned.To) < planFresh
}

func (x search) raised(key string) bool { return !x.pace.Raised[key].IsZero() }

// first returns the first of memories that came up in live talk and has not had its turn.
func (x search) first(ctx context.Context, memories []memory.Memory) (*topic, error) {
	for _, m := range memories {
		t := &topic{key: fmt.Sprintf("%s %d", m.ID, m.Planned.To.Unix()), about: AboutThread, memory: &m}
		if t.shuns = x.sore.after(m.Mentioned); m.Kind == memory.Relation {
			t.about, t.shuns = AboutSomeone, x.sore.all()
		} else if m.Subject == memory.AboutCompanion {
			t.about = AboutAgenda
		}
		if x.raised(t.key) || m.Ended || m.Died || t.shuns.Cover(m) || slices.ContainsFunc(m.Scenes, talk.InGroup) {
			continue
		}
		live, err := x.locate(ctx, t)
		if live && t.about == AboutAgenda {
			live, err = x.stillOwed(ctx, m)
		}
		if err != nil {
			return nil, err
		}
		if !live {
			continue
		}
		last, err := x.addRecentWords(ctx, t)
		// A user who has been back since was asked then: the engine brings up a plan that has passed.
		if asked := t.about == AboutThread && !m.Planned.IsZero() && last.After(m.Planned.To); !asked || err != nil {
			return t, err
		}
	}
	return nil, nil
}

// stillOwed reports whether a promise is neither a reminder's to keep nor owned up to.
func (x search) stillOwed(ctx context.Context, m memory.Memory) (bool, error) {
	settled, err := talk.Settled(ctx, x.store, x.user.id, talk.Promise(m))
	if !settled && err == nil {
		settled, err = remind.Keeps(ctx, x.store, x.user.id, m)
	}
	return !settled, err
}

// locate gives t the place where its memory last came up in live talk, if it ever did.
func (x search) locate(ctx context.Context, t *topic) (live bool, err error) {
	nums := lists.Map(t.memory.Evidence, func(e memory.Evidence) int64 { return e.Num })
	messages, _, err := x.store.Index().Fetch(ctx, x.all, nums)
	if err != nil {
		return false, err
	}
	for _, num := range slices.Backward(nums) {
		if m, ok := messages[num]; ok {
			t.place = place{memory.Scope{Owner: x.user.id, Pool: m.Pool}, m.Scene, m.Persona}
			if live, err := x.isLive(ctx, m); live || err != nil {
				return live, err
			}
		}
	}
	return false, nil
}

func (x search) isLive(ctx context.Context, m memory.Message) (bool, error) {
	version, err := talk.Days.Version(ctx, x.store, memory.Scope{Owner: x.user.id, Pool: m.Pool}.View(), talk.Key(m))
	return version != 0, err
}

// addRecentWords gives t the user's last words at its place, and returns when they last wrote there.
func (x search) addRecentWords(ctx context.Context, t *topic) (last time.Time, err error) {
	v := t.view(x.pace.Avoid)
	for m, err := range x.store.Messages(ctx, v, memory.MessageQuery{ByTime: true, Newest: true, Until: x.now, Limit: recentScan}) {
		if err != nil {
			return last, err
		}
		if !talk.Personal(m) || m.Review == memory.Held {
			continue
		}
		last = cmp.Or(last, m.Time)
		// Until review has read a message, it lacks its labels.
		if m.Review != memory.Reviewed || len(t.recent) == recentShown || asksToStop(m.Text) {
			continue
		}
		if ok, err := x.sore.after(m.Time).Free(ctx, x.store, v, m); err != nil {
			return last, err
		} else if ok {
			t.recent = append(t.recent, m)
		}
	}
	slices.Reverse(t.recent)
	return last, nil
}

// afterSilence finds something to say where they last talked: from the diary, else of someone in the user's life, else a plain hello.
func (x search) afterSilence(ctx context.Context) (*topic, error) {
	last, err := x.lastTalk(ctx)
	if last == nil || err != nil {
		return nil, err
	}
	t := &topic{place: place{memory.Scope{Owner: x.user.id, Pool: last.Pool}, last.Scene, last.Persona}, shuns: x.sore.all()}
	if t.key, t.about = "diary "+talk.Key(*last), AboutDiary; !x.raised(t.key) {
		if t.entry, err = x.clearEntry(ctx, t.view(x.pace.Avoid), talk.Key(*last)); t.entry != nil || err != nil {
			return t, err
		}
	}
	relations, err := x.usable(ctx, t.view(x.pace.Avoid), memory.Relation)
	if err != nil {
		return nil, err
	}
	if t, err := x.first(ctx, relations); t != nil || err != nil {
		return t, err
	}
	// One hello for each silence.
	if t.key, t.about = fmt.Sprint("silence ", x.pace.Heard.Unix()), AboutSilence; x.raised(t.key) {
		return nil, nil
	}
	_, err = x.addRecentWords(ctx, t)
	return t, err
}

// lastTalk returns the user's last message in live talk with a persona, or nil if that is long ago.
func (x search) lastTalk(ctx context.Context) (*memory.Message, error) {
	q := memory.MessageQuery{ByTime: true, Newest: true, Since: x.now.Add(-fadesAfter), Until: x.now, Limit: memoryScan}
	for m, err := range x.store.Messages(ctx, x.user.everything(), q) {
		if err != nil {
			return nil, err
		}
		if !talk.Personal(m) {
			continue
		}
		if live, err := x.isLive(ctx, m); live || err != nil {
			return &m, err
		}
	}
	return nil, nil
}

// clearEntry returns a day's diary entry, unless some of what it retells is unreviewed, is a sore spot,
// or has since been outdated or turned down.
func (x search) clearEntry(ctx context.Context, v memory.View, key string) (*Entry, error) {
	r, err := diaryPages.Get(ctx, x.store, v, key)
	if err != nil {
		return nil, unlessGone(err)
	}
	e, err := x.entryOf(ctx, v, r)
	shuns := x.sore.all()
	if err != nil || shuns.Named(e.Text+"\n"+e.Next) {
		return nil, err
	}
	for _, m := range e.sources {
		if ok, err := shuns.Free(ctx, x.store, v, m); !ok || m.Review != memory.Reviewed {
			return nil, err
		}
	}
	return &e, nil
}

// sources returns the messages and memories that a message on t is written from, and their labels.
func (t *topic) sources() (nums []int64, labels memory.Labels) {
	messages := t.recent
	if t.entry != nil {
		messages = t.entry.sources
	}
	for _, m := range messages {
		nums, labels = append(nums, m.Num), labels|m.Labels
	}
	if t.memory != nil {
		nums, labels = append(nums, t.memory.Num), labels|t.memory.Labels
	}
	return nums, labels
}
