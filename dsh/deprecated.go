package dsh

import (
	"net/http"

	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/internal/httpx"
)

// ServeHTTP answers at [ResetRoute] or else as [RefreshRoute], when it is mounted with [server.Server.Handle].
//
// Deprecated: Use [Pet.Mount].
func (p *Pet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	routes := p.routes()
	route := routes[0]
	if r.Pattern == ResetRoute {
		route = routes[1]
	}
	route.FailWith(func(c *httpx.Call, err error) { server.WriteError(c.Writer, err) }).ServeHTTP(w, r)
}
