//go:build integration

package e2e

import (
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	library "github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/memory"
)

// The sidecar runs in the test, which so need not wait days for a check-in to come due.
func TestCheckInShowsInDSH(t *testing.T) {
	is, owner := is.New(t), memory.Scope{Owner: "owner"}
	h, c := withPlugin(t, oldDSH, newUpstream(t, nil), "web", "--no-start")
	write(t, filepath.Join(c.data, "token.txt"), "secret")
	engine := library.New(nil, nil, nil)
	sidecar := dsh.NewSidecar(func() *library.Engine { return engine }, nil, owner.Owner, nil)
	handler := server.New(func() server.Backend { return server.Backend{Engine: engine} }, server.Token("secret", owner.Everything()), nil)
	handler.Handle(dsh.PluginPath, sidecar)
	listener, err := net.Listen("tcp", strings.TrimPrefix(c.url, "http://"))
	is.NoErr(err)
	web := &http.Server{Handler: handler, ReadHeaderTimeout: patience}
	defer web.Close()
	go func() { _ = web.Serve(listener) }() // it ends with Close
	h.web()

	const text = "<i>面试</i>怎么样？"
	confirmed := make(chan bool, 1)
	go func() {
		for !sidecar.Reaches(owner.Owner) && t.Context().Err() == nil {
			time.Sleep(50 * time.Millisecond)
		}
		ok, _ := sidecar.Deliver(t.Context(), care.Message{ID: "m1", Scope: owner, Name: "小茶", Text: text})
		confirmed <- ok
	}()
	is.Equal(h.browse("news.mjs", h.url), text) // as text, not markup
	is.True(<-confirmed)
}
