package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"
)

func signsIn(t *testing.T, link string) bool {
	req, _ := http.NewRequest(http.MethodGet, strings.TrimSpace(link), nil)
	req.Close = true
	res, err := http.DefaultTransport.RoundTrip(req)
	is.New(t).NoErr(err)
	defer res.Body.Close()
	return len(res.Cookies()) == 1
}

func TestADoubleClickServesOnceAndOpensThePanel(t *testing.T) {
	is, u, opened := is.New(t), newUser(t), make(chan string, 1)
	u.env["COMPANION_LISTEN"] = "127.0.0.1:0"
	u.fails(1, []string{"panel"}, "companion serve")
	click := func(ctx context.Context, stdout io.Writer) int {
		sh := &shell{stdin: strings.NewReader(""), stdout: stdout, stderr: io.Discard, env: u.appEnv(),
			browse: func(url string) error { opened <- url; return nil }}
		return sh.doubleClick(ctx)
	}
	ctx, stop := context.WithCancel(t.Context())
	var printed strings.Builder
	status := make(chan int, 1)
	go func() { status <- click(ctx, &printed); close(opened) }()
	first := <-opened
	is.True(signsIn(t, first))
	is.True(!signsIn(t, first))
	is.Equal(click(t.Context(), io.Discard), 0) // it finds the server, and starts no second one
	is.True(signsIn(t, <-opened))
	is.True(signsIn(t, u.ok("panel")))
	address, err := os.ReadFile(filepath.Join(u.data, "address.txt"))
	is.NoErr(err)
	u.env["COMPANION_LISTEN"] = strings.TrimSpace(string(address))
	contains(t, u.run("doctor").stdout, "the server is running") // and not that its address is taken
	u.fails(1, []string{"--scope", "amy", "panel"}, `"owner"`)

	stop()
	is.Equal(<-status, 0)
	contains(t, printed.String(), "/signin?code=")
	log, err := os.ReadFile(filepath.Join(u.data, "companion.log"))
	is.NoErr(err)
	is.True(!strings.Contains(string(log), "code="))
}
