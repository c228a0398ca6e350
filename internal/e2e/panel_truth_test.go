//go:build integration

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

// unreviewed returns a companion that learns nothing by itself, and whose address is a setting.
func unreviewed(t *testing.T, modelURL string) *companion {
	c := newCompanion(t, modelURL)
	c.env = slices.DeleteFunc(c.env, func(v string) bool { return strings.HasPrefix(v, "COMPANION_LISTEN=") })
	c.run("config", "set", "listen", strings.TrimPrefix(c.url, "http://"))
	c.run("config", "set", "review.batch", "0")
	return c
}

func TestPanelChat(t *testing.T) {
	t.Parallel()
	var slow atomic.Int32
	upstream := modeltest.NewServer(t)
	upstream.Respond(func(req *model.Request) modeltest.Reply {
		last := req.Messages[len(req.Messages)-1]
		ends := func(text string) bool { return strings.HasSuffix(last.Content(), text) }
		switch {
		case ends("When is my birthday?"):
			return modeltest.Call("recall_memory", `{"query":"born"}`)
		case ends("Slow once.") && slow.Add(1) == 1, ends("Slow always."):
			return modeltest.Reply{Chunks: []string{"Let me think. ", "Never sent."}, Hold: make(chan struct{})}
		}
		return modeltest.Reply{Text: "**注意：**喝6~8杯水，睡7~9小时", Usage: model.Usage{Input: 1000, Cached: 800, Output: 20}}
	})
	c := unreviewed(t, upstream.URL)
	c.run("config", "set", "safety.notice_every", "3h")
	c.serve()
	c.browse("chat.mjs", object{})
}

func TestPanelSystem(t *testing.T) {
	t.Parallel()
	upstream := modeltest.NewServer(t)
	upstream.Refuse(http.StatusNotFound, "no such model", nil)
	c := unreviewed(t, "")
	c.serve()
	c.browse("system.mjs", object{"model": upstream.URL})
}

func TestPanelRestoreOnPostgreSQL(t *testing.T) {
	t.Parallel()
	c := unreviewed(t, modeltest.NewServer(t).URL)
	c.env = append(c.env, "COMPANION_STORE="+startPostgreSQL(t).URL(t))
	c.serve()
	c.browse("restore.mjs", object{})
}

// nativeProvider speaks Anthropic's and Ollama's own protocols, and no other. It gives every request the same words.
func nativeProvider(t *testing.T, key string) string {
	answer := func(r *http.Request) (text string, stream bool) {
		body, _ := io.ReadAll(r.Body) // a broken request gets the plain answer
		if text = "Hello from afar."; strings.Contains(string(body), "NEW MESSAGES") {
			text = `{"ops":[{"summary":"The user's cat is called Mochi","quote":"my cat is called Mochi"}]}`
		}
		return text, gjson.GetBytes(body, "stream").Bool()
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/chat", func(w http.ResponseWriter, r *http.Request) {
		text, _ := answer(r)
		fmt.Fprintf(w, `{"message":{"role":"assistant","content":%q},"done":true,"done_reason":"stop","prompt_eval_count":9,"eval_count":3}`+"\n", text)
	})
	mux.HandleFunc("POST /v1/messages", func(w http.ResponseWriter, r *http.Request) {
		text, stream := answer(r)
		switch {
		case r.Header.Get("X-Api-Key") != key:
			http.Error(w, `{"type":"error","error":{"type":"authentication_error","message":"bad key"}}`, http.StatusUnauthorized)
		case !stream:
			fmt.Fprintf(w, `{"type":"message","role":"assistant","content":[{"type":"text","text":%q}],"stop_reason":"end_turn","usage":{}}`, text)
		default:
			w.Header().Set("Content-Type", "text/event-stream")
			for _, event := range []string{
				`{"type":"message_start","message":{"id":"m","type":"message","role":"assistant","model":"m","content":[],"usage":{"input_tokens":9}}}`,
				`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
				fmt.Sprintf(`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":%q}}`, text),
				`{"type":"content_block_stop","index":0}`,
				`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":3}}`,
				`{"type":"message_stop"}`,
			} {
				fmt.Fprintf(w, "event: %s\ndata: %s\n\n", gjson.Get(event, "type"), event)
			}
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestPanelFirstRunByKeyboard(t *testing.T) {
	t.Parallel()
	for provider, with := range map[string]struct{ path, key string }{"Anthropic": {"/v1", "sk-typed"}, "Ollama": {}} {
		t.Run(provider, func(t *testing.T) {
			c := unreviewed(t, "")
			c.serve()
			c.browse("first.mjs", object{"provider": provider, "model": nativeProvider(t, with.key) + with.path, "key": with.key})
			is.New(t).Equal(c.run("config", "get", "model.provider"), strings.ToLower(provider))
		})
	}
}

func TestPanelOnAPhone(t *testing.T) {
	t.Parallel()
	c := unreviewed(t, "")
	c.serve()
	c.browse("phone.mjs", object{"model": modeltest.NewServer(t).URL})
}
