package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/dates"
	"github.com/companion-go/companion/internal/plain"
)

// NoteSession is the session of the messages that hold text added by hand.
const NoteSession = "notes"

// Remember stores text as a fact. Like any memory it has evidence: the text is
// saved as a message of the user's, and quoted. It can be undone.
func (s *Store) Remember(ctx context.Context, v View, text string) (Memory, error) {
	return s.AddNote(ctx, v, Note{Text: text})
}

// Correct supersedes a memory with text, which is saved and quoted as by
// [Store.Remember], and returns the new memory. The old one stays as history.
// Its dates carry over unless text names a time, and so do the people whom text still names.
// A [Chapter] is only reworded.
func (s *Store) Correct(ctx context.Context, v View, id, text string) (m Memory, err error) {
	err = s.write(ctx, v, func(t *tx) error {
		old := t.memoryByID(id)
		if old == nil || !v.Allows(old.Access()) || !v.writes(old.Pool) {
			return ErrNotFound
		}
		t.view.Scope.Pool = old.Pool
		if old.Kind == Chapter {
			m, err = t.reword(old, text)
			return err
		}
		steps := []Op{t.correction(old, text)}
		if old.Kind == Boundary && old.Links != nil { // what it covered stays covered
			steps[0].As = "corrected"
			steps = append(steps, Op{Op: OpLink, ID: steps[0].As, With: old.Links})
		}
		m, err = t.note(Message{Text: text, Labels: old.Labels, Fiction: old.Fiction, Persona: old.Persona}, steps[0], steps[1:]...)
		return err
	})
	return m, wrap(fmt.Sprintf("correct memory %.40q", id), err)
}

// reword changes a chapter in place. A saved message would outlive the memories that it sums up.
func (t *tx) reword(chapter *Memory, text string) (Memory, error) {
	if plain.Blank(text) {
		return Memory{}, invalid("text is missing")
	}
	if _, _, err := t.apply(Plan{Ops: []Op{{Op: OpRefine, ID: chapter.ID, Content: Content{Summary: text}}}}); err != nil {
		return Memory{}, err
	}
	return *t.memoryByID(chapter.ID), nil
}

// correction returns the step that puts text in old's place, with all of old that text does not correct.
func (t *tx) correction(old *Memory, text string) Op {
	op := Op{Op: OpSupersede, ID: old.ID}
	if len(dates.Find(text, t.now, dates.Past)) == 0 {
		op.Occurred, op.Planned, op.Yearly = old.Occurred, old.Planned, old.Yearly
	}
	holds := func(name string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(name)) }
	op.Entities = slices.DeleteFunc(slices.Clone(old.Entities), func(e Entity) bool { return !holds(e.Name) })
	if e := old.Edge; e != nil && holds(e.To) && (holds(e.Type) || !strings.Contains(old.Summary, e.Type)) {
		op.Edge, op.Ended, op.Died = e, old.Ended, old.Died
	}
	return op
}

// withdrawNotes takes the text of each undone note or correction out of use, so that no prompt shows it as the user's words.
func (t *tx) withdrawNotes(undone []Change) {
	for _, c := range undone {
		if c.Before != nil {
			continue
		}
		for _, e := range c.After.Evidence {
			if m := t.messageByNum(e.Num); m != nil && m.Session == NoteSession && len(t.restingOn(m.Num)) == 0 {
				t.replaceBranch(m)
			}
		}
	}
}

// withdrawRequest does the same for the chat message that asked for an undone plan, and for its replies. The talk after them stays.
func (t *tx) withdrawRequest(num int64) {
	m := t.messageByNum(num)
	if m == nil || m.State != Live || !t.view.writes(m.Pool) || len(t.restingOn(num)) > 0 {
		return
	}
	for _, m := range append(t.apparentReplies(m), *m) {
		if m.State == Live && len(t.restingOn(m.Num)) == 0 {
			t.replaceMessage(&m)
		}
	}
}

// note saves a message and applies op with its text as summary and evidence, and then any further steps.
func (t *tx) note(source Message, op Op, further ...Op) (Memory, error) {
	source.ID, source.Session, source.Review, source.Text = t.newID(), NoteSession, Reviewed, strings.TrimSpace(source.Text)
	source, err := source.normal(t.view, t.store.rules)
	if err != nil {
		return Memory{}, err
	}
	source = t.insertMessage(source, 0)
	op.Summary, op.Evidence = plain.OneLine(source.Text), []Evidence{{Num: source.Num, Quote: source.Text}}
	if runes := []rune(op.Summary); len(runes) > MaxSummary {
		op.Summary, op.Detail = string(runes[:MaxSummary-1])+"…", source.Text
	}
	if _, _, err := t.apply(Plan{Ops: append([]Op{op}, further...)}); err != nil {
		if item, ok := err.(*ItemError); ok { //nolint:errorlint // only apply's own wrapper is to go
			err = item.Err
		}
		return Memory{}, err
	}
	if m := first(t.restingOn(source.Num)); m != nil {
		return *m, nil
	}
	return Memory{}, invalid("that is remembered already, with all the evidence that a memory can hold")
}

// A Note is a fact that a program, not review, asks to have remembered.
type Note struct {
	Text    string
	Labels  Labels
	Pending bool // it counts only once the user confirms it
}

// AddNote is [Store.Remember] with labels, and with the choice to wait for the user.
func (s *Store) AddNote(ctx context.Context, v View, n Note) (m Memory, err error) {
	err = s.write(ctx, v, func(t *tx) error {
		if n.Labels&v.Deny != 0 {
			return invalid("this view cannot keep what is labelled %s", (n.Labels & v.Deny).Names()[0])
		}
		m, err = t.note(Message{Text: n.Text, Labels: n.Labels}, Op{Op: OpAdd, Pending: n.Pending})
		return err
	})
	return m, wrap("remember", err)
}
