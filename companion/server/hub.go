package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/memory"
)

const maxIngest = 10_000

var errNoMemory = refuse(http.StatusServiceUnavailable, "no_memory", "the memory is not available; GET /health says why")

func (s *Server) ingest(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Messages []json.RawMessage `json:"messages"`
	}
	if err := ReadJSON(w, r, &body); err != nil {
		return err
	}
	store := s.backend().Store
	switch {
	case body.Messages == nil:
		return malformed("messages is required")
	case len(body.Messages) > maxIngest:
		return malformed("messages has %d items; the limit is %d", len(body.Messages), maxIngest)
	case store == nil:
		return errNoMemory
	}
	ctx, view := r.Context(), ViewOf(r.Context())
	zone := s.owner(ctx, view).Location(s.options.Zone)
	messages := make([]memory.Message, len(body.Messages))
	for i, raw := range body.Messages {
		m, err := importer.ParseMessage(raw, zone)
		if err != nil {
			return malformed("messages[%d]: %v", i, err)
		}
		// Stored in another pool than it names, a message would be seen by more readers than was meant.
		var named struct{ Pool string }
		if json.Unmarshal(raw, &named) != nil || named.Pool != "" && named.Pool != view.Scope.Pool {
			return malformed("messages[%d]: pool is not the one that this token writes to; leave it out, or use a token for that pool", i)
		}
		m.Review = memory.Waiting // unlike an import, this is current talk, so it is learned from
		messages[i] = m
	}
	counts, err := store.Append(ctx, view, messages...)
	if item, ok := errors.AsType[*memory.ItemError](err); ok {
		return fmt.Errorf("messages[%d]: %w", item.Index, item.Err)
	}
	if err != nil {
		return err
	}
	WriteJSON(w, http.StatusOK, counts)
	return nil
}

// owner returns what is known of the view's owner. A broken store knows nothing, and the next step reports it.
func (s *Server) owner(ctx context.Context, view memory.View) memory.Owner {
	if store := s.backend().Store; store != nil {
		if owner, err := store.Owner(ctx, view); err == nil {
			return owner
		}
	}
	return memory.Owner{}
}
