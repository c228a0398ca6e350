package companion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/internal/generate"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/client"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/usage"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

const (
	readTimeout   = 3 * time.Second  // for each group of reads, after which a turn goes on without memory
	recallTimeout = 15 * time.Second // longer, for the first search loads the index
)

var errNoStore = errors.New("there is no store")

// A turn is the work on one [Input]. One goroutine uses it.
type turn struct {
	e     *Engine
	in    Input
	view  memory.View
	owner memory.Owner
	down  error     // why memory cannot be read in this turn
	now   time.Time // in the owner's zone
	trace *Trace

	card     *persona.Card
	renderer *persona.Renderer
	builtin  bool
	passive  bool // a side call, or no persona
	side     bool

	session  string // as named, or the default one; empty until a client's history is matched
	talk     prompt.Conversation
	request  generate.Settings
	recalled map[int64]bool // what recall found, by Num
	*snapshot
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// check reports why in cannot be answered.
func (in Input) check() error {
	switch {
	case in.Request == nil && plain.Blank(in.Text) && len(in.Images) == 0:
		return invalid("there is no text")
	case in.Request != nil && (in.Text != "" || len(in.Images) > 0 || in.Group != nil):
		return invalid("a request cannot come with text, images or a group")
	case in.Request != nil && len(in.Request.Messages) == 0:
		return invalid("the request has no messages")
	case len(in.Text) > memory.MaxText && len(client.WithoutData(in.Text)) > memory.MaxText:
		return invalid("the text has %d bytes; the limit is %d", len(in.Text), memory.MaxText)
	case len(in.Images) > memory.MaxItems:
		return invalid("%d images; the limit is %d", len(in.Images), memory.MaxItems)
	}
	return nil
}

// view returns where in is said, before a persona narrows it.
func (in Input) view() (memory.View, error) {
	v := in.Scope.View()
	if in.View != nil {
		v = *in.View
	}
	switch {
	case plain.Blank(v.Scope.Owner):
		return v, memory.ErrNoScope
	case in.Scope != memory.Scope{} && in.Scope != v.Scope:
		return v, invalid("the scope and the view's scope differ")
	case in.Speaker.ID != "" && in.Group == nil:
		return v, invalid("a speaker with an id needs a group; in private, give each person a scope of their own")
	}
	// Even the owner's own turn must not read the pools that other personas keep to themselves.
	v.EveryPool = false
	if in.Group != nil {
		return in.Group.narrow(v)
	}
	return v, nil
}

// begin settles who speaks to whom, and where.
func (e *Engine) begin(ctx context.Context, in Input) (*turn, error) {
	view, err := in.view()
	if err != nil {
		return nil, err
	}
	in.Text = strings.ToValidUTF8(in.Text, "\uFFFD")
	t := &turn{e: e, in: in, view: view, session: in.Session, trace: e.newTrace(), talk: prompt.Conversation{Carrier: -1}}
	if e.store == nil {
		t.down = errNoStore
	}
	err = t.read(ctx, func(ctx context.Context) (err error) {
		t.owner, err = e.store.Owner(ctx, view)
		return err
	})
	if errors.Is(err, memory.ErrInvalid) {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	t.down = err
	t.now = cmp.Or(in.Time, t.trace.Time).In(t.owner.Location(cmp.Or(e.opts.Zone, t.trace.Time.Location())))
	if in.Request != nil && (e.wordings.SideCall(in.Request) ||
		slices.ContainsFunc(e.opts.Hosts, func(h Host) bool { return h.SideCall(in.Request) })) {
		t.passive, t.side = true, true
		return t, nil
	}
	if err := t.choose(ctx, t.setLanguage()); err != nil {
		return nil, err
	}
	if t.passive {
		return t, nil
	}
	id := cmp.Or(t.card.ID, t.card.Name)
	if view.Persona != "" && view.Persona != id {
		return nil, invalid("this view belongs to another persona")
	}
	t.view.Persona, t.trace.Persona = id, id
	if t.card.OwnsMemory() {
		t.view.Pools, t.view.Scope.Pool = nil, privatePool(view.Scope.Pool, id)
	}
	if t.session == "" && in.Request == nil {
		t.session = cmp.Or(t.view.Scene, memory.MainScene) + "/" + id
	}
	return t, nil
}

// privatePool names a persona's own pool. Callers in different pools never share one.
func privatePool(pool, id string) string {
	own := memory.PersonaPool(id)
	if pool == "" || pool == own {
		return own
	}
	return pool + "/" + own
}

// setLanguage returns the language that the owner or the options name, if any.
func (t *turn) setLanguage() string { return cmp.Or(t.owner.Language, t.e.opts.Language) }

// choose finds the persona.
func (t *turn) choose(ctx context.Context, language string) error {
	if card := t.in.Persona; card != nil {
		renderer, ok := t.e.renderers.Get(card)
		if !ok {
			if err := card.Validate(); err != nil {
				return fmt.Errorf("%w: %w", ErrInvalid, err)
			}
			renderer = persona.NewRenderer(card)
			t.e.renderers.Add(card, renderer)
		}
		t.card, t.renderer = card, renderer
		return nil
	}
	name := cmp.Or(t.in.PersonaName, t.view.Persona)
	if name == "" && t.in.Request != nil {
		name = t.in.Request.Model
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	found, err := t.e.opts.Personas.Resolve(ctx, catalog.Query{Owner: t.view.Scope.Owner, Name: name,
		Session: t.in.Session, Workspace: t.in.Workspace, Language: language})
	switch {
	case err != nil:
		return err
	case found.None:
		t.passive = true
		return nil
	case found.Degraded != nil:
		t.trace.add(Stage{Name: "persona", Status: Degraded, Reason: found.Degraded.Error()})
	}
	t.card, t.renderer, t.builtin = found.Card, found.Renderer, found.Builtin
	return nil
}

// read runs some reads of the store under a deadline, unless it is known to be down.
func (t *turn) read(ctx context.Context, reads func(context.Context) error) error {
	if t.down != nil {
		return t.down
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	err := reads(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		t.down = err // one wait is enough
	}
	return err
}

func (e *Engine) injected(text string) bool {
	return slices.ContainsFunc(e.opts.Hosts, func(h Host) bool { return h.Injected(text) })
}

// count enters one model call in the ledger.
func (t *turn) count(purpose usage.Purpose, u model.Usage) {
	t.e.usage.Add(t.view.Scope.Owner, t.now, purpose, u)
}

// passiveRequest returns the client's request as the model gets it, with no persona.
func (t *turn) passiveRequest() *model.Request {
	if t.in.Request == nil {
		return &model.Request{Messages: []model.Message{t.newest()}}
	}
	return generate.Passive(t.in.Request, t.side)
}

// newest returns Input.Text and its images as a message.
func (t *turn) newest() model.Message {
	if len(t.in.Images) == 0 {
		return client.LiftPictures(model.Message{Role: model.User, Text: t.in.Text})
	}
	m := model.Message{Role: model.User}
	if t.in.Text != "" {
		m.Parts = []model.Part{{Type: model.TextPart, Text: t.in.Text}}
	}
	for _, url := range t.in.Images {
		m.Parts = append(m.Parts, model.Part{Type: model.ImagePart, ImageURL: url})
	}
	return client.LiftPictures(m)
}
