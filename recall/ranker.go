package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/memory"
)

// A Ranker searches a store. It keeps an index in memory for each owner in use, and brings it up
// to date before every search, so it sees at once what any process has written. It is safe for concurrent use.
type Ranker struct {
	store   *memory.Store
	opts    Options
	weights weights

	embedder, reranker breaker

	mu      sync.Mutex
	indexes map[string]*index // by owner
	swept   time.Time
	zones   sync.Map // *time.Location by name
}

// New returns a ranker over store. With an [Embedder], have [Ranker.Run] or [Ranker.Sync] make the vectors.
func New(store *memory.Store, opts *Options) (*Ranker, error) {
	r := &Ranker{store: store, indexes: map[string]*index{}}
	if opts != nil {
		r.opts = *opts
	}
	o := &r.opts
	o.Weights, o.Signals = maps.Clone(o.Weights), maps.Clone(o.Signals)
	o.MinSimilarity, o.Deadline = cmp.Or(o.MinSimilarity, 0.55), cmp.Or(o.Deadline, 1500*time.Millisecond)
	o.SaveAfter = cmp.Or(o.SaveAfter, defaultSaveAfter)
	o.Logger = redact.Logger(o.Logger)
	if o.Now == nil {
		o.Now = time.Now
	}
	if err := r.check(); err != nil {
		return nil, fmt.Errorf("new ranker: %w", err)
	}
	own := func(name string) float32 {
		if o.Signals[name] != nil {
			return 0
		}
		return r.weight(name)
	}
	r.weights = weights{own(Words), own(Neighbours), own(Speaker), own(Time), own(Graph), own(Vectors)}
	if r.weights.vectors == 0 {
		o.Embedder = nil
	}
	if own(Rerank) == 0 {
		o.Reranker = nil
	}
	return r, nil
}

func (r *Ranker) check() error {
	o := r.opts
	switch {
	case r.store == nil:
		return errors.New("the store is nil")
	case o.Embedder != nil && o.EmbedModel == "":
		return errors.New("an embedder needs the name of its model, in EmbedModel")
	case !(o.MinSimilarity >= -1 && o.MinSimilarity <= 1):
		return errors.New("MinSimilarity must lie between -1 and 1")
	case o.Deadline < 0:
		return errors.New("the deadline is negative")
	}
	builtIn := []string{Words, Neighbours, Speaker, Time, Graph, Vectors, Rerank}
	for name, weight := range o.Weights {
		if !slices.Contains(builtIn, name) && o.Signals[name] == nil {
			return fmt.Errorf("unknown signal %q: use one of %s", name, strings.Join(builtIn, ", "))
		}
		if !(weight >= 0 && weight <= 100) {
			return fmt.Errorf("the weight of %s must lie between 0 and 100", name)
		}
	}
	for name, signal := range o.Signals {
		if signal == nil {
			return fmt.Errorf("signal %q is nil", name)
		}
	}
	return nil
}

func (r *Ranker) weight(name string) float32 {
	if weight, ok := r.opts.Weights[name]; ok {
		return float32(weight)
	}
	return 1
}

// Search is the owner's own search. It returns the best matches that v may see, however weak,
// with what is pending, rejected or about to be erased among them, marked. Do not give its hits to a model.
func (r *Ranker) Search(ctx context.Context, v memory.View, q Query) (Result, error) {
	q.Limit = cmp.Or(q.Limit, DefaultLimit)
	result, err := r.find(ctx, v, q, false)
	if err != nil {
		return Result{}, fmt.Errorf("search: %w", err)
	}
	return result, nil
}

// Recall finds what a model may be shown, in a prompt or by a tool: only what is relevant and new to it,
// within a budget, and nothing that is pending, rejected or about to be erased. Small talk recalls nothing.
func (r *Ranker) Recall(ctx context.Context, v memory.View, q Query) (Result, error) {
	q.Limit = cmp.Or(q.Limit, defaultRecall)
	result, err := r.find(ctx, v, q, true)
	if err != nil {
		return Result{}, fmt.Errorf("recall: %w", err)
	}
	return result, nil
}

