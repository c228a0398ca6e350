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
	"github.com/companion-go/companion/internal/tools"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

const (
	readTimeout   = 3 * time.Second  // for each group of reads, after which a turn goes on without memory
	recallTimeout = 15 * time.Second // longer, for the first search loads the index
	smallContext  = 8000             // tokens
)

var errNoStore = errors.New("there is no store")

// A setting says who speaks to whom, where and when. It is the first step's result.
type setting struct {
	called   string // what review has learned that the owner is called
	in       Input
	view     memory.View
	owner    memory.Owner
	now      time.Time // in the owner's zone
	language string    // that the owner or the options name, if any
	session  string    // as named, or the default one; empty until a client's history is matched
	voice
	passive  bool // a side call, or no persona
	side     bool
	settings generate.Settings

	reads *reader
	trace *tracer
}

// A voice is the persona that answers.
type voice struct {
	card     *persona.Card
	renderer *persona.Renderer
	builtin  bool
}

// A reader bounds one turn's reads of the store. After one has timed out, the others fail at once.
type reader struct{ down error }

func (r *reader) do(ctx context.Context, reads func(context.Context) error) error {
	if r.down != nil {
		return r.down
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	err := reads(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		r.down = err
	}
	return err
}

// resolveMessage is resolve for an input that must hold a message.
func (e *Engine) resolveMessage(ctx context.Context, in Input) (setting, error) {
	if err := in.check(); err != nil {
		return setting{}, err
	}
	s, err := e.resolve(ctx, in)
	if err == nil && !s.passive {
		s.settings = generate.Choose(in.Request, s.card, e.toolDefinitions(), e.memoryTools(s))
	}
	return s, err
}

// resolve finds the owner, the persona, the view and the session.
func (e *Engine) resolve(ctx context.Context, in Input) (s setting, err error) {
	in.Text = strings.ToValidUTF8(in.Text, "\uFFFD")
	s = setting{in: in, session: in.Session, trace: e.newTrace(), reads: &reader{}}
	if s.view, err = in.view(); err != nil {
		return s, err
	}
	if s.reads.down = errNoStore; e.store != nil {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		s.owner, s.reads.down = e.store.Owner(ctx, s.view)
	}
	if errors.Is(s.reads.down, memory.ErrInvalid) {
		return s, fmt.Errorf("%w: %w", ErrInvalid, s.reads.down)
	}
	s.now = cmp.Or(in.Time, s.trace.Time).In(s.owner.Location(cmp.Or(e.opts.Zone, s.trace.Time.Location())))
	s.language = cmp.Or(s.owner.Language, e.opts.Language)
	if s.side = in.Request != nil && e.sideCall(in.Request); !s.side {
		s.voice, err = e.choosePersona(ctx, s, s.language)
	}
	if s.passive = s.card == nil; s.passive {
		return s, err
	}
	id := cmp.Or(s.card.ID, s.card.Name)
	if s.view.Persona != "" && s.view.Persona != id {
		return s, invalid("this view belongs to another persona")
	}
	s.view.Persona, s.trace.Persona = id, id
	if s.card.OwnsMemory() {
		s.view.Scope.Pool, s.view.Pools = in.privatePools(s.view, id)
	}
	if s.session == "" && in.Request == nil {
		s.session = sceneOf(s.view) + "/" + id
	}
	s.trace.Session = s.session
	return s, nil
}

// choosePersona returns the persona, or the zero voice if the session has chosen none.
func (e *Engine) choosePersona(ctx context.Context, s setting, language string) (voice, error) {
	if card := s.in.Persona; card != nil {
		renderer, ok := e.renderers.Get(card)
		if !ok {
			if err := card.Validate(); err != nil {
				return voice{}, fmt.Errorf("%w: %w", ErrInvalid, err)
			}
			renderer = persona.NewRenderer(card)
			e.renderers.Add(card, renderer)
		}
		return voice{card: card, renderer: renderer}, nil
	}
	name := cmp.Or(s.in.PersonaName, s.view.Persona)
	if name == "" && s.in.Request != nil {
		name = s.in.Request.Model
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	found, err := e.opts.Personas.Resolve(ctx, catalog.Query{Owner: s.view.Scope.Owner, Name: name,
		Session: s.in.Session, Workspace: s.in.Workspace, Language: language})
	if err != nil || found.None {
		return voice{}, err
	}
	if found.Degraded != nil {
		s.trace.add(Stage{Name: "persona", Status: Degraded, Reason: found.Degraded.Error()})
	}
	return voice{found.Card, found.Renderer, found.Builtin}, nil
}

// privatePools returns the pool of a turn in v with a persona that keeps its own memory, and those it may also read.
// Naming the persona does not open the pool where the owner talks with it. A view that was not given
// that one gets a pool below its own, so callers in different pools never share one.
func (in Input) privatePools(v memory.View, id string) (pool string, more []string) {
	own := memory.PersonaPool(id)
	given := in.View == nil || in.View.EveryPool || in.View.PersonaPools
	if v.Scope.Pool == own || v.Scope.Pool == "" && given {
		return own, nil
	}
	if slices.Contains(v.Pools, own) {
		more = []string{own}
	}
	return v.Scope.Pool + "/" + own, more
}

func sceneOf(v memory.View) string { return cmp.Or(v.Scene, memory.MainScene) }

func (e *Engine) sideCall(req *model.Request) bool {
	return e.wordings.SideCall(req) || slices.ContainsFunc(e.opts.Hosts, func(h Host) bool { return h.SideCall(req) })
}

func (e *Engine) injected(text string) bool {
	return slices.ContainsFunc(e.opts.Hosts, func(h Host) bool { return h.Injected(text) })
}

// memoryTools returns those that the turn may offer. A small context gets only the search, set_reminder and mark_crisis.
func (e *Engine) memoryTools(s setting) []model.Tool {
	var reminders []model.Tool
	if e.mayRemind(s) {
		reminders = tools.ReminderDefinitions()
	}
	switch {
	case e.opts.NoTools || s.card.MemoryOnly || s.reads.down != nil:
		return nil
	case e.opts.Context > 0 && e.opts.Context < smallContext:
		return slices.Concat(tools.Definitions()[:1], reminders[:min(len(reminders), 1)], e.crisisTools(s))
	case e.mayChange(s):
		return slices.Concat(tools.Definitions(), []model.Tool{tools.ChangeDefinition()}, reminders, e.crisisTools(s))
	}
	return slices.Concat(tools.Definitions(), reminders, e.crisisTools(s))
}

// mayChange reports whether the model may change memory. In a story it may not, and a caller's own tool keeps its name.
func (e *Engine) mayChange(s setting) bool {
	return !e.opts.NoTools && !e.opts.NoChanges && !s.card.MemoryOnly && !s.card.Fiction &&
		!slices.ContainsFunc(e.callerTools(s), func(t model.Tool) bool { return t.Name == tools.Change })
}

// hasClientTools reports whether the client has tools of its own. Such a client compacts its history itself.
func (s setting) hasClientTools() bool { return s.in.Request != nil && len(s.in.Request.Tools) > 0 }

func (s setting) env() persona.Env {
	return persona.Env{User: cmp.Or(s.owner.Name, s.called), Now: s.now, Session: s.session}
}

func (s setting) info() TurnInfo {
	return TurnInfo{View: s.view, Session: s.session, Speaker: s.in.Speaker, Language: s.language, Time: s.now,
		Fiction: s.card.Fiction, Forgets: s.owner.Forgets}
}

// passiveRequest returns the client's request as the model gets it, with no persona.
func (s setting) passiveRequest() *model.Request {
	if s.in.Request == nil {
		return &model.Request{Messages: []model.Message{s.in.message()}}
	}
	return generate.Passive(s.in.Request, s.side)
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
	v.EveryPool, v.PersonaPools = false, false
	if in.Group != nil {
		return in.Group.narrow(v)
	}
	return v, nil
}

// message returns Text and Images as a message.
func (in Input) message() model.Message {
	m := model.Message{Role: model.User}
	if len(in.Images) == 0 {
		m.Text = in.Text
	} else if in.Text != "" {
		m.Parts = []model.Part{{Type: model.TextPart, Text: in.Text}}
	}
	for _, url := range in.Images {
		m.Parts = append(m.Parts, model.Part{Type: model.ImagePart, ImageURL: url})
	}
	return client.LiftPictures(m)
}
