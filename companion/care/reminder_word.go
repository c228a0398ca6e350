package care

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/numbers"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/remind"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/persona"
)

// wordingTimeout is what the model gets of the five seconds within which a reminder leaves.
const wordingTimeout = 3 * time.Second

var reminderFormat = &model.Format{Name: "reminder", Schema: json.RawMessage(
	`{"type":"object","properties":{"message":{"type":"string"}},"required":["message"],"additionalProperties":false}`)}

// wordReminder returns the message for a ringing. It holds the user's own words unless the model is asked, and does better in time.
func (s *Scheduler) wordReminder(ctx context.Context, r ringing, ask bool) (m Message, tr *trace, err error) {
	now, text := s.now(r.user), r.Value.Text
	l := lang.Of(text)
	m = Message{ID: r.id(), Scope: r.Scope, Scene: r.Scene, Persona: r.Value.Persona, About: AboutReminder, Reminder: r.Key,
		Due: r.at.In(now.Location()), Late: now.Sub(r.at) > remind.OnTime, SpeakerID: r.Value.SpeakerID, Text: l.Pick("Reminder: ", "提醒：") + text}
	if m.Labels, m.unreviewed, err = remind.Labels(ctx, s.store, r.Record); err != nil {
		return m, nil, err
	}
	wording, cancel := context.WithTimeout(ctx, wordingTimeout)
	defer cancel()
	found := s.reminding(wording, r.user, m.Persona, cmp.Or(r.user.Language, s.opts.Language, string(l)))
	if found != nil {
		m.Persona, m.Name = cmp.Or(found.Card.ID, found.Card.Name), cmp.Or(found.Card.Nickname, found.Card.Name)
	}
	tr = s.newTrace(r.user, place{r.Scope, r.Scene, m.Persona}, "care", "about: "+string(AboutReminder))
	if ask && found != nil && s.model != nil {
		who := speaker{system: found.Renderer.Stable(persona.Env{User: r.user.Name}, "").System}
		if s.ask(wording, r.user, reminderRequest(who, text, l), tr, func(answer string) error {
			worded, err := readReminder(answer, text, l)
			m.Text = cmp.Or(worded, m.Text)
			return err
		}) != nil {
			tr.Stages[len(tr.Stages)-1].Status = degraded
		}
	}
	if m.Time = s.now(r.user); m.Late {
		m.Text += fmt.Sprintf(l.Pick(" (Sorry, this is late: it was due at %s.)", "（抱歉，提醒晚了，原定 %s。）"), m.Due.Format("2006-01-02 15:04"))
	}
	return m, tr, nil
}

// reminding returns the persona that was asked or else the one in use, or nil: a reminder goes without one too.
func (s *Scheduler) reminding(ctx context.Context, u user, id, language string) *catalog.Persona {
	if id == "" && len(s.opts.Cards) > 0 {
		id = cmp.Or(s.opts.Cards[0].ID, s.opts.Cards[0].Name)
	}
	if id != "" {
		if found, err := s.persona(ctx, u, id, language); err == nil {
			return found
		}
	}
	found, err := s.opts.Personas.Resolve(ctx, catalog.Query{Owner: u.id, Language: language})
	if err != nil || found.None {
		return nil
	}
	return found.Persona
}

func reminderRequest(who speaker, text string, l lang.Lang) *model.Request {
	cue := l.Pick("It is time to remind the user of this: %s", "现在该提醒用户这件事了：%s")
	return job{
		rules: l.Pick(`The user asked you for a reminder, and its time has come. Answer in JSON: {"message":"..."}
message: the reminder, in one short sentence to the user, in your own voice. Keep their words, names and numbers, and add no fact.`,
			`用户让你到时提醒，现在时间到了。用 JSON 回答：{"message":"..."}
message：用你自己的语气对用户说的一句简短的提醒。保留对方的用词、名字和数字，不添加事实。`),
		example: fmt.Sprintf(cue, l.Pick(`"tune my cello"`, `"给大提琴调音"`)),
		answer:  l.Pick(`{"message":"It's time: go and tune your cello."}`, `{"message":"到点啦，该给大提琴调音了。"}`),
		own:     fmt.Sprintf(cue, prompt.Excerpt(text, checkInRoom)),
	}.request(who, l, reminderFormat, checkInRoom)
}

// readReminder returns the message in answer, if it has three quarters of the user's words, and just their numbers.
func readReminder(answer, own string, l lang.Lang) (string, error) {
	o, err := readObject(answer, "message")
	if err != nil {
		return "", err
	}
	text := o.Text("message")
	if n, of := shared(text, own); of == 0 || 4*n < 3*of || numbers.Unsupported(text, own) || numbers.Unsupported(own, text) {
		return "", unusable("it does not say what the user asked for")
	}
	if err := check(text, own, l, checkInMost+tokens.Count(own)); err != nil {
		return "", err
	}
	return text, nil
}
