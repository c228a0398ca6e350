package companion

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/client"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/memory"
)

// The most of a session that is loaded, where neither the persona nor the context says.
const (
	historyMessages = 400
	historyTokens   = 16000
	groupMessages   = 60
)

// place finds where the newest turn stands among the stored messages.
func (t *turn) place(ctx context.Context) error {
	x := &t.keep
	x.History = memory.History{Session: t.session, Resent: t.in.Request != nil}
	for _, m := range t.talk.Earlier {
		x.History.Before = append(x.History.Before, memory.Line{Role: memory.Role(m.Role), Text: storedText(m)})
	}
	for _, m := range t.talk.Replied {
		x.History.Replied = append(x.History.Replied, storedText(m))
	}
	for i, m := range t.talk.Said {
		said := memory.Message{Role: memory.User, Text: storedText(m), Time: t.now, Persona: t.view.Persona,
			SpeakerID: t.in.Speaker.ID, Speaker: t.in.Speaker.Name, Labels: t.in.Labels, Fiction: t.card.Fiction}
		if len(said.Text) > memory.MaxText {
			return invalid("a message has %d bytes; the limit is %d", len(said.Text), memory.MaxText)
		}
		if i == len(t.talk.Said)-1 {
			said.ID = t.in.ID
		}
		said.Attachments = t.attachments(i, m)
		x.History.Said = append(x.History.Said, said)
	}
	if len(x.History.Said) == 0 {
		return nil
	}
	// A turn that follows an unsaved one can only be placed after it.
	if !t.e.behind(ctx, t.view.Scope, t.session) {
		if err := t.read(ctx, func(ctx context.Context) error { return t.e.place(ctx, x) }); refused(err) {
			return fmt.Errorf("%w: %w", ErrInvalid, err)
		}
	}
	if t.session = x.session(); x.Placed == nil && t.session != "" {
		// It is placed when it is saved. With an id, a save that is tried twice still stores it once.
		x.History.Said[0].ID = cmp.Or(x.History.Said[0].ID, t.trace.ID)
	}
	return nil
}

func storedText(m model.Message) string {
	return client.WithoutData(strings.ToValidUTF8(m.Content(), "\uFFFD"))
}

// stored returns the session's newest messages from Num start on, oldest first, the unsaved ones last.
func (t *turn) stored(ctx context.Context, start int64, limit int) (past []memory.Message, err error) {
	waiting := t.e.waiting(t.view, t.session) // first, so that one saved meanwhile is not missed
	err = t.read(ctx, func(ctx context.Context) error {
		for m, err := range t.e.store.Messages(ctx, t.view, memory.MessageQuery{Session: t.session, Newest: true, Limit: limit}) {
			if err != nil || m.Num < start {
				return err
			}
			if m.Pool == t.view.Scope.Pool && (m.Origin == memory.Human || m.Origin == memory.Companion) {
				past = append(past, m)
			}
		}
		return nil
	})
	slices.Reverse(past)
	for _, m := range waiting {
		if !slices.ContainsFunc(past, func(p memory.Message) bool { return p.Text == m.Text && p.Time.UnixMicro() == m.Time.UnixMicro() }) {
			past = append(past, m)
		}
	}
	return past, err
}

// historyLimit is the most earlier messages to send, or 0 for no limit.
func (t *turn) historyLimit() int {
	switch {
	case t.in.Request != nil:
		return t.card.Model.History
	case t.in.Group != nil:
		return cmp.Or(t.card.Model.History, groupMessages)
	}
	return cmp.Or(t.card.Model.History, historyMessages)
}

// loadHistory fills in the past of a turn that came as text alone, and returns each message's source.
func (t *turn) loadHistory(ctx context.Context, state cachedState, hidden map[int64]bool) (past []memory.Message, err error) {
	past, err = t.stored(ctx, state.Start, 2*t.historyLimit()+2)
	if t.in.ID != "" { // delivered again: answer it as it was answered then
		if i := slices.IndexFunc(past, func(m memory.Message) bool { return m.ID == t.in.ID }); i >= 0 {
			past = past[:i]
		}
	}
	past = slices.DeleteFunc(past, func(m memory.Message) bool { return hidden[m.Num] })
	if state.Greeting != "" && state.Start == 0 {
		past = slices.Insert(past, 0, memory.Message{Role: memory.Assistant, Text: state.Greeting})
	}
	for _, m := range past {
		text := prompt.Stored(m)
		if t.in.Group != nil && m.Role == memory.User {
			text = prompt.Spoken(m.SpeakerID, m.Speaker, text)
		}
		t.talk.Past = append(t.talk.Past, model.Message{Role: model.Role(m.Role), Text: text})
		t.talk.Earlier = append(t.talk.Earlier, model.Message{Role: model.Role(m.Role), Text: m.Text})
	}
	return past, err
}

// replaced returns the texts of the stored turns that this one repeats or edits.
func (t *turn) replaced(ctx context.Context) (texts []string) {
	placed := t.keep.Placed
	if placed == nil || len(placed.Replaces) == 0 && placed.Said[0].Num == 0 {
		return nil
	}
	from := placed.Said[0].Num
	if len(placed.Replaces) > 0 {
		from = slices.Min(placed.Replaces)
	}
	stored, _ := t.stored(ctx, from, historyMessages) // if the store is failing, recall says so
	for _, m := range stored {
		texts = append(texts, m.Text)
	}
	return texts
}
