package companion

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/memory"
)

// The most that a prompt lists of a group.
const (
	shownMembers = 30
	shownBacklog = 20
)

// narrow returns the view of a turn in g: that group's scene, and nothing else of the owner's.
func (g *Group) narrow(v memory.View) (memory.View, error) {
	scene := "group:" + g.ID
	switch {
	case plain.Blank(g.ID):
		return v, invalid("the group has no id")
	case v.Scene != scene && (len(v.Scenes) > 0 && !slices.Contains(v.Scenes, scene) || v.Deny != 0 && !v.Unreviewed):
		return v, invalid("the group is outside this view")
	}
	v.Scene, v.Scenes, v.Pools = scene, []string{scene}, nil
	return v, nil
}

// spoken shows m as the speaker's line, in a group.
func (in Input) spoken(m model.Message) model.Message {
	if in.Group == nil {
		return m
	}
	line := prompt.Spoken(in.Speaker.ID, in.Speaker.Name, m.Content())
	if m.Parts == nil {
		m.Text = line
		return m
	}
	others := slices.DeleteFunc(slices.Clone(m.Parts), func(p model.Part) bool { return p.Type == model.TextPart })
	m.Parts = append([]model.Part{{Type: model.TextPart, Text: line}}, others...)
	return m
}

// groupRules is the stable note that explains a group's lines.
func groupRules(_ context.Context, q NoteQuery) (Note, error) {
	if q.Group == nil {
		return Note{}, nil
	}
	return Note{Text: q.writer().GroupRules()}, nil
}

// groupNote words who is present, and the newest fetched messages that the prompt lacks.
func groupNote(_ context.Context, q NoteQuery) (Note, error) {
	g := q.Group
	if g == nil {
		return Note{}, nil
	}
	labels := func(people []Speaker) (who []string) {
		for _, p := range people[:min(len(people), shownMembers)] {
			who = append(who, prompt.Who(p.ID, p.Name))
		}
		return who
	}
	members := slices.Clone(g.Members)
	slices.SortStableFunc(members, func(a, b Speaker) int { return min(len(a.ID), 1) - min(len(b.ID), 1) }) // the owner first
	audience := prompt.Audience{Name: g.Name, Present: labels(members), More: len(members) - shownMembers,
		Mentions: labels(g.Mentions), Quote: g.Quote}
	backlog := newBacklog(g.Backlog, q.History)
	return Note{Text: plain.Paragraphs(q.writer().Audience(audience), q.writer().Backlog(backlog)),
		Detail: fmt.Sprintf("members: %d; backlog shown: %d of %d", len(g.Members), len(backlog), len(g.Backlog))}, nil
}

// newBacklog returns the newest of the fetched messages that are not among the live ones, oldest first.
func newBacklog(fetched, live []memory.Message) (shown []memory.Message) {
	ids, lines := map[string]bool{}, map[[3]string]bool{}
	fresh := func(m memory.Message) bool {
		line := [3]string{string(memory.User), m.SpeakerID, strings.TrimSpace(m.Text)}
		if m.Role == memory.Assistant {
			line[0], line[1] = string(memory.Assistant), ""
		}
		seen := m.ID != "" && ids[m.ID] || lines[line]
		ids[m.ID], lines[line] = true, true
		return !seen
	}
	for _, m := range live {
		fresh(m)
	}
	for _, m := range slices.Backward(fetched) {
		if len(shown) < shownBacklog && fresh(m) {
			shown = append(shown, m)
		}
	}
	slices.Reverse(shown)
	return shown
}

// Observe remembers a message that needs no answer, such as a group's talk among its members.
// It calls no model. A store that is away is tried again, as for [Engine.Chat].
func (e *Engine) Observe(ctx context.Context, in Input) error {
	if in.Request != nil {
		return invalid("only text can be observed")
	}
	s, err := e.resolveMessage(ctx, in)
	if err != nil || s.passive {
		return err
	}
	if e.store == nil {
		return errNoStore
	}
	unlock, err := e.sessions.lock(ctx, s.view.Scope, s.session)
	if err != nil {
		return err
	}
	defer unlock()
	x, err := e.place(ctx, s, conversation{Conversation: prompt.Conversation{Said: []model.Message{s.in.message()}}}, nil)
	if err != nil {
		return err
	}
	x.Personal = false
	o := &outcome{exchange: x}
	saved, err := e.saveInOrder(ctx, o)
	switch {
	case err == nil && len(x.Pictures) > 0:
		e.storePictures(o.exchange, saved)
		e.flushBriefly(ctx)
	case err != nil && (refused(err) || !e.unsaved.Push(o)):
		return fmt.Errorf("observe: %w", err)
	}
	return nil
}
