//go:build integration && linux

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

// Every line that a user says has a mark of its own, such as "u7x42", and the reply has "u7r42".
// All users say the same words around it, so any mix-up of scopes would be recalled.
var (
	anyMark  = regexp.MustCompile(`u(\d+)[xr]\d+`)
	saidMark = regexp.MustCompile(`u\d+x\d+`)
	toReview = regexp.MustCompile(`(?m)^(m\d+) .*?(u\d+x\d+)`)
)

func replyTo(mark string) string { return "收到 " + strings.Replace(mark, "x", "r", 1) }

// A talk plays the users and the model, and keeps what the users were told.
type talk struct {
	t        *testing.T
	upstream *modeltest.Server

	lines, reviews, recalls atomic.Int64
	// meddle, if set, may change each of the model's answers.
	meddle atomic.Pointer[func(review bool, r *modeltest.Reply)]

	mu       sync.Mutex
	outcomes map[string]outcome // by mark
}

type outcome int

const (
	broken  outcome = iota // the client saw no end
	unsaved                // it saw the end, with the warning
	saved                  // it saw the end
)

func newTalk(t *testing.T) *talk {
	k := &talk{t: t, upstream: modeltest.NewServer(t), outcomes: map[string]outcome{}}
	k.upstream.Respond(k.answer)
	return k
}

func (k *talk) setMeddle(fn func(review bool, r *modeltest.Reply)) { k.meddle.Store(&fn) }

func (k *talk) answer(req *model.Request) (reply modeltest.Reply) {
	marks := anyMark.FindAllStringSubmatch(modeltest.Prompt(req), -1)
	if slices.ContainsFunc(marks, func(m []string) bool { return m[1] != marks[0][1] }) {
		k.t.Errorf("one prompt holds the words of several users: %q", marks)
	}
	last, review := req.Messages[len(req.Messages)-1].Content(), req.JSON != nil
	if said := saidMark.FindAllString(last, -1); review {
		reply.Text = k.review(last)
	} else if len(said) > 0 {
		reply.Chunks = strings.SplitAfter(replyTo(said[len(said)-1]), " ")
		if len(said) > 1 {
			k.recalls.Add(1)
		}
	}
	if meddle := k.meddle.Load(); meddle != nil && *meddle != nil {
		(*meddle)(review, &reply)
	}
	return reply
}

// review makes one memory of each new line. Its words differ with each
// call, so that the store cannot take a second review for a mere repeat.
func (k *talk) review(prompt string) string {
	ops := []object{}
	call := strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprint(k.reviews.Add(1))) // review refuses a number that nobody said
	for _, m := range toReview.FindAllStringSubmatch(prompt, -1) {
		ops = append(ops, object{"op": "add", "kind": "episode", "summary": fmt.Sprintf("暗号是 %s（%s）", m[2], call),
			"evidence": []object{{"message": m[1], "quote": "我的暗号是 " + m[2]}}})
	}
	data, _ := json.Marshal(object{"ops": ops}) // only texts
	return string(data)
}

// Servers here come and go on the same port, so no connection is kept.
var oneShot = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// say has a user say a new line to c in a new conversation. It calls began, if not nil, at the reply's first words.
func (s *site) say(ctx context.Context, c *companion, user int, began func()) outcome {
	k := s.talk
	mark := fmt.Sprintf("u%dx%d", user, k.lines.Add(1))
	text, result := s.stream(ctx, c, user, "我的暗号是 "+mark, began)
	if result != broken && text != replyTo(mark) {
		k.t.Errorf("%s got the reply %q", mark, text)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.outcomes[mark] = result
	return result
}

func (s *site) stream(ctx context.Context, c *companion, user int, text string, began func()) (reply string, _ outcome) {
	body, _ := json.Marshal(object{"model": "companion", "stream": true, "user": fmt.Sprint(user), // only texts
		"messages": []object{{"role": "user", "content": text}}})
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"/v1/chat/completions", bytes.NewReader(body)) // the URL is ours
	req.Header = http.Header{"Authorization": {"Bearer " + s.key}, "Content-Type": {"application/json"}}
	resp, err := oneShot.Do(req)
	if err != nil {
		return "", broken
	}
	defer resp.Body.Close()
	for lines := bufio.NewScanner(resp.Body); lines.Scan(); {
		event := gjson.Parse(strings.TrimPrefix(lines.Text(), "data: "))
		if reply += event.Get("choices.0.delta.content").String(); reply != "" && began != nil {
			began()
			began = nil
		}
		switch {
		case event.Get("error").Exists():
			return reply, broken
		case event.Get("choices.0.finish_reason").String() == "":
		case event.Get("companion.unsaved").Bool():
			return reply, unsaved
		default:
			return reply, saved
		}
	}
	return reply, broken
}

