package companion

import (
	"context"
	"fmt"
	"time"

	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

const (
	pinPause      = time.Hour // after such a pause a conversation's standing memory is pinned anew
	maxChanges    = 400       // tokens of changes that ride with a message; more call for pinning anew
	profileTokens = 1000      // for the profile alone, where the standing memory is off
	replyerTokens = 700       // of the standing memory that the replyer sees
)

// Disclosure says in which turns the standing memory holds the sensitive memories that the view allows.
type Disclosure string

// The choices for [Options.Sensitive]. A group's turn never has them.
const (
	ToOwner  Disclosure = "owner" // in the owner's own turns, unless a host agent with its own tools takes the turn
	ToAgents Disclosure = "always"
	ToNoOne  Disclosure = "never"
)

// A pin is the standing memory as a conversation's system message has it.
type pin struct {
	Text  string          `json:"text,omitempty"`
	Lines []standing.Line `json:"lines,omitempty"`
	Rules string          `json:"rules"` // those that it was made under
	Seen  time.Time       `json:"seen"`  // when it was last sent
}

// pinned is the standing memory of a turn.
type pinned struct {
	pin
	changes []standing.Line // since it was pinned
	brief   string          // a short one, for the replyer
}

func (e *Engine) standingRules(s setting) standing.Rules {
	r := standing.Rules{View: s.view, Now: s.now, Fiction: s.card.Fiction, Tokens: standing.Budget(e.opts.Standing, e.opts.Context, e.local)}
	if r.ProfileOnly = r.Tokens == 0; r.ProfileOnly {
		r.Tokens = standing.Budget(profileTokens, e.opts.Context, e.local)
	}
	if r.Members = s.in.Group != nil; !r.Members {
		agent := s.in.Agent || s.hasClientTools()
		r.Name, r.Sensitive = s.owner.Name, e.opts.Sensitive == ToAgents || !agent && (e.opts.Sensitive == ToOwner || e.opts.Sensitive == "")
	}
	return r
}

// loadStanding returns the standing memory as it would be pinned now, or nil if the store cannot be read.
func (e *Engine) loadStanding(ctx context.Context, s setting, limit int) (*standing.Page, error) {
	rules := e.standingRules(s)
	if limit > 0 {
		rules.Tokens = min(rules.Tokens, limit)
	}
	if s.reads.down != nil {
		return nil, s.reads.down
	}
	ctx, cancel := context.WithTimeout(ctx, recallTimeout) // an owner's first turn loads all their memories
	defer cancel()
	return e.library.Page(ctx, rules)
}

// pin keeps the conversation's standing memory as it was first sent, so that the provider's cache holds. It pins
// the page instead if a line may no longer be shown, after a long pause, or once much has changed.
func (e *Engine) pin(ctx context.Context, s setting, state sessionState, page *standing.Page) (p pinned, _ sessionState) {
	if page == nil {
		return p, state // what cannot be checked is not shown
	}
	r := e.standingRules(s)
	rules := fmt.Sprint(r.Tokens, r.Fiction, r.Members, r.Sensitive, r.ProfileOnly, viewKey(memory.View{}, r.Name))
	changes, valid := page.Since(state.Pin.Lines)
	size := 0
	for _, line := range changes {
		size += tokens.Count(line.Text)
	}
	if !valid || state.Pin.Rules != rules || s.now.Sub(state.Pin.Seen) >= pinPause || size > min(maxChanges, r.Tokens/4) {
		if changes = nil; state.Pin.Text != page.Text || state.Pin.Rules != rules {
			state = state.changed()
		}
		state.Pin = pin{Text: page.Text, Lines: page.Lines, Rules: rules}
	}
	state.Pin.Seen = s.now
	p = pinned{pin: state.Pin, changes: changes}
	if len(p.Lines)+len(changes) > 0 {
		stage := s.trace.add(Stage{Name: "standing", Status: OK,
			Reason: fmt.Sprintf("memories in view: %d; changed since: %d; left out: %d", len(p.Lines), len(changes), len(page.LeftOut))})
		for _, line := range page.Lines {
			if line.Core {
				stage.Candidates = append(stage.Candidates, Candidate{Num: line.Num, Memory: line.ID})
			}
		}
	}
	if s.card.UsesReplyer(s.in.Agent) {
		if short, _ := e.loadStanding(ctx, s, replyerTokens); short != nil { // the replyer can do without
			p.brief = short.Text
		}
	}
	return p, state
}
