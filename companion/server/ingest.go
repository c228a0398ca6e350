package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

const (
	maxIngest = 10_000
	bulk      = 100 // so many messages are indexed before the answer, so that no turn has to wait for it
)

type ingestRequest struct {
	Messages []json.RawMessage `json:"messages" jsonschema:"Lines as for companion import, of which only text is required."`
	forUser
}

func (s *Server) ingest(c *httpx.Call, body ingestRequest) (counts memory.Appended, err error) {
	store := s.backend().Store
	switch {
	case body.Messages == nil:
		return counts, httpx.Invalid("messages is required")
	case len(body.Messages) > maxIngest:
		return counts, httpx.Invalid("messages has %d items; the limit is %d", len(body.Messages), maxIngest)
	case store == nil:
		return counts, httpx.ErrNoMemory
	}
	zone := s.now(c, c.View).Location()
	messages := make([]memory.Message, len(body.Messages))
	for i, raw := range body.Messages {
		m, err := importer.ParseMessage(raw, zone)
		if err != nil {
			return counts, httpx.Invalid("messages[%d]: %v", i, err)
		}
		// Stored in another pool than it names, a message would be seen by more readers than was meant.
		var named struct{ Pool string }
		if json.Unmarshal(raw, &named) != nil || named.Pool != "" && named.Pool != c.View.Scope.Pool {
			return counts, httpx.Invalid("messages[%d]: pool is not the one that this token writes to; leave it out, or use a token for that pool", i)
		}
		m.Review = memory.Waiting // unlike an import, this is current talk, so it is learned from
		messages[i] = m
	}
	counts, err = store.Append(c, c.View, messages...)
	if item, ok := errors.AsType[*memory.ItemError](err); ok {
		return counts, fmt.Errorf("messages[%d]: %w", item.Index, item.Err)
	}
	if ranker := s.backend().Ranker; ranker != nil && counts.Added >= bulk {
		_, _ = ranker.Search(c, c.View, recall.Query{}) // the messages are stored, and the next search reports a failure
	}
	return counts, err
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

// now returns the time in the zone of the view's owner.
func (s *Server) now(ctx context.Context, view memory.View) time.Time {
	return s.options.Now().In(s.owner(ctx, view).Location(s.options.Zone))
}
