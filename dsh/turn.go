package dsh

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// petPreset is the agent preset of the pet's own session, which is never given a second persona.
const petPreset = "pet-chat"

// A start is what the plugin knows when a turn begins.
type start struct {
	Session, Cwd, Preset string
	Plugins              []string // where the turn's messages came from
	ID, Text             string   // the human's message; empty if a timer or a job began the turn
}

// A plan is how a persona changes a turn. plugin/types.d.ts describes its fields.
type plan struct {
	System      string             `json:"system"`
	SystemMode  persona.SystemMode `json:"systemMode"`
	Opening     []object           `json:"opening,omitempty"`
	User        string             `json:"user,omitempty"`
	Model       string             `json:"model,omitempty"`
	Temperature *float64           `json:"temperature,omitempty"`
	MaxTokens   int                `json:"maxTokens,omitempty"`
	Effort      string             `json:"effort,omitempty"`
	Skills      map[string]bool    `json:"skills,omitempty"`
	Tools       []tool             `json:"tools,omitempty"`
	Rewrite     bool               `json:"rewrite,omitempty"`
	Turn        *companion.Turn    `json:"turn,omitempty"`
}

func (s *Sidecar) excludes(in start) bool {
	return in.Preset == petPreset || slices.ContainsFunc(s.opts.Exclude, func(id string) bool {
		return id != "" && (id == in.Preset || slices.Contains(in.Plugins, id))
	})
}

// view returns what a session's persona reads, and where it writes.
func (s *Sidecar) view(in start, p *catalog.Persona) *memory.View {
	pool := ""
	switch {
	case p.Card.OwnsMemory(): // the engine gives it the pool that it has everywhere else
	case s.opts.Sharing == PerSession:
		pool = memory.SessionPool(in.Session)
	case s.opts.Sharing != Global && in.Cwd != "":
		pool = memory.WorkspacePool(WorkspaceID(in.Cwd))
	}
	return &memory.View{Scope: s.scope(pool), Pools: []string{"", memory.PersonaPool(p.ID)}, PersonaPools: true}
}

// prepare returns a turn's plan, or nil if DSH is to be left alone.
func (s *Sidecar) prepare(c *httpx.Call, in start) (any, error) {
	if in.Session == "" {
		return nil, httpx.Invalid("the session is missing")
	}
	if s.excludes(in) {
		return nil, nil
	}
	p, err := s.chosen(c, in.Session, in.Cwd)
	if p == nil {
		return nil, err
	}
	env := persona.Env{Session: in.Session}
	if s.store != nil {
		owner, _ := s.store.Owner(c, s.scope("").View()) // the persona can do without a name
		env.User = owner.Name
	}
	stable, settings := p.Renderer.Stable(env, ""), p.Card.Model
	out := plan{System: stable.System, SystemMode: cmp.Or(p.Card.SystemMode, persona.AppendSystem), Skills: p.Card.Skills,
		Model: settings.Name, Temperature: settings.Temperature, MaxTokens: settings.MaxTokens, Effort: settings.Effort}
	out.Opening = lists.Map(stable.Opening, func(m persona.Message) object { return object{"role": m.Role, "text": m.Text} })
	if strings.TrimSpace(in.Text) == "" {
		return out, nil
	}

	turn, err := s.engine().Prepare(c, companion.Input{View: s.view(in, p), Session: in.Session,
		PersonaName: p.ID, ID: in.ID, Text: in.Text, Agent: true})
	if err != nil || turn.Passive {
		return nil, err
	}
	messages := turn.Request.Messages
	out.System, out.User = turn.System, messages[len(messages)-1].Content()
	out.Tools, out.Rewrite, out.Turn = newTools(turn.Tools), turn.Rewrite, turn
	return out, nil
}

// A step continues a prepared turn. The plugin keeps the turn, so it outlives a restart of the sidecar.
type step struct {
	Turn *companion.Turn

	Name      string // of a memory tool
	Arguments json.RawMessage

	Draft, Model      string // the reply, and the model that wrote it
	Rewrite, RanTools bool
}

func (s *Sidecar) check(in step) error {
	if in.Turn == nil || in.Turn.View.Scope.Owner != s.owner {
		return httpx.Invalid("no turn of this owner's is in progress")
	}
	return nil
}

func (s *Sidecar) runTool(c *httpx.Call, in step) (any, error) {
	if err := s.check(in); err != nil {
		return nil, err
	}
	text, err := s.engine().RunTool(c, in.Turn, model.ToolCall{Name: in.Name, Arguments: string(in.Arguments)})
	if text == "" {
		return nil, err
	}
	return text, nil // after an error too, it tells the model what went wrong
}

// abandon keeps the user's message of a turn that ended without a reply.
func (s *Sidecar) abandon(c *httpx.Call, in step) (any, error) {
	if err := s.check(in); err != nil {
		return nil, err
	}
	_, err := s.engine().Record(context.WithoutCancel(c), in.Turn, nil)
	return nil, err
}

// finish rewrites the draft if it is asked to, and records what the user sees. The answer is
// JSON Lines: a {"delta"} for each rewritten piece, then the whole {"text"}, with any {"error"}.
func (s *Sidecar) finish(c *httpx.Call, in step) error {
	if err := s.check(in); err != nil {
		return err
	}
	w := c.Writer
	w.Header().Set("Content-Type", "application/x-ndjson")
	lines, engine := json.NewEncoder(w), s.engine()
	seen := &model.Response{Message: model.Message{Role: model.Assistant, Text: in.Draft}, Finish: model.FinishStop}
	if in.Rewrite {
		ctx := context.WithValue(c, sessionModel{}, in.Model)
		rewritten, err := engine.Rewrite(ctx, in.Turn, seen, in.RanTools, func(d model.Delta) error {
			if err := lines.Encode(object{"delta": d.Text}); err != nil {
				return err
			}
			_ = http.NewResponseController(w).Flush() // without it, the pieces only come later
			return nil
		})
		if err == nil {
			seen = rewritten
		}
	}
	last := object{"text": seen.Message.Content()}
	if _, err := engine.Record(context.WithoutCancel(c), in.Turn, seen); err != nil {
		last["error"] = err.Error()
	}
	_ = lines.Encode(last) // fails only if DSH has gone
	return nil
}
