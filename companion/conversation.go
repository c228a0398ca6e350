package companion

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/client"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

// The most of a session that is loaded, where neither the persona nor the context says.
const (
	historyMessages = 400
	historyTokens   = 16000
	groupMessages   = 60
)

// languageTokens is how much of a message decides its language.
const languageTokens = 1000

// A conversation is the messages of a turn, with the user's own words told apart.
type conversation struct {
	prompt.Conversation
	stored []memory.Message // the source of each message of Past, if the engine loaded them
}

// read splits the input into messages. For an input of text alone, [Engine.withHistory] adds the past.
func (e *Engine) read(s setting) (c conversation) {
	if s.in.Request != nil {
		c.Conversation = prompt.Split(s.in.Request.Messages, e.wordings, e.injected)
		return c
	}
	said := s.in.message()
	c.System, c.Turn = s.in.System, []model.Message{s.in.spoken(said)}
	if s.in.Text == "" || !e.injected(s.in.Text) {
		c.Said = []model.Message{said}
	}
	return c
}

// place finds where the newest turn stands among the stored messages. Earlier is its first tool step's brief, or nil.
func (e *Engine) place(ctx context.Context, s setting, c conversation, earlier *brief) (exchange, error) {
	x := exchange{TurnInfo: s.info(), ID: s.trace.ID, Caller: s.caller(), Personal: !s.card.MemoryOnly,
		History: memory.History{Session: s.session, Resent: s.in.Request != nil}}
	x.Text = c.said()
	h := &x.History
	for _, m := range c.Earlier {
		h.Before = append(h.Before, memory.Line{Role: memory.Role(m.Role), Text: storedText(m)})
	}
	for _, m := range c.Replied {
		h.Replied = append(h.Replied, storedText(m))
	}
	for i, m := range c.Said {
		said := memory.Message{Role: memory.User, Text: storedText(m), Time: s.now, Persona: s.view.Persona,
			SpeakerID: s.in.Speaker.ID, Speaker: s.in.Speaker.Name, Labels: s.in.Labels, Fiction: s.card.Fiction}
		if len(said.Text) > memory.MaxText {
			return x, invalid("a message has %d bytes; the limit is %d", len(said.Text), memory.MaxText)
		}
		var pictures []picture
		said.Attachments, pictures = e.attachments(s.trace, i, m)
		h.Said, x.Pictures = append(h.Said, said), append(x.Pictures, pictures...)
	}
	if len(h.Said) == 0 {
		return x, nil
	}
	h.Said[len(h.Said)-1].ID = s.in.ID
	if earlier != nil && earlier.state.Keep.Placed != nil {
		// Placed anew, a message that was forgotten between two steps would count as said again.
		x.Placed, x.Pictures = earlier.state.Keep.Placed, nil
	} else if !e.behind(ctx, s.view.Scope, s.session) { // a turn that follows an unsaved one can only be placed after it
		if err := s.reads.do(ctx, func(ctx context.Context) error { return x.place(ctx, e.store) }); refused(err) {
			return x, fmt.Errorf("%w: %w", ErrInvalid, err)
		}
	}
	if x.Placed != nil {
		x.ID = x.Placed.Session + " " + x.Placed.Said[len(x.Placed.Said)-1].ID
		return x, nil
	}
	if e.store != nil { // it is away, and must not refuse later what is answered now
		if err := e.store.Chat().Check(s.view, withSession(h.Said, s.session)...); err != nil {
			return x, fmt.Errorf("%w: %w", ErrInvalid, err)
		}
	}
	if s.session != "" {
		// It is placed when it is saved. With an id, a save that is tried twice still stores it once.
		h.Said[0].ID = cmp.Or(h.Said[0].ID, s.trace.ID)
	}
	return x, nil
}

func withSession(messages []memory.Message, session string) []memory.Message {
	return lists.Map(messages, func(m memory.Message) memory.Message {
		m.Session = session
		return m
	})
}

func (x *exchange) place(ctx context.Context, store *memory.Store) error {
	placed, err := store.Chat().Place(ctx, x.View, x.History)
	if err == nil {
		x.Placed, x.History.Before = &placed, nil
	}
	return err
}

func storedText(m model.Message) string {
	return client.WithoutData(strings.ToValidUTF8(m.Content(), "\uFFFD"))
}

