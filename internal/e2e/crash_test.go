//go:build integration

package e2e

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/openai/openai-go/v3"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

// Several clients talk at once, and the server is killed at a random moment: during its start,
// or some way into the talk. Every exchange whose end a client saw must be there afterwards, once.
func TestKillLosesNoCompletedExchange(t *testing.T) {
	const rounds, clients = 30, 4
	number := regexp.MustCompile(`第\d+-\d+-\d+句`)
	upstream := modeltest.NewServer(t)
	upstream.Respond(func(req *model.Request) modeltest.Reply {
		found := append([]string{""}, number.FindAllString(req.Messages[len(req.Messages)-1].Content(), -1)...)
		return modeltest.Reply{Chunks: []string{"收到", found[len(found)-1]}}
	})
	c, random := newCompanion(t, upstream.URL), rand.New(rand.NewPCG(1, 2))
	var mu sync.Mutex
	completed := map[string]string{} // what was said, and its reply
	count := func() int {
		mu.Lock()
		defer mu.Unlock()
		return len(completed)
	}

	for round := range rounds {
		early := start(t, "", c.env, need(t, "COMPANION_BIN"), "serve")
		time.Sleep(time.Duration(random.Int64N(int64(60 * time.Millisecond))))
		early.stop(syscall.SIGKILL)

		server, before := c.serve(), count()
		client := c.client(c.token())
		var talkers sync.WaitGroup
		for who := range clients {
			talkers.Go(func() {
				for i := 0; ; i++ {
					text := fmt.Sprintf("第%d-%d-%d句", round, who, i)
					reply, ok := exchange(t, client, text, who%2 == 0)
					if !ok {
						return
					}
					mu.Lock()
					completed[text] = reply
					mu.Unlock()
				}
			})
		}
		server.await(t, func() bool { return count() > before })
		time.Sleep(time.Duration(random.Int64N(int64(100 * time.Millisecond))))
		server.stop(syscall.SIGKILL)
		talkers.Wait()
	}

	stored := map[string]int{}
	for _, text := range append(c.said("user"), c.said("assistant")...) {
		stored[text]++
	}
	for text, reply := range completed {
		if stored[text] != 1 || stored[reply] != 1 {
			t.Errorf("%s is stored %d times, and its reply %s %d times", text, stored[text], reply, stored[reply])
		}
	}
	t.Logf("%d completed exchanges, %d kills", len(completed), 2*rounds)
}

// exchange says one thing, and reports whether the reply came to its end.
func exchange(t *testing.T, client *openai.Client, text string, streamed bool) (reply string, ok bool) {
	if !streamed {
		whole, err := client.Chat.Completions.New(t.Context(), ask(openai.UserMessage(text)))
		if err != nil {
			return "", false
		}
		return whole.Choices[0].Message.Content, true
	}
	stream := client.Chat.Completions.NewStreaming(t.Context(), ask(openai.UserMessage(text)))
	defer stream.Close()
	for stream.Next() {
		for _, choice := range stream.Current().Choices {
			if reply += choice.Delta.Content; choice.FinishReason != "" {
				return reply, true
			}
		}
	}
	return "", false
}
