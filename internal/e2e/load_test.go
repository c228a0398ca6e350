//go:build integration && linux

package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/memory"
)

// A server's memory must follow the users who talk, not those who are stored. The
// same chats are run on a store with a hundredth of the users, and on the whole one.
func TestLoad(t *testing.T) {
	users, database := size(200, 10_000), startPostgreSQL(t)
	few := users / 100
	heap := map[string]float64{}
	for _, stored := range []int{few, users} {
		s := newSite(t, "")
		s.run("config", "set", "review.quiet", "15s") // the defaults
		s.run("config", "set", "review.batch", "12")
		began := time.Now()
		s.seed(stored)
		info, err := os.Stat(s.file())
		is.New(t).NoErr(err)
		t.Logf("%d users with 100 messages: written in %.0f s, %d MB", stored, time.Since(began).Seconds(), info.Size()/1e6)

		for _, backend := range []string{"SQLite", "PostgreSQL"} {
			if backend == "PostgreSQL" {
				s.database, began = database.URL(t), time.Now()
				s.env = append(s.env, "COMPANION_STORE="+s.database)
				s.runLong("move", "postgres")
				t.Logf("moved in %.0f s", time.Since(began).Seconds())
			}
			server := s.serve()
			live := s.measure(fmt.Sprintf("%s, %d stored", backend, stored), few)
			if stored == few {
				heap[backend] = live
			} else {
				is.New(t).True(live < 2*heap[backend]) // a hundred times the users cost no memory while they are silent
				s.measure(fmt.Sprintf("%s, %d stored", backend, stored), users/10)
			}
			shutDown(t, server)
		}
	}
}

var loadWords = [][]string{
	strings.Fields("今天 昨晚 周末 妈妈 同事 团子 加班 跑步 火锅 杭州 电影 考试 失眠 下雨 搬家 咖啡 医院 旅行 吉他 面试 觉得 有点 开心 担心 想去 已经 ， 了 的"),
	strings.SplitAfter("today my sister work cat ran dinner Leeds film exam slept rain moved coffee doctor trip guitar felt a bit glad worried want to the and I ", " "),
}

// sentence returns 8 to 23 words, Chinese for every other user.
func sentence(random *rand.Rand, user int) string {
	var text strings.Builder
	for words, n := loadWords[user%2], 8+random.IntN(16); n > 0; n-- {
		text.WriteString(words[random.IntN(len(words))])
	}
	return text.String()
}

// seed gives each user 100 messages that have been reviewed, in five sessions.
func (s *site) seed(users int) {
	random, at := rand.New(rand.NewPCG(3, 4)), time.Now().AddDate(0, 0, -10)
	s.inStore(func(ctx context.Context, store *memory.Store) {
		for user := range users {
			messages := make([]memory.Message, 100)
			for i := range messages {
				messages[i] = memory.Message{ID: fmt.Sprint(i), Session: fmt.Sprint("day", i/20), Review: memory.Reviewed,
					Role: []memory.Role{memory.User, memory.Assistant}[i%2], Time: at.Add(time.Duration(i) * time.Hour), Text: sentence(random, user)}
			}
			messages[40].Text = fmt.Sprintf("我的暗号是 u%dx0", user)
			_, err := store.Append(ctx, memory.Scope{Owner: fmt.Sprint("user:", user)}.View(), messages...)
			is.New(s.t).NoErr(err)
		}
	})
}

// measure has the first active users chat in turn, eight at once, and logs what it
// cost. It returns the size at which the heap is next collected.
func (s *site) measure(name string, active int) (heap float64) {
	chats, recalls := max(active, size(40, 1000)), s.talk.recalls.Load()
	took := make([]time.Duration, chats)
	var next atomic.Int64
	var talkers sync.WaitGroup
	before, began := s.metrics(), time.Now()
	for range 8 {
		talkers.Go(func() {
			for i := int(next.Add(1)) - 1; i < chats; i = int(next.Add(1)) - 1 {
				asked := time.Now()
				if s.say(s.t.Context(), s.companion, i%active, nil) == broken {
					s.t.Errorf("%s: chat %d broke", name, i)
				}
				took[i] = time.Since(asked)
			}
		})
	}
	talkers.Wait()
	elapsed, after := time.Since(began), s.metrics()
	is.New(s.t).True(s.talk.recalls.Load()-recalls > int64(chats/2)) // the chats did search their users' histories
	slices.Sort(took)
	const cpu = "process_cpu_seconds_total"
	s.t.Logf("%s, %d active: heap goal %.0f MB, resident %.0f MB, %.0f chats/s, p50 %v, p95 %v, %.1f ms of the server's CPU a chat",
		name, active, after["go_memstats_next_gc_bytes"]/1e6, after["process_resident_memory_bytes"]/1e6, float64(chats)/elapsed.Seconds(),
		took[chats/2].Round(time.Millisecond), took[chats*95/100].Round(time.Millisecond), 1000*(after[cpu]-before[cpu])/float64(chats))
	return after["go_memstats_next_gc_bytes"]
}
