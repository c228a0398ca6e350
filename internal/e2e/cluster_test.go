//go:build integration && linux

package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/internal/modeltest"
)

// Two servers on one PostgreSQL hold 200 streams of different users. One is killed while the replies
// are ending, and its users go to the other.
func TestClusterSurvivesAKill(t *testing.T) {
	t.Parallel()
	const users = 200
	is, s := is.New(t), newSite(t, startPostgreSQL(t).PublicURL())
	servers := []*companion{s.companion, s.addServer(t)}
	servers[0].serve()
	noLeak, victim := s.countGoroutines(servers[0]), servers[1].serve()

	// Each user first has a word with the server that will not hold their stream.
	for user := range users {
		is.True(s.say(t.Context(), servers[(user+1)%2], user, nil) != broken)
	}

	goOn := make(chan struct{})
	s.talk.setMeddle(func(review bool, r *modeltest.Reply) {
		if !review {
			r.Hold = goOn
		}
	})
	var chats sync.WaitGroup
	var streaming, ended, moved atomic.Int64
	for user := range users {
		chats.Go(func() {
			result := s.say(t.Context(), servers[user%2], user, func() { streaming.Add(1) })
			if user%2 == 1 && ended.Add(1) == users/8 {
				victim.stop(syscall.SIGKILL)
			}
			if result == broken && user%2 == 1 {
				moved.Add(1)
				result = s.say(t.Context(), servers[0], user, nil)
			}
			if result == broken {
				t.Errorf("user %d got no reply from the server that lives", user)
			}
		})
	}
	eventually(t, "200 open streams", func() bool { return streaming.Load() == users })
	close(goOn)
	chats.Wait()
	is.True(moved.Load() > 0)          // the kill came midway
	is.True(s.talk.recalls.Load() > 0) // one server recalled what the other had stored

	s.endLeases()
	s.settle(servers[0])
	s.audit(saved)
	noLeak()
	t.Logf("the kill cut %d streams; %d prompts recalled the user's earlier words", moved.Load(), s.talk.recalls.Load())
}

// What one server or the command line has changed holds on every server, from its next request on.
func TestClusterSharesItsState(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newSite(t, startPostgreSQL(t).PublicURL())
	servers := []*companion{s.companion, s.addServer(t)}
	for _, c := range servers {
		c.serve()
	}
	call := func(server int, user, method, path string, body any) (int, string) {
		status, answer, err := send(method, servers[server].url+path, body, "Authorization", "Bearer "+s.key, "X-Companion-User", user)
		is.NoErr(err)
		return status, answer
	}
	turn := func(server int, user, text string) (int, string) {
		return call(server, user, "POST", "/v1/turn", object{"session": "one", "text": text})
	}

	card := filepath.Join(t.TempDir(), "card.json")
	write(t, card, `{"name":"阿狸","description":"一只住在灯塔里的狐狸"}`)
	s.run("persona", "import", card)
	s.run("persona", "use", "阿狸")
	_, models := call(1, "", "GET", "/v1/models", nil)
	is.True(strings.Contains(models, "阿狸"))
	status, _ := turn(1, "", "你好")
	is.Equal(status, http.StatusBadRequest) // a token for many users needs one

	_, calm := call(0, "1", "GET", "/v1/mood", nil)
	turn(1, "1", "谢谢你，我好喜欢你！我的暗号是 u1x1")
	is.True(holds(s.talk.upstream.Requests()[0], "灯塔里的狐狸")) // the operator's persona answers every user
	eventually(t, "the mood to reach the other server", func() bool {
		_, mood := call(0, "1", "GET", "/v1/mood", nil)
		return gjson.Get(mood, "bond").Raw != gjson.Get(calm, "bond").Raw
	})
	s.talk.outcomes["u1x1"] = saved

	// Turns of one session that overlap on two servers are all kept.
	var turns sync.WaitGroup
	for i := range 10 {
		mark := fmt.Sprint("u1x", i+2)
		s.talk.outcomes[mark] = saved
		turns.Go(func() { turn(i%2, "1", "我的暗号是 "+mark) })
	}
	turns.Wait()
	s.settle(servers[1])
	s.settle(servers[0])
	s.audit(saved)

	s.run("token", "revoke", "bot")
	for server := range servers {
		status, _ = turn(server, "1", "你好")
		is.Equal(status, http.StatusUnauthorized)
	}
}
