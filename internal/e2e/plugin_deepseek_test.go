//go:build integration

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"
)

// newMessagesAPI returns a model that speaks Anthropic's protocol and always says the draft, and a way
// to get the newest request that offers a tool.
func newMessagesAPI(t *testing.T) (url string, offering func(tool string) gjson.Result) {
	var newest sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for _, tool := range gjson.GetBytes(body, "tools.#.name").Array() {
			newest.Store(tool.String(), gjson.ParseBytes(body))
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range []string{
			`{"type":"message_start","message":{"id":"m","role":"assistant","content":[],"usage":{"input_tokens":1,"output_tokens":0}}}`,
			`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"` + draft + `"}}`,
			`{"type":"content_block_stop","index":0}`,
			`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":1}}`,
			`{"type":"message_stop"}`,
		} {
			_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", gjson.Get(event, "type"), event)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, func(tool string) gjson.Result {
		request, ok := newest.Load(tool)
		if !ok {
			t.Fatalf("no request offered the tool %s", tool)
		}
		return request.(gjson.Result)
	}
}

// DSH's default provider has an adapter and a protocol of its own. Here the plugin is a linked folder too.
func TestDeepSeeksOwnAdapter(t *testing.T) {
	t.Parallel()
	is, folder := is.New(t), t.TempDir()
	url, offering := newMessagesAPI(t)
	h, c := newDSH.harness(t, url, "main", "key"), newCompanion(t, "")
	h.defaultModel = "{provider: deepseek-official, model: deepseek-flash}"
	h.env = append(append(h.env, c.env...), "DEEPSEEK_API_KEY=key", "GOBIN="+filepath.Dir(need(t, "COMPANION_BIN")))
	h.makeProfile("web")
	is.NoErr(os.CopyFS(folder, os.DirFS("../../dsh/plugin")))
	h.run("plugin", "--profile", "web", "add", "--offline", folder)
	h.web()
	c.awaitDSH()

	session := h.session(h.workspace)
	h.say(session, "No persona yet.")
	c.choose(session, c.api("POST", "/assistants", object{"name": "小茶", "personality": "Loves teapots.", "system_mode": "replace"}).Get("id").String())
	is.Equal(h.say(session, "我的猫叫团子。"), draft)
	request := offering("recall_memory") // a tool that came in mid-session
	is.True(strings.Contains(request.Get("system").Raw, "teapots"))
	is.True(!request.Get(`messages.#(role=="system").content.#(type=="text")`).Exists()) // DSH's prompt does not come later
	is.Equal(c.said("user"), []string{"我的猫叫团子。"})

	is.True(c.sendToolResult())
	is.True(strings.Contains(offering("weather").Get(`messages.@reverse.0.content.#(type=="tool_result")`).Raw, "22 degrees"))
}
