//go:build integration

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"
)

// A companion is the binary with a data folder and a port of its own.
type companion struct {
	t         *testing.T
	data, url string
	env       []string
}

// newCompanion sets one up. With an empty modelURL it has no model.
func newCompanion(t *testing.T, modelURL string) *companion {
	address := freeAddress(t)
	c := &companion{t: t, data: filepath.Join(t.TempDir(), "我的 data"), url: "http://" + address}
	c.env = cleanEnv(t, "COMPANION_DATA="+c.data, "COMPANION_LISTEN="+address)
	if modelURL != "" {
		c.env = append(c.env, "COMPANION_MODEL_URL="+modelURL, "COMPANION_MODEL=upstream")
	}
	return c
}

// run runs one command and returns its output.
func (c *companion) run(args ...string) string {
	c.t.Helper()
	return output(c.t, "", c.env, need(c.t, "COMPANION_BIN"), args...)
}

// serve starts the server and waits for it.
func (c *companion) serve() *process {
	c.t.Helper()
	p := start(c.t, "", c.env, need(c.t, "COMPANION_BIN"), "serve")
	p.await(c.t, c.up)
	return p
}

func (c *companion) up() bool {
	status, _, _ := send(http.MethodGet, c.url+"/health", nil)
	return status == http.StatusOK
}

func (c *companion) token() string {
	c.t.Helper()
	token, err := os.ReadFile(filepath.Join(c.data, "token.txt"))
	is.New(c.t).NoErr(err)
	return strings.TrimSpace(string(token))
}

// api calls the management API and returns the envelope's data.
func (c *companion) api(method, path string, body any) gjson.Result {
	c.t.Helper()
	_, answer, err := send(method, c.url+"/assistant-panel/api"+path, body, "Authorization", "Bearer "+c.token())
	if err != nil || !gjson.Get(answer, "ok").Bool() {
		c.t.Fatalf("%s %s: %v %s", method, path, err, answer)
	}
	return gjson.Get(answer, "data")
}

// awaitDSH waits until the plugin has connected.
func (c *companion) awaitDSH() {
	c.t.Helper()
	eventually(c.t, "the plugin", func() bool { return c.up() && c.api("GET", "/health", nil).Get("dsh").Bool() })
}

// said returns the text of every stored message of a role, in order.
func (c *companion) said(role string) (texts []string) {
	c.t.Helper()
	for line := range strings.Lines(c.run("export")) {
		if gjson.Get(line, "role").String() == role {
			texts = append(texts, gjson.Get(line, "text").String())
		}
	}
	return texts
}
