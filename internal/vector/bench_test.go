package vector_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/matryer/is"
	"github.com/philippgille/chromem-go"

	"github.com/companion-go/companion/internal/vector"
)

const benchQueries = 200

// BenchmarkSearch runs the index and plain chromem-go in turn on the same queries.
// Use -benchtime=200x to ask each query once.
func BenchmarkSearch(b *testing.B) {
	for _, width := range []int{384, 1024} {
		b.Run(fmt.Sprintf("100000x%d", width), func(b *testing.B) { compare(b, synthetic(100_000+benchQueries, width)) })
	}
}

// BenchmarkRealEmbeddings does the same on the file that the variable VECTORS names:
// a little-endian uint32 width, then float32 vectors, of which the last 200 are the queries.
func BenchmarkRealEmbeddings(b *testing.B) {
	if os.Getenv("VECTORS") == "" {
		b.Skip("set VECTORS to a file written by internal/peers/dump_vectors.py")
	}
	is := is.New(b)
	data, err := os.ReadFile(os.Getenv("VECTORS"))
	is.NoErr(err)
	values := make([]float32, len(data)/4-1)
	_, err = binary.Decode(data[4:], binary.LittleEndian, values)
	is.NoErr(err)
	compare(b, slices.Collect(slices.Chunk(values, int(binary.LittleEndian.Uint32(data)))))
}

func compare(b *testing.B, all [][]float32) {
	is := is.New(b)
	vectors, queries := all[:len(all)-benchQueries], all[len(all)-benchQueries:]
	var ix *vector.Index
	var peer *chromem.Collection
	heap := heapOf(func() { ix = indexOf(b, vectors) })
	peerHeap := heapOf(func() { peer = chromemOf(b, vectors) })

	var ours, theirs []time.Duration
	var found, foundRough int
	for b.Loop() {
		query := queries[len(ours)%len(queries)]
		start := time.Now()
		want, err := peer.QueryEmbedding(b.Context(), query, 10, nil, nil)
		theirs = append(theirs, time.Since(start))
		is.NoErr(err)
		start = time.Now()
		got, err := ix.Search(b.Context(), query, vector.Query{K: 10, Min: -1, Fetch: fetchFrom(vectors)})
		ours = append(ours, time.Since(start))
		is.NoErr(err)
		rough, err := ix.Search(b.Context(), query, vector.Query{K: 10, Min: -1})
		is.NoErr(err)
		found, foundRough = found+shared(got, want), foundRough+shared(rough, want)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours), "ms")
	b.ReportMetric(median(theirs), "chromem-ms")
	b.ReportMetric(median(theirs)/median(ours), "times-faster")
	b.ReportMetric(float64(found)/float64(10*len(ours)), "recall@10")
	b.ReportMetric(float64(foundRough)/float64(10*len(ours)), "unrescored-recall@10")
	b.ReportMetric(heap, "MB")
	b.ReportMetric(peerHeap, "chromem-MB")
}

func shared(hits []vector.Hit, want []chromem.Result) (n int) {
	for _, hit := range hits {
		if slices.ContainsFunc(want, func(r chromem.Result) bool { return r.ID == strconv.FormatInt(hit.Num, 10) }) {
			n++
		}
	}
	return n
}

// median is in milliseconds.
func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

// heapOf returns the megabytes that build leaves alive.
func heapOf(build func()) float64 {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	build()
	runtime.GC()
	runtime.ReadMemStats(&after)
	return (float64(after.HeapAlloc) - float64(before.HeapAlloc)) / 1e6
}
