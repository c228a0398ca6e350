package server

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/internal/httpx"
)

// defaultModel is the name under which a client gets whichever persona is the default.
const defaultModel = "companion"

var errNoPersona = httpx.Refuse(http.StatusNotFound, "model_not_found",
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
	personas := cmp.Or(backend.Personas, catalog.New(backend.Store, nil))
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

type modelList struct {
	Data   []modelEntry `json:"data"`
	Object string       `json:"object"`
}

func (s *Server) models(c *httpx.Call, _ httpx.None) (modelList, error) {
	return modelList{s.modelEntries(c), "list"}, nil
}

func (s *Server) model(c *httpx.Call, _ httpx.None) (modelEntry, error) {
	for _, entry := range s.modelEntries(c) {
		if strings.EqualFold(entry.ID, c.Path("name")) {
			return entry, nil
		}
	}
	return modelEntry{}, errNoPersona
}
