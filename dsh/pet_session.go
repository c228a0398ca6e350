package dsh

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/dsh/internal/rpc"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/wait"
	"github.com/companion-go/companion/memory"
)

const (
	petSessions record.Kind[petSession] = "dsh-pet-session"
	pollEvery                           = 250 * time.Millisecond
	startGrace                          = 8 * time.Second
	// retryWindow is how long a request that lost its caller may be taken up again.
	retryWindow = time.Minute
)

// A petSession is the pet's own session in DSH, and what it has been told.
type petSession struct {
	ID        string `json:"id"`
	Persona   string `json:"persona"` // a digest, as is Card
	Card      string `json:"card"`
	Compacted int64  `json:"compacted"` // as last seen in [rpc.Turn]

	version int64 // of its record
}

// A queuedPrompt is one that DSH may have, and whose end nobody has seen.
type queuedPrompt struct {
	request string // a digest of the request that it answers
	id      string
	turn    *companion.Turn
	time    time.Time
}

func (p *Pet) scope() memory.Scope { return memory.Scope{Owner: p.owner} }

// acquire waits until nobody else uses the session.
func (p *Pet) acquire(ctx context.Context) (release func(), err error) {
	if p.store == nil {
		return nil, catalog.ErrNoStore
	}
	return func() { p.busy.Release(1) }, p.busy.Acquire(ctx, 1)
}

func (p *Pet) sessionKey() string { return digest(WorkspaceID(p.opts.Workspace)) }

func (p *Pet) loadSession(ctx context.Context) (*petSession, error) {
	r, err := petSessions.Find(ctx, p.store, p.scope().View(), p.sessionKey())
	r.Value.version = r.Version
	return &r.Value, err
}

// saveSession writes even after ctx has ended, since DSH has acted by then.
func (p *Pet) saveSession(ctx context.Context, s *petSession) error {
	r := memory.Record{Scope: p.scope(), Key: p.sessionKey(), Version: s.version}
	err := petSessions.Save(context.WithoutCancel(ctx), p.store, &r, *s)
	s.version = r.Version
	return err
}

// reset has the next message start a new session. The old one stays in DSH.
func (p *Pet) reset(ctx context.Context) error {
	release, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	s, err := p.loadSession(ctx)
	if err != nil {
		return err
	}
	return p.saveSession(ctx, &petSession{version: s.version})
}

