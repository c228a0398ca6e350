package server

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/catalog"
)

// defaultModel is the name under which a client gets whichever persona is the default.
const defaultModel = "companion"

var errNoPersona = refuse(http.StatusNotFound, "model_not_found",
	`here "model" names a persona, and none has that name; use %q for the default one, or see GET /v1/models`, defaultModel)

// A modelEntry is a persona in the shape of one of OpenAI's models.
type modelEntry struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
	Name    string `json:"name"`
	Context int    `json:"context_window,omitempty"`
}

func (s *Server) modelEntries(ctx context.Context) []modelEntry {
	backend, view := s.backend(), ViewOf(ctx)
	personas := backend.Personas
	if personas == nil {
		personas = catalog.New(backend.Store, nil)
	}
	infos, err := personas.For(view.Scope.Owner, s.owner(ctx, view).Language).List(ctx)
	if err != nil { // the built-in personas came all the same, and they still answer
		s.options.Logger.WarnContext(ctx, "cannot list the stored personas", "error", err)
	}
	entry := func(id, name string) modelEntry {
		return modelEntry{ID: id, Object: "model", OwnedBy: "companion", Name: name, Context: s.options.Context}
	}
	entries := []modelEntry{entry(defaultModel, defaultModel)}
	for _, info := range infos {
		id := info.Name // most clients show only the id
		if info.Builtin {
			id = info.ID
		}
		if id != defaultModel {
			entries = append(entries, entry(id, info.Name))
		}
	}
	return entries
}

func (s *Server) models(w http.ResponseWriter, r *http.Request) error {
	WriteJSON(w, http.StatusOK, map[string]any{"object": "list", "data": s.modelEntries(r.Context())})
	return nil
}

func (s *Server) model(w http.ResponseWriter, r *http.Request) error {
	entries := s.modelEntries(r.Context())
	i := slices.IndexFunc(entries, func(e modelEntry) bool { return strings.EqualFold(e.ID, r.PathValue("name")) })
	if i < 0 {
		return errNoPersona
	}
	WriteJSON(w, http.StatusOK, entries[i])
	return nil
}
