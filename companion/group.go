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
func (t *turn) spoken(m model.Message) model.Message {
	if t.in.Group == nil {
		return m
	}
	line := prompt.Spoken(t.in.Speaker.ID, t.in.Speaker.Name, m.Content())
	if m.Parts == nil {
		m.Text = line
		return m
	}
	others := slices.DeleteFunc(slices.Clone(m.Parts), func(p model.Part) bool { return p.Type == model.TextPart })
	m.Parts = append([]model.Part{{Type: model.TextPart, Text: line}}, others...)
	return m
}

func (t *turn) audience(w prompt.Writer) string {
	g := t.in.Group
	if g == nil {
		return ""
	}
	labels := func(people []Speaker) (who []string) {
		for _, p := range people[:min(len(people), shownMembers)] {
			who = append(who, prompt.Who(p.ID, p.Name))
		}
		return who
	}
	members := slices.Clone(g.Members)
	slices.SortStableFunc(members, func(a, b Speaker) int { return min(len(a.ID), 1) - min(len(b.ID), 1) }) // the owner first
	return w.Audience(prompt.Audience{Name: g.Name, Present: labels(members), More: len(members) - shownMembers,
		Mentions: labels(g.Mentions), Quote: g.Quote})
}

// backlog words the newest fetched messages that the live window lacks.
func (t *turn) backlog(w prompt.Writer, live []memory.Message) string {
	if t.in.Group == nil {
		return ""
	}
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
	for _, m := range slices.Concat(live[min(t.start, len(live)):], t.keep.History.Said) {
		fresh(m)
	}
	var shown []memory.Message
	for _, m := range slices.Backward(t.in.Group.Backlog) {
		if len(shown) < shownBacklog && fresh(m) {
			shown = append(shown, m)
		}
	}
	slices.Reverse(shown)
	t.trace.add(Stage{Name: "group", Status: OK,
		Reason: fmt.Sprintf("members: %d; backlog shown: %d of %d", len(t.in.Group.Members), len(shown), len(t.in.Group.Backlog))})
	return w.Backlog(shown)
}

// Observe remembers a message that needs no answer, such as a group's talk among its members.
// It calls no model. A store that is away is tried again, as for [Engine.Chat].
func (e *Engine) Observe(ctx context.Context, in Input) error {
	if in.Request != nil {
		return invalid("only text can be observed")
	}
	if err := in.check(); err != nil {
		return err
	}
	t, err := e.begin(ctx, in)
	if err != nil || t.passive {
		return err
	}
	if e.store == nil {
		return errNoStore
	}
	unlock, err := e.sessions.lock(ctx, t.view.Scope, t.session)
	if err != nil {
		return err
	}
	defer unlock()
	t.talk.Said = []model.Message{t.newest()}
	t.snapshot = &snapshot{keep: exchange{View: t.view, Time: t.now, Forgets: t.owner.Forgets}}
	if err := t.place(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	saved, err := e.saveInOrder(ctx, &t.keep)
	switch {
	case err == nil:
		e.storePictures(&t.keep, saved)
	case refused(err) || !e.unsaved.push(&t.keep):
		return fmt.Errorf("observe: %w", err)
	}
	return nil
}