func (r *Ranker) find(ctx context.Context, v memory.View, q Query, forModel bool) (result Result, err error) {
	if q.Limit < 0 || q.Limit > MaxLimit || q.Tokens < 0 {
		return result, fmt.Errorf("%w: the limit must lie between 1 and %d, and the budget cannot be negative", memory.ErrInvalid, MaxLimit)
	}
	ix, err := r.index(ctx, v.Scope.Owner)
	if err != nil {
		return result, err
	}
	ix.used.Store(r.opts.Now().Unix())
	if q.Now.IsZero() {
		if q.Now, err = r.now(ctx, v); err != nil {
			return result, err
		}
	}
	s := newSearch(ix, newPlan(v, q, forModel), r.weights)
	degrade := func(signal string, err error) {
		if err != nil {
			result.Degraded = append(result.Degraded, signal+": "+redact.Reason(err))
		}
	}

	var out outside
	var found []candidate
	if !s.idle && strings.TrimSpace(s.meaning()) != "" {
		out.least = float32(r.opts.MinSimilarity)
		degrade(Vectors, r.nearest(ctx, s, &out))
		for _, name := range slices.Sorted(maps.Keys(r.opts.Signals)) {
			degrade(name, r.addSignal(ctx, s, name, &out))
		}
		limit := q.Limit
		if r.opts.Reranker != nil {
			limit = max(limit, defaultRecall)
		}
		ix.mu.RLock()
		found = s.rank(out, limit)
		ix.mu.RUnlock()
	}
	if result.Hits, err = s.fetch(ctx, r.store, found, out.added); err != nil {
		return result, err
	}
	degrade(Rerank, r.rerank(ctx, s, result.Hits))
	result.Hits = result.Hits[:min(len(result.Hits), q.Limit)]
	if forModel {
		ix.mu.RLock()
		found = s.background()
		ix.mu.RUnlock()
		if result.Background, err = s.fetch(ctx, r.store, found, nil); err != nil {
			return result, err
		}
		s.compose(&result)
	}
	return result, ctx.Err()
}

// now returns the clock's time in the owner's zone.
func (r *Ranker) now(ctx context.Context, v memory.View) (time.Time, error) {
	now := r.opts.Now()
	owner, err := r.store.Owner(ctx, v)
	if err != nil || owner.Zone == "" {
		return now, err
	}
	zone, ok := r.zones.Load(owner.Zone)
	if !ok {
		zone, _ = r.zones.LoadOrStore(owner.Zone, owner.Location(now.Location()))
	}
	return now.In(zone.(*time.Location)), nil
}

func (r *Ranker) addSignal(ctx context.Context, s *search, name string, out *outside) error {
	weight := r.weight(name)
	if weight == 0 {
		return nil
	}
	scores, err := within(ctx, r.deadline(s), func(ctx context.Context) (map[int64]float64, error) {
		return r.opts.Signals[name].Score(ctx, s.view, s.Query)
	})
	if err == nil {
		out.added = append(out.added, addedScores{name, weight, scores})
	}
	return err
}

// rerank reorders hits. The reranker's scores can be on any scale, so they are stretched to that of the fused ones.
func (r *Ranker) rerank(ctx context.Context, s *search, hits []Hit) error {
	if r.opts.Reranker == nil || len(hits) < 2 {
		return nil
	}
	texts := make([]string, len(hits))
	for i, hit := range hits {
		texts[i] = hit.Text
	}
	scores, err := guarded(ctx, r, &r.reranker, r.deadline(s), func(ctx context.Context) ([]float64, error) {
		scores, err := r.opts.Reranker.Rerank(ctx, forEmbedding(s.meaning()), texts)
		if err = redact.Mark(err); err == nil && (len(scores) != len(texts) || slices.ContainsFunc(scores, func(x float64) bool { return math.IsNaN(x - x) })) {
			err = fmt.Errorf("got %d scores for %d texts, or one that is not a number", len(scores), len(texts))
		}
		return scores, err
	})
	if err != nil || slices.Min(scores) == slices.Max(scores) {
		return err
	}
	least := slices.Min(scores)
	scale := 2 * float64(r.weight(Rerank)) * hits[0].Score / (slices.Max(scores) - least)
	for i := range hits {
		hit, gain := &hits[i], (scores[i]-least)*scale
		hit.Score += gain
		for j := range hit.Why {
			hit.Why[j].Share *= 1 - gain/hit.Score
		}
		hit.Why = tidy(append(hit.Why, Share{Rerank, gain / hit.Score}))
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return nil
}
