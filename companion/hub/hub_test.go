package hub_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/hub"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

func TestMessagesWaitForAHubThatIsDown(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	store, err := memory.Open(ctx, filepath.Join(t.TempDir(), "hub.db"), nil)
	is.NoErr(err)
	defer store.Close()
	ranker, err := recall.New(store, nil)
	is.NoErr(err)
	view := memory.Scope{Owner: "owner"}.View()
	routes := server.New(func() server.Backend { return server.Backend{Store: store, Ranker: ranker} }, server.Token("t", view), nil)
	up := make(chan struct{})
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-up:
			routes.ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer web.Close()

	client, err := hub.New(web.URL+"/v1", "t", hub.Options{Owner: "小林", Scene: "bot", Timeout: time.Minute})
	is.NoErr(err)
	now, m := time.Now(), modeltest.NewModel()
	engine := companion.New(m, nil, &companion.Options{Hub: client, Now: func() time.Time { return now }})
	say := func(owner, text string) string {
		reply, err := engine.Chat(ctx, companion.Input{Scope: memory.Scope{Owner: owner}, Text: text}, nil)
		is.NoErr(err)
		is.Equal(reply.Text, "ok")
		is.NoErr(engine.Flush(ctx))
		return modeltest.Prompt(m.Last())
	}
	say("小林", "我养了一只猫叫团子")
	is.True(strings.Contains(engine.Health(ctx).Degraded, "waiting for the hub: 2"))

	close(up)
	now = now.Add(time.Minute)
	is.NoErr(engine.Flush(ctx))
	is.True(strings.Contains(say("小林", "我的猫叫什么"), "团子"))
	is.True(!strings.Contains(say("阿杰", "我的猫叫什么"), "团子")) // the token is one owner's
	scopes, err := store.Admin().Scopes(ctx)
	is.NoErr(err)
	is.Equal(scopes[0].Messages, 4)
}

func TestIngestGoesInBatches(t *testing.T) {
	is, sizes := is.New(t), make(chan int, 9)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Messages []any }
		is.NoErr(json.NewDecoder(r.Body).Decode(&body))
		sizes <- len(body.Messages)
		fmt.Fprint(w, "{}")
	}))
	defer web.Close()
	client, err := hub.New(web.URL, "t", hub.Options{ManyUsers: true})
	is.NoErr(err)
	messages := make([]memory.Message, 120)
	for i := range messages {
		messages[i].Text = "hi"
	}
	is.NoErr(client.Ingest(t.Context(), "amy", messages))
	is.Equal([]int{<-sizes, <-sizes, <-sizes}, []int{50, 50, 20})
}

func Example() {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"text":"Keeps bees on the roof"}`) // stands in for `companion serve`
	}))
	defer web.Close()

	client, err := hub.New(web.URL, "the hub's token", hub.Options{Owner: "user-17", Scene: "bot", Timeout: time.Minute})
	if err != nil {
		log.Panic(err)
	}
	// An engine makes this call on each turn, given companion.Options{Hub: client}.
	fmt.Println(client.Recall(context.Background(), "user-17", "how are my bees?"))
	// Output: Keeps bees on the roof <nil>
}