// withHistory returns c with the session's stored messages as its past, except the hidden ones.
func (e *Engine) withHistory(ctx context.Context, s setting, c conversation, state sessionState, hidden map[int64]bool) (conversation, error) {
	past, err := e.sessionMessages(ctx, s, state.Start, 2*s.historyLimit()+2)
	if i := slices.IndexFunc(past, func(m memory.Message) bool { return m.ID == s.in.ID }); i >= 0 && s.in.ID != "" {
		past = past[:i] // delivered again: answer it as it was answered then
	}
	hiding := false
	c.stored = slices.DeleteFunc(past, func(m memory.Message) bool {
		hiding = hidden[m.Num] || hiding && m.Role == memory.Assistant // a reply tends to repeat what it answers
		return hiding
	})
	if state.Greeting != "" && state.Start == 0 {
		c.stored = slices.Insert(c.stored, 0, memory.Message{Role: memory.Assistant, Text: state.Greeting})
	}
	for _, m := range c.stored {
		text := prompt.Stored(m)
		if s.in.Group != nil && m.Role == memory.User {
			text = prompt.Spoken(m.SpeakerID, m.Speaker, text)
		}
		c.Past = append(c.Past, model.Message{Role: model.Role(m.Role), Text: text})
		c.Earlier = append(c.Earlier, model.Message{Role: model.Role(m.Role), Text: m.Text})
	}
	return c, err
}

// sessionMessages returns the session's newest messages from Num start on, oldest first, the unsaved ones last.
func (e *Engine) sessionMessages(ctx context.Context, s setting, start int64, limit int) (past []memory.Message, err error) {
	unsaved := e.unsavedMessages(s.view, s.session) // first, so that one saved meanwhile is not missed
	err = s.reads.do(ctx, func(ctx context.Context) error {
		for m, err := range e.store.Messages(ctx, s.view, memory.MessageQuery{Session: s.session, Newest: true, Limit: limit}) {
			if err != nil || m.Num < start {
				return err
			}
			if m.Pool == s.view.Scope.Pool && (m.Origin == memory.Human || m.Origin == memory.Companion) {
				past = append(past, m)
			}
		}
		return nil
	})
	slices.Reverse(past)
	for _, m := range unsaved {
		same := func(p memory.Message) bool { return p.Text == m.Text && p.Time.UnixMicro() == m.Time.UnixMicro() }
		if !slices.ContainsFunc(past, same) {
			past = append(past, m)
		}
	}
	return past, err
}

// historyLimit is the most earlier messages to send, or 0 for no limit.
func (s setting) historyLimit() int {
	switch {
	case s.in.Request != nil:
		return s.card.Model.History
	case s.in.Group != nil:
		return cmp.Or(s.card.Model.History, groupMessages)
	}
	return cmp.Or(s.card.Model.History, historyMessages)
}

// key identifies a client's conversation up to its tool steps.
func (p prepared) key() (key [32]byte) {
	h := sha256.New()
	fmt.Fprintf(h, "%s %q", p.view.Key(), p.in.Session)
	for _, m := range slices.Concat(p.Past, p.Turn[:p.Carrier+1], p.Replied) {
		text := m.Content()
		fmt.Fprintf(h, "%s %d ", m.Role, len(text))
		_, _ = io.WriteString(h, text) // a hash cannot fail
		for _, part := range m.Parts {
			_, _ = io.WriteString(h, part.ImageURL)
		}
	}
	return [32]byte(h.Sum(key[:0]))
}

// said returns what the user said in this turn.
func (c conversation) said() string {
	var texts []string
	for _, m := range c.Said {
		texts = append(texts, m.Content())
	}
	return strings.Join(texts, "\n")
}

// newest returns what the user said in this turn, or else what the host wrote in their place.
func (c conversation) newest() []model.Message {
	if len(c.Said) == 0 && c.Carrier >= 0 {
		return c.Turn[c.Carrier : c.Carrier+1]
	}
	return c.Said
}

// userTexts returns what the user has said in the conversation, oldest first.
func (c conversation) userTexts() (texts []string) {
	for _, m := range c.Earlier {
		if m.Role == model.User {
			texts = append(texts, m.Content())
		}
	}
	return texts
}

// notesLanguage picks the language of the notes. A word or two, such as "ok", keeps that of the talk so far.
func (c conversation) notesLanguage(named string) lang.Lang {
	for _, text := range slices.Backward(append(c.userTexts(), c.said())) {
		text = tokens.Head(text, languageTokens)
		if l := lang.Of(text); l == lang.Chinese || len(strings.Fields(text)) > 2 || tokens.Count(text) > 4 {
			return l
		}
	}
	if len(c.Said) == 0 && c.Carrier >= 0 && named == "" {
		return lang.Of(c.Turn[c.Carrier].Content())
	}
	return lang.FromTag(named)
}