// dial finds DSH. It is called for each request, because a restart changes the port and the login.
func (p *Pet) dial(ctx context.Context) (*rpc.Client, error) {
	var first error
	for _, address := range []string{p.opts.URL, p.opts.Link.Address()} {
		if address == "" {
			continue
		}
		client, err := rpc.Dial(ctx, address)
		if err == nil {
			return client, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, cmp.Or(first, fmt.Errorf("%w: no plugin has told its address, and --dsh-url is not set", rpc.ErrDown))
}

// openSession returns the pet's session, and makes one if there is none or it was deleted.
func (p *Pet) openSession(ctx context.Context) (*rpc.Client, *petSession, error) {
	if p.opts.Workspace == "" {
		return nil, nil, errors.New("the pet's session needs a workspace; run `companion dsh pet --session --workspace DIR`")
	}
	s, err := p.loadSession(ctx)
	if err != nil {
		return nil, nil, err
	}
	client, err := p.dial(ctx)
	// A DSH that has just started tells its web server's port and login only with a later heartbeat.
	for until := time.Now().Add(startGrace); (errors.Is(err, rpc.ErrDown) || errors.Is(err, rpc.ErrLogin)) && p.opts.Link.Connected() && time.Now().Before(until); {
		if err = wait.For(ctx, pollEvery); err == nil {
			client, err = p.dial(ctx)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	var provider string
	if s.ID != "" {
		provider, err = client.Provider(ctx, s.ID)
	}
	if s.ID == "" || rpc.IsGone(err) {
		if s, err = p.createSession(ctx, client, s.version); err == nil {
			provider, err = client.Provider(ctx, s.ID)
		}
	}
	if err == nil && (provider == petProvider || provider == oldPetProvider) {
		err = errLoop
	}
	return client, s, err
}

func (p *Pet) createSession(ctx context.Context, client *rpc.Client, version int64) (*petSession, error) {
	presets, err := client.Presets(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(presets, petPreset) {
		return nil, errNoPreset
	}
	s := &petSession{version: version}
	if s.ID, err = client.Create(ctx, p.opts.Workspace, petPreset, p.pick("Desktop pet", "桌宠")); err != nil {
		return nil, err
	}
	p.queued = nil
	return s, p.saveSession(ctx, s)
}

// throughSession has the pet's session answer, and records the exchange. A request
// that repeats one whose caller hung up waits for the prompt that is queued already.
func (p *Pet) throughSession(ctx context.Context, said companion.Input, pictures, request string) (*companion.Reply, error) {
	release, err := p.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	client, s, err := p.openSession(ctx)
	if err != nil {
		return nil, err
	}
	// The engine does not recall what a conversation's history holds, and a new session in DSH has none.
	said.Session = s.ID
	engine, q := p.engine(), p.queued
	if q == nil || q.request != request || time.Since(q.time) > retryWindow {
		q = &queuedPrompt{request: request, id: rand.Text(), time: time.Now()}
		if q.turn, err = engine.Prepare(ctx, said); err != nil {
			return nil, err
		}
	}
	retry := q == p.queued
	p.queued = q
	ended, err := p.exchange(ctx, client, s, q, pictures, retry)
	if !errors.Is(context.Cause(ctx), context.Canceled) {
		p.queued = nil
	}
	if err != nil {
		return nil, err
	}
	seen, err := engine.Rewrite(ctx, q.turn, textResponse(ended.Reply), ended.Tools > 0, nil)
	if err != nil {
		seen = textResponse(ended.Reply)
	}
	return engine.Record(context.WithoutCancel(ctx), q.turn, seen)
}

// exchange words a turn for the session, with the persona and the card if it lacks them, and waits for the reply.
func (p *Pet) exchange(ctx context.Context, client *rpc.Client, s *petSession, q *queuedPrompt, pictures string, retry bool) (rpc.Turn, error) {
	persona, card := plain.Paragraphs(q.turn.System, p.bubbleRule()), p.currentCard()
	told := *s
	told.Persona, told.Card = digest(persona), digest(card)
	if s.Persona == told.Persona {
		persona = ""
	}
	if s.Card == told.Card {
		card = ""
	}
	messages := q.turn.Request.Messages
	ended, err := p.ask(ctx, client, s.ID, q.id, plain.Paragraphs(persona, card, messages[len(messages)-1].Content(), pictures), retry)
	switch {
	case errors.Is(err, errBlocked): // as every turn of an archived session is
		told = petSession{version: s.version}
	case ended.Compacted > s.Compacted: // a summary has taken their place
		told.Persona, told.Card, told.Compacted = "", "", ended.Compacted
	case !ended.Running:
		told = *s
	}
	if told != *s {
		if err := p.saveSession(ctx, &told); err != nil {
			p.opts.Logger.WarnContext(ctx, "the pet's session was not saved", "error", err)
		}
	}
	return ended, err
}

// ask queues text once, and follows its turn to the end. Sent says that DSH may have it already.
func (p *Pet) ask(ctx context.Context, client *rpc.Client, session, id, text string, sent bool) (turn rpc.Turn, err error) {
	defer func() {
		if turn.Running && turn.End == "" && errors.Is(context.Cause(ctx), errSlow) {
			// Left running, it would hold up the next message.
			brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
			defer cancel()
			err = errors.Join(err, client.Cancel(brief, session))
		}
	}()
	for accepted := false; ; {
		var now rpc.Turn
		if err = nil; sent {
			now, err = client.Turn(ctx, session, id)
		}
		switch {
		case err != nil:
		case now.End != "":
			return now, turnError(now)
		case now.Queued || accepted:
			turn, accepted = now, true
		default:
			err, sent = client.Prompt(ctx, session, id, text), true
			if accepted = err == nil; accepted {
				continue
			}
		}
		if errors.Is(err, rpc.ErrDown) || errors.Is(err, rpc.ErrLogin) { // DSH may be restarting
			if again, err := p.dial(ctx); err == nil {
				client = again
			}
		} else if err != nil {
			return turn, err
		}
		if err := wait.For(ctx, pollEvery); err != nil {
			return turn, err
		}
	}
}

func turnError(t rpc.Turn) error {
	switch t.End {
	case "completed", "max-tokens":
		if plain.Blank(t.Reply) {
			return companion.ErrBlank
		}
		return nil
	case "aborted", "interrupted":
		return errAborted
	case "blocked":
		return errBlocked
	}
	return fmt.Errorf("%w (%s)", errFailed, cmp.Or(t.Code, t.End))
}
