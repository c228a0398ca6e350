package server_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/internal/modeltest"
)

// A pipe is a listener with one connection, which has no buffer and obeys a fake clock.
type pipe struct {
	net.Conn
	accepted bool
	closed   chan struct{}
	once     sync.Once
}

func (p *pipe) Accept() (net.Conn, error) {
	if !p.accepted {
		p.accepted = true
		return p.Conn, nil
	}
	<-p.closed
	return nil, net.ErrClosed
}

func (p *pipe) Close() error   { p.once.Do(func() { close(p.closed) }); return nil }
func (p *pipe) Addr() net.Addr { return p.LocalAddr() }

// dial sends a streamed request to a server on a pipe, and returns the client's end.
func dial(t *testing.T, m *modeltest.Model) net.Conn {
	t.Helper()
	backend := server.Backend{Engine: companion.New(m, nil, nil)}
	s := server.New(func() server.Backend { return backend }, server.Token(token, owner), nil)
	near, far := net.Pipe()
	web := &http.Server{Handler: s}
	go func() { _ = web.Serve(&pipe{Conn: far, closed: make(chan struct{})}) }()
	t.Cleanup(func() {
		_ = web.Close()
		s.Close()
	})
	_, err := fmt.Fprintf(near, "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
		chatPath, token, len(streamed), streamed)
	is.New(t).NoErr(err)
	return near
}

func TestClientThatStopsReadingIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := modeltest.NewModel(modeltest.Reply{Chunks: []string{"好", "名字"}, Hold: make(chan struct{})})
		start := time.Now()
		dial(t, m)
		is.New(t).NoErr(m.WaitCancelled(t.Context(), 1))
		is.New(t).Equal(time.Since(start), 30*time.Second)
	})
}

func TestSlowModelKeepsTheConnectionAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is := is.New(t)
		resp, err := http.ReadResponse(bufio.NewReader(dial(t, modeltest.NewModel(modeltest.Reply{Wait: make(chan struct{})}))), nil)
		is.NoErr(err)
		line, err := bufio.NewReader(resp.Body).ReadString('\n')
		is.NoErr(err)
		is.Equal(line, ": keep-alive\n")
	})
}
