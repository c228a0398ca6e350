package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"time"

	"github.com/companion-go/companion/recall"
)

// instantModel streams its answer at once.
func instantModel() *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"choices":[{"index":0,"delta":{"role":"assistant","content":"Certainly."}}]}`+"\n\n")
		_ = http.NewResponseController(w).Flush()
		fmt.Fprint(w, `data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
}

// serve times the first token through the program and through a bare reverse proxy, and the same recall by itself.
func (b *bench) serve(ctx context.Context) error {
	upstream := instantModel()
	defer upstream.Close()
	target, err := url.Parse(upstream.URL)
	if err != nil {
		return err
	}
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	defer proxy.Close()
	if err := b.build(ctx); err != nil {
		return err
	}
	// A store in use has no backlog of this size, which review would work through beside the turns.
	s, err := b.start(ctx, b.size, upstream.URL, `{"review": {"batch": 0}}`)
	if err != nil {
		return err
	}
	defer s.stop()
	// A store of its own, where the questions are not saved as they are asked.
	store, err := b.fill(ctx, "alone", slices.Collect(b.messages(b.size)))
	if err != nil {
		return err
	}
	defer store.Close()
	ranker, err := index(ctx, store, nil)
	if err != nil {
		return err
	}
	// Nobody types a message in no time: the pause lets the last turn's writes end. All rivals get it.
	paced := func(ask func(string) (time.Duration, error)) func(string) (time.Duration, error) {
		return func(query string) (time.Duration, error) { time.Sleep(20 * time.Millisecond); return ask(query) }
	}
	chat := func(base string) func(string) (time.Duration, error) {
		return paced(func(query string) (time.Duration, error) {
			return post(ctx, base+"/v1/chat/completions", s.token, map[string]any{"model": "companion", "stream": true,
				"messages": []map[string]string{{"role": "user", "content": query}}}, "Certainly")
		})
	}
	through, bare := &rival{name: "first token through serve", ask: chat(s.url)}, &rival{name: "first token through a bare proxy", ask: chat(proxy.URL)}
	alone := &rival{name: "Ranker.Recall alone", ask: paced(timed(func(query string) error {
		_, err := ranker.Recall(ctx, view, recall.Query{Text: query, Now: time.Now()})
		return err
	}))}
	if err := b.race(through, bare, alone); err != nil {
		return err
	}
	added := through.ms(50) - bare.ms(50)
	fmt.Printf("%d messages: serve adds %.2f ms, %.2f times the recall's own time\n", b.size, added, added/alone.ms(50))
	return nil
}

// scale compares a store with one of a tenth of its size.
func (b *bench) scale(ctx context.Context) error {
	upstream := instantModel()
	defer upstream.Close()
	if err := b.build(ctx); err != nil {
		return err
	}
	var rivals []*rival
	var imports []float64
	for _, n := range []int{b.size / 10, b.size} {
		s, err := b.start(ctx, n, upstream.URL, "{}")
		if err != nil {
			return err
		}
		defer s.stop()
		fmt.Printf("%d messages: import %.2f s (%.2f s of CPU), cold start %.2f s\n", n, s.imported.Seconds(), s.importCPU.Seconds(), s.cold.Seconds())
		rivals = append(rivals, &rival{name: fmt.Sprintf("POST /v1/recall, %d messages", n), ask: s.recall(ctx)})
		imports = append(imports, s.importCPU.Seconds())
	}
	if err := b.race(rivals...); err != nil {
		return err
	}
	fmt.Printf("ten times the messages: import %.1f times slower in CPU time, recall %.1f times\n", imports[1]/imports[0], rivals[1].ms(50)/rivals[0].ms(50))
	return nil
}
