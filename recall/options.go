package recall

import (
	"context"
	"log/slog"
	"time"

	"github.com/companion-go/companion/memory"
)

// Options configures a [Ranker]. A nil *Options means all defaults.
type Options struct {
	Embedder      Embedder      // if nil, there is no vector search
	EmbedModel    string        // names the embedder's model; required with one, so that two models' vectors never mix
	MinSimilarity float64       // the least cosine at which [Ranker.Recall] takes a hit on its vector alone; if 0, 0.55
	VectorIndex   VectorIndex   // if nil, one in memory
	Reranker      Reranker      // if nil, the fused order stands
	Deadline      time.Duration // the wait for a query's vector, the reranker or an added signal; if 0, 1.5 s

	// QueryPrefix and PassagePrefix go before a query and before a stored text, for embedders that were trained so.
	// Another PassagePrefix gives other vectors, so it needs another EmbedModel.
	QueryPrefix, PassagePrefix string

	// Weights scales signals by name. A missing name means 1, and 0 turns the signal off.
	Weights map[string]float64
	// Signals adds signals. One with the name of a built-in signal replaces it.
	Signals map[string]Signal

	// SaveAfter is how many changes an index takes in before it is saved again; see [Ranker.Save]. An owner with fewer
	// items has no saved index. If 0, 1,000; if negative, indexes are neither saved nor loaded.
	SaveAfter int

	Logger *slog.Logger     // if nil, nothing is logged
	Now    func() time.Time // if nil, time.Now
}

// The names of the built-in signals.
const (
	Words      = "words"      // the query's words in the text
	Neighbours = "neighbours" // its words in the turns around, and in the session
	Speaker    = "speaker"    // said by the person whom the query names
	Time       = "time"       // of the time that the query names; a mild preference for the recent
	Graph      = "graph"      // one or two hops from an entity that the query names
	Vectors    = "vectors"    // near in meaning
	Rerank     = "rerank"     // the [Reranker]'s verdict
)

// A Signal scores an owner's messages and memories, by their Num, from 0 to 1.
// The ranker drops what the view may not see, and takes 0.5 or more as relevant.
type Signal interface {
	Score(ctx context.Context, v memory.View, q Query) (map[int64]float64, error)
}

// An Embedder turns texts into vectors, one per text, in the same order.
type Embedder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// A Reranker scores how well each text answers a query, in the same order. Higher is better.
type Reranker interface {
	Rerank(ctx context.Context, query string, texts []string) ([]float64, error)
}

// Health is the state of a [Ranker]'s optional parts.
type Health struct {
	Embedder string `json:"embedder,omitempty"` // why its last call failed; empty if it worked or there is none
	Reranker string `json:"reranker,omitempty"` // likewise
	Waiting  int    `json:"waiting"`            // items of the loaded indexes that have no vector yet
	Items    int    `json:"items"`              // messages and memories in the loaded indexes
}