// crowd keeps eight chats with c going, of users in turn, until stop is called.
func (s *site) crowd(c *companion, users int) (stop func()) {
	var talkers sync.WaitGroup
	var stopped atomic.Bool
	for range 8 {
		talkers.Go(func() {
			for !stopped.Load() {
				if s.say(s.t.Context(), c, int(s.talk.lines.Load())%users, nil) == broken {
					pause(50) // as a client would before it tries again
				}
			}
		})
	}
	stop = func() { stopped.Store(true); talkers.Wait() }
	s.t.Cleanup(stop)
	return stop
}

func (k *talk) count(o outcome) (n int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, result := range k.outcomes {
		if result == o {
			n++
		}
	}
	return n
}

// await waits for n more exchanges that end in o.
func (k *talk) await(n int, o outcome) {
	k.t.Helper()
	want := k.count(o) + n
	eventually(k.t, fmt.Sprint(n, " exchanges with outcome ", o), func() bool { return k.count(o) >= want })
}

// audit holds a settled store against what the users were told. Every exchange that ended as well as least must be
// there, whole. Nothing is there twice or under another user, and each stored line has become exactly one memory.
func (s *site) audit(least outcome) {
	s.t.Helper()
	k, is := s.talk, is.New(s.t)
	stored, remembered := map[string]int{}, map[string]int{}
	s.inStore(func(ctx context.Context, store *memory.Store) {
		is.NoErr(store.Admin().Check(ctx))
		scopes, err := store.Admin().Scopes(ctx)
		is.NoErr(err)
		for _, scope := range scopes {
			note := func(counts map[string]int, text string) {
				for _, m := range anyMark.FindAllStringSubmatch(text, -1) {
					if counts[m[0]]++; scope.Owner != "user:"+m[1] {
						s.t.Errorf("%s is stored under %s", m[0], scope.Owner)
					}
				}
			}
			for m, err := range store.Messages(ctx, scope.View(), memory.MessageQuery{AllStates: true}) {
				is.NoErr(err)
				is.Equal(m.State, memory.Live)
				note(stored, m.Text)
			}
			for m, err := range store.Memories(ctx, scope.View(), memory.MemoryQuery{}) {
				is.NoErr(err)
				note(remembered, m.Summary)
			}
		}
	})
	kept, late := 0, 0
	for mark, result := range k.outcomes {
		n, replies := stored[mark], stored[strings.Replace(mark, "x", "r", 1)]
		if n > 1 || n == 0 && result >= least || replies != n || remembered[mark] != n {
			s.t.Errorf("%s (outcome %d) is stored %d times, with %d replies and %d memories", mark, result, n, replies, remembered[mark])
		}
		if kept += n; result == unsaved {
			late += n
		}
	}
	is.True(kept > 0)
	s.t.Logf("%d exchanges acknowledged, %d marked unsaved (%d of them saved later), %d broken; %d stored and reviewed once, in %d review calls",
		k.count(saved), k.count(unsaved), late, k.count(broken), kept, k.reviews.Load())
}
