package dsh

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/persona"
)

// An assistant is a persona as the API shows it: the card's fields, and two of the catalog's.
type assistant struct {
	*persona.Card
	Version int64 `json:"version"`
	Builtin bool  `json:"builtin"`
}

func newAssistant(p *catalog.Persona, err error) (assistant, error) {
	if err != nil {
		return assistant{}, err
	}
	return assistant{p.Card, p.Version, p.Builtin}, nil
}

// patched returns base with a JSON merge patch (RFC 7396) applied. A misspelled field is an error.
func patched(base assistant, patch object) (assistant, error) {
	var fields object
	data, _ := json.Marshal(base) // both were read from JSON
	_ = json.Unmarshal(data, &fields)
	data, _ = json.Marshal(merge(fields, patch))
	result := assistant{Card: new(persona.Card)}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&result); err != nil {
		return base, httpx.Invalid("%v", err)
	}
	if result.Workspace != base.Workspace {
		result.Workspace = WorkspaceID(result.Workspace)
	}
	return result, nil
}

// merge applies a JSON merge patch (RFC 7396): objects merge, null removes, all else replaces.
func merge(target, patch any) any {
	changes, ok := patch.(object)
	if !ok {
		return patch
	}
	fields, ok := target.(object)
	if !ok {
		fields = object{}
	}
	for name, value := range changes {
		if fields[name] = merge(fields[name], value); value == nil {
			delete(fields, name)
		}
	}
	return fields
}

type assistantList struct {
	Assistants []catalog.Info `json:"assistants"`
}

func (s *Sidecar) listAssistants(c *httpx.Call, _ httpx.None) (assistantList, error) {
	list, err := s.shelf().List(c)
	return assistantList{list}, err
}

func (s *Sidecar) createAssistant(c *httpx.Call, fields object) (assistant, error) {
	a, err := patched(assistant{Card: new(persona.Card)}, fields)
	if err != nil {
		return assistant{}, err
	}
	return newAssistant(s.shelf().Create(c, a.Card))
}

func (s *Sidecar) getAssistant(c *httpx.Call, _ httpx.None) (assistant, error) {
	return newAssistant(s.shelf().Get(c, c.Path("id")))
}

func (s *Sidecar) updateAssistant(c *httpx.Call, patch object) (assistant, error) {
	p, err := s.shelf().Get(c, c.Path("id"))
	if err != nil {
		return assistant{}, err
	}
	a, err := patched(assistant{p.Card, p.Version, p.Builtin}, patch)
	if err != nil {
		return assistant{}, err
	}
	return newAssistant(s.shelf().Update(c, p.ID, a.Version, a.Card))
}

func (s *Sidecar) deleteAssistant(c *httpx.Call, _ httpx.None) (removed, error) {
	return removed{c.Path("id")}, s.shelf().Delete(c, c.Path("id"))
}

// chosen returns the persona that was chosen for a session or its workspace, or nil.
// The owner's default does not count: DSH stays as it is until someone asks for a persona.
func (s *Sidecar) chosen(ctx context.Context, session, cwd string) (*catalog.Persona, error) {
	res, err := s.opts.Personas.Resolve(ctx, catalog.Query{Owner: s.owner, Session: session, Workspace: WorkspaceID(cwd), Language: s.opts.Language})
	if err != nil || res.None || res.By != catalog.BySession && res.By != catalog.ByWorkspace {
		return nil, cmp.Or(err, res.Degraded)
	}
	return res.Persona, nil
}

type selection struct {
	SessionID   string  `json:"sessionId"`
	AssistantID *string `json:"assistantId"`
}

func (s *Sidecar) selection(ctx context.Context, session, cwd string) (selection, error) {
	if session == "" {
		return selection{}, httpx.Invalid("sessionId is missing")
	}
	p, err := s.chosen(ctx, session, cwd)
	if p == nil {
		return selection{SessionID: session}, err
	}
	return selection{session, &p.ID}, nil
}

func (s *Sidecar) getSelection(c *httpx.Call, _ httpx.None) (selection, error) {
	return s.selection(c, c.Text("sessionId"), c.Text("cwd"))
}

func (s *Sidecar) setSelection(c *httpx.Call, body selection) (selection, error) {
	if err := s.choose(c, body.SessionID, cmp.Or(body.AssistantID, new(""))); err != nil {
		return selection{}, err
	}
	return s.selection(c, body.SessionID, "")
}

// choose sets a session's persona. An empty ref chooses none, also where the workspace has one.
func (s *Sidecar) choose(ctx context.Context, session string, ref *string) error {
	if ref == nil {
		return nil
	}
	return s.shelf().Select(ctx, session, cmp.Or(*ref, catalog.None))
}

// sidebar is all that the plugin's browser half can ask: it may choose, and gets names back.
func (s *Sidecar) sidebar(c *httpx.Call, q struct {
	Session, Cwd string
	Choose       *string
}) (any, error) {
	if err := s.choose(c, q.Session, q.Choose); err != nil {
		return nil, err
	}
	list, err := s.shelf().List(c)
	if err != nil {
		return nil, err
	}
	state := object{"personas": list, "selected": nil, "quickReplies": []persona.QuickReply{}}
	p, err := s.chosen(c, q.Session, q.Cwd)
	if p != nil {
		state["selected"], state["quickReplies"] = p.ID, append([]persona.QuickReply{}, p.Card.QuickReplies...)
	}
	return state, err
}
