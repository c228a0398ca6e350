//go:build unix

package app_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/memory"
)

// fill stores messages as an import does, in sessions of 50, and a memory for every 20th. It returns one from the middle.
func fill(b *testing.B, a *app.App, count int) (middle memory.Memory) {
	is, random := is.New(b), rand.New(rand.NewPCG(8, 8))
	for first := 0; first < count; first += 200 {
		var messages []memory.Message
		var plan memory.Plan
		for i := first; i < first+200; i++ {
			friend, place := fmt.Sprint("朋友", random.IntN(300)), fmt.Sprint("place", random.IntN(500))
			m := memory.Message{ID: fmt.Sprint(i), Session: fmt.Sprint("s", i/50), Role: []memory.Role{memory.User, memory.Assistant}[i%2],
				Time: time.Unix(1_700_000_000+600*int64(i), 0), Text: fmt.Sprintf("今天和%s去了 %s，天气很好，我们聊了很久 and stayed for dinner %d", friend, place, i)}
			if messages = append(messages, m); i%20 == 0 {
				plan.Ops = append(plan.Ops, memory.Op{Op: memory.OpAdd, Pending: i%400 == 0, Content: memory.Content{Kind: memory.Episode, Summary: m.Text,
					Entities: []memory.Entity{{Name: friend}, {Name: place}}, Evidence: []memory.Evidence{{Message: m.ID, Quote: m.Text}}}})
			}
		}
		_, err := a.Store.Append(b.Context(), a.View(), messages...)
		is.NoErr(err)
		entry, err := a.Store.Apply(b.Context(), a.View(), plan)
		is.NoErr(err)
		if first <= count/2 {
			middle = *entry.Changes[1].After
		}
	}
	return middle
}

// cpuTime is the processor time of the server and the client together. Other programs barely change it.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	is.New(b).NoErr(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkPanelPages times what the panel asks for, on a small store and on one a hundred times as large.
func BenchmarkPanelPages(b *testing.B) {
	for _, count := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			is := is.New(b)
			config, err := app.Load(app.Env{Data: b.TempDir(), Flags: map[string]string{"listen": "127.0.0.1:0"}})
			is.NoErr(err)
			a, err := app.Open(b.Context(), config, nil)
			is.NoErr(err)
			middle, address, done := fill(b, a, count), make(chan net.Addr, 1), make(chan error, 1)
			is.NoErr(a.Ranker().Sync(b.Context(), config.Owner))
			go func() { done <- a.Serve(b.Context(), func(at net.Addr) { address <- at }); close(address) }()
			b.Cleanup(func() { is.NoErr(<-done); is.NoErr(a.Close()) })
			origin, deep := fmt.Sprint("http://", <-address, "/api/"), fmt.Sprint("after=", middle.Num)
			token, _ := config.Token()
			for _, page := range [][2]string{{"messages", "messages"}, {"messages-deep", "messages?" + deep}, {"one-session", "messages?session=s7"},
				{"messages-by-date", "messages?until=2023-11-17"}, {"sessions", "sessions"}, {"sessions-deep", "sessions?" + deep},
				{"memories", "memories"}, {"memories-deep", "memories?" + deep}, {"memories-by-date", "memories?until=2023-11-17"},
				{"search", "memories?q=place7+dinner"}, {"one-memory", "memories/" + middle.ID}, {"inbox", "inbox"}, {"history", "history"},
				{"timeline", "timeline"}, {"graph", "graph"}, {"state", "state"}, {"review", "review"}} {
				b.Run(page[0], func(b *testing.B) {
					before := cpuTime(b)
					for b.Loop() {
						req, _ := http.NewRequest(http.MethodGet, origin+page[1], nil)
						req.Header.Set("Authorization", "Bearer "+token)
						res, err := http.DefaultClient.Do(req)
						is.NoErr(err)
						_, err = io.Copy(io.Discard, res.Body)
						is.NoErr(err)
						is.NoErr(res.Body.Close())
						is.Equal(res.StatusCode, http.StatusOK)
					}
					b.ReportMetric((cpuTime(b)-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
				})
			}
		})
	}
}
