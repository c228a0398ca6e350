package dsh

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/persona"
)

// An assistant is a persona as the API shows it: the card's fields, and two of the catalog's.
type assistant struct {
	*persona.Card
	Version int64 `json:"version"`
	Builtin bool  `json:"builtin"`
}

func newAssistant(p *catalog.Persona, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return assistant{p.Card, p.Version, p.Builtin}, nil
}

// patched returns base with patch merged in. A misspelled field is an error.
func patched(base assistant, patch object) (assistant, error) {
	var fields object
	data, err := json.Marshal(base)
	if err == nil {
		err = json.Unmarshal(data, &fields)
	}
	if err == nil {
		data, err = json.Marshal(merge(fields, patch))
	}
	if err != nil {
		return base, err
	}
	result := assistant{Card: new(persona.Card)}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&result); err != nil {
		return base, invalidf("%w", err)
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

func (s *Sidecar) listAssistants(r *http.Request) (any, error) {
	list, err := s.shelf().List(r.Context())
	return object{"assistants": list}, err
}

func (s *Sidecar) createAssistant(r *http.Request, fields object) (any, error) {
	a, err := patched(assistant{Card: new(persona.Card)}, fields)
	if err != nil {
		return nil, err
	}
	return newAssistant(s.shelf().Create(r.Context(), a.Card))
}

func (s *Sidecar) getAssistant(r *http.Request) (any, error) {
	return newAssistant(s.shelf().Get(r.Context(), r.PathValue("id")))
}

func (s *Sidecar) updateAssistant(r *http.Request, patch object) (any, error) {
	p, err := s.shelf().Get(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	a, err := patched(assistant{p.Card, p.Version, p.Builtin}, patch)
	if err != nil {
		return nil, err
	}
	return newAssistant(s.shelf().Update(r.Context(), p.ID, a.Version, a.Card))
}

func (s *Sidecar) deleteAssistant(r *http.Request) (any, error) {
	return object{"id": r.PathValue("id")}, s.shelf().Delete(r.Context(), r.PathValue("id"))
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

func (s *Sidecar) selection(ctx context.Context, session, cwd string) (any, error) {
	if session == "" {
		return nil, invalidf("sessionId is missing")
	}
	p, err := s.chosen(ctx, session, cwd)
	if p == nil {
		return selection{SessionID: session}, err
	}
	return selection{session, &p.ID}, nil
}

func (s *Sidecar) getSelection(r *http.Request) (any, error) {
	return s.selection(r.Context(), r.FormValue("sessionId"), r.FormValue("cwd"))
}

func (s *Sidecar) setSelection(r *http.Request, body selection) (any, error) {
	if err := s.choose(r.Context(), body.SessionID, cmp.Or(body.AssistantID, new(""))); err != nil {
		return nil, err
	}
	return s.selection(r.Context(), body.SessionID, "")
}

// choose sets a session's persona. An empty ref chooses none, also where the workspace has one.
func (s *Sidecar) choose(ctx context.Context, session string, ref *string) error {
	if ref == nil {
		return nil
	}
	return s.shelf().Select(ctx, session, cmp.Or(*ref, catalog.None))
}

// sidebar is all that the plugin's browser half can ask: it may choose, and gets names back.
func (s *Sidecar) sidebar(r *http.Request, q struct {
	Session, Cwd string
	Choose       *string
}) (any, error) {
	if err := s.choose(r.Context(), q.Session, q.Choose); err != nil {
		return nil, err
	}
	list, err := s.shelf().List(r.Context())
	if err != nil {
		return nil, err
	}
	state := object{"personas": list, "selected": nil, "quickReplies": []persona.QuickReply{}}
	p, err := s.chosen(r.Context(), q.Session, q.Cwd)
	if p != nil {
		state["selected"], state["quickReplies"] = p.ID, append([]persona.QuickReply{}, p.Card.QuickReplies...)
	}
	return state, err
}
