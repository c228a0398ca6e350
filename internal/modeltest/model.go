package modeltest

import (
	"context"
	"hash/fnv"
	"math"
	"slices"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
)

// A Model is a scripted [model.Model]. It uses no network, so it works under testing/synctest.
type Model struct{ Script }

// NewModel returns a model that gives the replies in order.
func NewModel(replies ...Reply) *Model {
	m := &Model{}
	m.Push(replies...)
	return m
}

// Generate plays the next reply.
func (m *Model) Generate(ctx context.Context, req *model.Request, emit func(model.Delta) error) (*model.Response, error) {
	kept := *req
	kept.Messages, kept.Tools = slices.Clone(req.Messages), slices.Clone(req.Tools)
	reply := m.next(&kept)
	if err := m.pause(ctx, reply.Wait); err != nil {
		return nil, err
	}
	if reply.Status != 0 {
		return nil, &model.StatusError{Status: reply.Status, Message: reply.Error, RetryAfter: time.Duration(reply.RetryAfter) * time.Second}
	}
	if err := m.play(ctx, reply, emit); err != nil {
		return nil, err
	}
	return reply.response(), nil
}

// An Embedder returns the [Vector] of each text.
type Embedder struct{}

// Embed returns one vector per text.
func (Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return lists.Map(texts, Vector), ctx.Err()
}

// Vector hashes a text's words and Chinese characters into a unit vector, so texts that share them lie close.
func Vector(text string) []float32 {
	vector := make([]float32, 64)
	vector[0] = 0.01 // an empty text has a direction too
	for _, word := range plain.Words(text) {
		hash := fnv.New32a()
		hash.Write([]byte(word))
		vector[int(hash.Sum32()>>8)%len(vector)]++
	}
	var sum float64
	for _, x := range vector {
		sum += float64(x * x)
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(sum))
	}
	return vector
}
