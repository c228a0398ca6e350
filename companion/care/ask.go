package care

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/internal/safety"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/internal/usage"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

const (
	callTimeout  = 10 * time.Minute // a local model on a laptop can take several
	reasonTokens = 100
)

var errUnusable = errors.New("the model's answer is unusable")

func unusable(why string) error { return fmt.Errorf("%w: %s", errUnusable, why) }

// A speaker is a persona, ready for a prompt.
type speaker struct {
	name   string
	system string
	user   string         // what it calls the user, if anything
	known  *standing.Page // what it knows of the user, which system holds
	sore   soreSpots
}

// speaker readies the persona that talks at p. The trace notes one that cannot be had.
func (s *Scheduler) speaker(ctx context.Context, u user, p place, l lang.Lang, tr *trace) (speaker, error) {
	found, err := s.persona(ctx, u, p.persona, cmp.Or(u.Language, s.opts.Language, string(l)))
	if err != nil {
		tr.add(stage{Name: "persona", Status: failed, Reason: reason(err)})
		return speaker{}, err
	}
	known, err := s.known(ctx, u, p.scope, p.scene, p.persona)
	if err != nil {
		return speaker{}, err
	}
	sore, err := s.soreSpots(ctx, u.everything())
	if err == nil {
		known, err = s.without(ctx, p, known, sore.bounds)
	}
	if err != nil {
		return speaker{}, err
	}
	shown, err := sight.BoundariesIn(ctx, s.store, p.view(0))
	if err != nil {
		return speaker{}, err
	}
	card, system := found.Card, found.Renderer.Stable(persona.Env{User: u.Name}, "").System
	system = plain.Paragraphs(system, known.Text, prompt.Writer{Language: l}.Boundaries(shown.For("")))
	if s.opts.Minor != nil && s.opts.Minor(u.id, "") {
		system = plain.Paragraphs(system, safety.Minor(l))
	}
	return speaker{cmp.Or(card.Nickname, card.Name), system, cmp.Or(card.UserName, u.Name), known, sore}, nil
}

func (s *Scheduler) persona(ctx context.Context, u user, id, language string) (*catalog.Persona, error) {
	for _, card := range s.opts.Cards {
		if cmp.Or(card.ID, card.Name) == id {
			return &catalog.Persona{Card: card, Renderer: persona.NewRenderer(card)}, nil
		}
	}
	found, err := s.opts.Personas.Resolve(ctx, catalog.Query{Owner: u.id, Name: id, Language: language})
	if err == nil && found.Degraded == nil && (found.None || found.ID != id) {
		// "companion" leaves the choice open, but here it means the one who talked.
		found.Persona, err = s.opts.Personas.For(u.id, language).Get(ctx, id)
	}
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, unusable("the persona no longer exists")
	}
	return found.Persona, cmp.Or(err, found.Degraded)
}

// standingTokens bounds what the writer of a diary entry or a check-in knows of the user.
const standingTokens = 2000

// known returns the standing memory for a text that will be shown in one scene. Nobody asked for that text,
// so it leaves out all that has a label.
func (s *Scheduler) known(ctx context.Context, u user, scope memory.Scope, scene, persona string) (*standing.Page, error) {
	scene = cmp.Or(scene, memory.MainScene)
	v := memory.View{Scope: scope, Scene: scene, Scenes: []string{scene}, Persona: persona, Deny: memory.Sensitive | memory.Work}
	budget := min(standing.Budget(s.opts.Standing, s.opts.Context/2, s.local), standingTokens)
	return s.library.Page(ctx, standing.Rules{View: v, Now: s.now(u), Tokens: budget})
}

// ask makes one model call, has read take the answer, and enters both in the ledger and the trace. It gives way to a live turn.
func (s *Scheduler) ask(ctx context.Context, u user, req *model.Request, tr *trace, read func(answer string) error) error {
	began := s.now(u)
	resp, err := s.call(ctx, u, req)
	st := stage{Name: "model", Status: ok, Took: s.opts.Now().Sub(began)}
	if err == nil {
		st.Usage = resp.Usage
		// An owner who was erased during the call must stay empty.
		if forgot, _ := s.forgotSince(ctx, u); !forgot {
			s.usage.Add(u.id, began, usage.Care, resp.Usage)
		}
		if err := s.usage.Flush(ctx); err != nil {
			s.opts.Logger.WarnContext(ctx, "care usage is not saved yet", "error", err)
		}
		if err = unusable("it was cut off"); resp.Finish != model.FinishLength {
			err = read(resp.Message.Content())
		}
	}
	if err != nil {
		st.Status, st.Reason = failed, reason(err)
	}
	tr.add(st)
	return err
}

func (s *Scheduler) call(ctx context.Context, u user, req *model.Request) (*model.Response, error) {
	if limit := s.opts.DailyTokens; limit > 0 {
		today, err := s.usage.Day(ctx, u.id, s.now(u))
		if err != nil {
			return nil, err
		}
		if today.Tokens(usage.Review, usage.Care)+prompt.Cost(req.Messages...) > limit {
			return nil, fmt.Errorf("the daily cap of %d tokens is spent", limit)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	ctx, stop := s.store.Chat().WhileQuiet(ctx, u.id)
	defer stop()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// Streaming lets the adapter tell a slow model from a dead one.
	resp, err := s.model.Generate(ctx, req, func(model.Delta) error { return nil })
	switch {
	case err != nil && errors.Is(context.Cause(ctx), memory.ErrReplying):
		return nil, memory.ErrReplying
	case errors.Is(err, model.ErrBlank):
		return nil, unusable("it is blank")
	}
	return resp, err
}

// reason words err for a record that no forget reaches, so it leaves out the given texts and all that a provider says.
func reason(err error, texts ...string) string {
	why := redact.Reason(err)
	for _, text := range texts {
		why = strings.ReplaceAll(why, text, memory.Cut)
	}
	return tokens.Head(secret.Mask(why), reasonTokens)
}
