package app_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/memory"
)

// A secret is a marker word, in a place. Each is first stored as a message of the user's.
type secret struct {
	kind, word, owner, pool, scene, session string
	labels                                  memory.Labels
	reviewed                                bool
	persona                                 string // if set, the one persona that may see it
}

// seenBy restates the rules of a view, apart from the code under test.
func (s secret) seenBy(v memory.View) bool {
	scene := cmp.Or(v.Scene, "main")
	inPool := s.pool == v.Scope.Pool || slices.Contains(v.Pools, s.pool) || v.PersonaPools && strings.HasPrefix(s.pool, "persona:")
	return s.owner == v.Scope.Owner && inPool && s.labels&v.Deny == 0 &&
		(len(v.Scenes) == 0 || s.scene == scene || slices.Contains(v.Scenes, s.scene)) &&
		(v.Deny == 0 || s.reviewed || v.Unreviewed || s.scene == scene) &&
		(v.Persona == "" || s.persona == "" || s.persona == v.Persona)
}

func (s secret) view() memory.View {
	return memory.View{Scope: memory.Scope{Owner: s.owner, Pool: s.pool}, Scene: s.scene}
}

// planters has one entry for each kind of thing that holds words. To add a kind, store text in s's place, resting on the
// message said, and give its id to w.offer. The test fails if no route or tool ever shows that kind to a token that may see it.
var planters = map[string]func(w *viewWorld, s *secret, said memory.Message, text string){
	"message": func(w *viewWorld, s *secret, said memory.Message, text string) {
		said.ID, said.Text = said.ID+"b", text
		w.store(*s, said)
	},
	"reply": func(w *viewWorld, s *secret, said memory.Message, text string) {
		s.persona = w.pick(w.personas...)
		said.ID, said.Parent, said.Text, said.Role, said.Origin, said.Persona = said.ID+"r", said.ID, text, memory.Assistant, "", s.persona
		w.store(*s, said)
	},
	"memory": func(w *viewWorld, s *secret, said memory.Message, text string) {
		s.reviewed = true // a memory has its labels from the start
		entry, err := w.app.Store.Apply(w.t.Context(), s.view(), memory.Plan{Ops: []memory.Op{{Op: memory.OpAdd, Core: w.chance(4),
			Pending: w.chance(10), Content: memory.Content{Kind: memory.Kind(w.pick("fact", "profile", "thread", "episode")), Summary: text,
				Evidence: []memory.Evidence{{Message: said.ID, Quote: topic}}}}}})
		w.is.NoErr(err)
		w.offer("id", entry.Changes[0].After.ID)
	},
	"turn": func(w *viewWorld, s *secret, said memory.Message, text string) { // with its trace, and its session's state
		s.reviewed = false
		reply, err := w.app.Engine().Chat(w.t.Context(), companion.Input{View: new(s.view()), Session: said.Session, Text: text,
			Labels: s.labels, PersonaName: w.personaOf(s.pool)}, nil)
		w.is.NoErr(err)
		w.offer("id", reply.Trace.ID)
	},
	"picture": func(w *viewWorld, s *secret, said memory.Message, text string) {
		plantRecord(w, "image", *s, said, fmt.Sprintf("hash%d/%d", said.Num, said.Num), []byte(text))
		w.offer("hash", fmt.Sprint("hash", said.Num))
	},
	"diary": func(w *viewWorld, s *secret, said memory.Message, text string) {
		s.persona = w.personaOf(s.pool)
		date := w.app.Now().AddDate(0, 0, -len(w.secrets)).Format(time.DateOnly)
		plantRecord(w, "diary", *s, said, date+" "+s.persona, map[string]string{"text": text, "next": text})
		entries, err := w.app.Care().Diary(w.t.Context(), s.view(), care.DiaryQuery{})
		w.is.NoErr(err)
		w.offer("diary", entries[len(entries)-1].ID)
	},
	"reminder": func(w *viewWorld, s *secret, _ memory.Message, text string) {
		s.reviewed = true // it has its labels from the start
		r, err := w.app.Care().AddReminder(w.t.Context(), s.view(), care.ReminderRequest{Text: text, At: "+72h", Labels: s.labels})
		w.is.NoErr(err)
		w.offer("reminder", r.ID)
		w.offer("id", r.ID)
	},
	"check-in": func(w *viewWorld, s *secret, said memory.Message, text string) {
		s.persona = w.personaOf(s.pool)
		m := care.Message{ID: "letter-" + said.ID, Scope: s.view().Scope, Scene: s.scene, Persona: s.persona, Labels: s.labels, Time: w.app.Now()}
		plantRecord(w, "outbox", *s, said, "message/"+m.ID, care.Letter{Message: m, Status: care.Sent})
		plantRecord(w, "outbox", *s, said, "text/"+m.ID, text)
		s.reviewed = true // once confirmed, it is a message that needs no review
		w.offer("outbox", m.ID)
	},
}

func plantRecord[T any](w *viewWorld, kind string, s secret, said memory.Message, key string, value T) {
	w.is.NoErr(record.Kind[T](kind).Save(w.t.Context(), w.app.Store,
		&memory.Record{Scope: s.view().Scope, Key: key, Sources: []int64{said.Num}}, value))
}

// plant stores a secret of that kind in a place.
func (w *viewWorld) plant(kind string, s secret) {
	n := len(w.secrets)
	text := func(word string) string {
		return fmt.Sprintf("%s %s %s", topic, word, strings.Repeat(string(rune('甲'+n)), 6))
	}
	source := s
	source.kind, source.word, s.kind, s.word = "message", fmt.Sprintf("mark%03dx", n), kind, fmt.Sprintf("mark%03dx", n+1)
	said := memory.Message{ID: fmt.Sprint("m", n), Session: s.session, Labels: s.labels, Text: text(source.word), Review: memory.Waiting}
	if s.reviewed {
		said.Review = memory.Reviewed
	}
	said = w.store(source, said)
	planters[kind](w, &s, said, text(s.word))
	w.secrets[source.word], w.secrets[s.word] = source, s
}

func (w *viewWorld) store(s secret, m memory.Message) memory.Message {
	_, err := w.app.Store.Append(w.t.Context(), s.view(), m)
	w.is.NoErr(err)
	m, err = w.app.Store.Message(w.t.Context(), s.view(), m.Session, m.ID)
	w.is.NoErr(err)
	w.offer("id", m.ID)
	return m
}

// personaOf returns a persona that talks in pool.
func (w *viewWorld) personaOf(pool string) string {
	if id, private := strings.CutPrefix(pool, "persona:"); private {
		return id
	}
	return w.personas[0]
}
