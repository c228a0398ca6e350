package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"time"

	chromem "github.com/philippgille/chromem-go"

	"github.com/companion-go/companion/recall"
)

const width = 384

// noise stands in for an embedder. A vector's size does not depend on what it means.
type noise struct{}

func (noise) Embed(_ context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i := range vectors {
		vectors[i] = make([]float32, width)
		for j := range width {
			vectors[i][j] = rand.Float32() - 0.5
		}
	}
	return vectors, nil
}

// growth returns the megabytes of live heap that what load returns takes, and how long it took.
func growth(load func() (any, error)) (float64, time.Duration, error) {
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	before, began := live(), time.Now()
	kept, err := load()
	took, grown := time.Since(began), live()-before
	runtime.KeepAlive(kept)
	return grown, took, err
}

// heap measures the size of the indexes, and the time to load them, beside plain chromem-go with the vectors alone.
func (b *bench) heap(ctx context.Context) error {
	store, err := b.fill(ctx, "heap", slices.Collect(b.messages(b.size)))
	if err != nil {
		return err
	}
	defer store.Close()
	load := func(opts *recall.Options) func() (any, error) {
		return func() (any, error) { return index(ctx, store, opts) }
	}
	withVectors := load(&recall.Options{Embedder: noise{}, EmbedModel: "noise"})
	if _, err := withVectors(); err != nil { // stores the vectors
		return err
	}
	plain := func() (any, error) {
		c, err := chromem.NewDB().CreateCollection("plain", nil, nil)
		for i := 0; i < b.size && err == nil; i++ {
			vectors, _ := noise{}.Embed(ctx, []string{""})
			err = c.AddDocument(ctx, chromem.Document{ID: strconv.Itoa(i), Embedding: vectors[0], Metadata: map[string]string{"owner": "owner"}})
		}
		return c, err
	}
	for _, row := range []struct {
		name string
		load func() (any, error)
	}{{"ranker, words", load(nil)}, {"ranker, words and vectors", withVectors}, {"chromem-go, vectors alone", plain}} {
		size, took, err := growth(row.load)
		if err != nil {
			return err
		}
		fmt.Printf("%-28s %6.1f MB, loaded in %.2f s\n", row.name, size, took.Seconds())
	}
	return nil
}
