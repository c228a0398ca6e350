package server

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/httpx"
)

// viaHeader lists the servers that a model call has passed through.
const viaHeader = "X-Companion-Via"

func (s *Server) mark(ctx context.Context, via []string) context.Context {
	return model.WithHeader(ctx, viaHeader, strings.Join(append(slices.Clone(via), s.id), ", "))
}

// admit applies the guards that hold for every route.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) error {
	// This comes first, since a wrong key or Host would hide the real cause.
	if strings.Contains(strings.Join(r.Header.Values(viaHeader), ","), s.id) {
		return httpx.Refuse(http.StatusLoopDetected, "model_loop",
			"the model's URL leads back to this server itself, which would loop; set it to a real model provider")
	}
	if !s.ownHost(r) {
		return httpx.Refuse(http.StatusForbidden, "foreign_host",
			"the Host header does not name this server; use its address, or allow that host")
	}
	w.Header().Add("Vary", "Origin")
	if origin := r.Header.Get("Origin"); origin != "" && !sameOrigin(origin, r) {
		if !slices.ContainsFunc(s.options.Origins, func(o string) bool { return strings.EqualFold(strings.TrimRight(o, "/"), origin) }) {
			return httpx.Refuse(http.StatusForbidden, "foreign_origin",
				"pages from %.200q may not call the server; to allow them, add that origin to the setting origins "+
					"(companion config set origins), or to Options.Origins in Go", origin)
		}
		w.Header().Set("Access-Control-Allow-Origin", origin)
	}
	return nil
}

// ownHost keeps out a web page whose own name was pointed at this machine.
func (s *Server) ownHost(r *http.Request) bool {
	host := hostname(r.Host)
	if host == "localhost" || slices.ContainsFunc(s.options.Hosts, func(h string) bool { return hostname(h) == host }) {
		return host != ""
	}
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return false
	}
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ip.IsLoopback() || local != nil && local.AddrPort().Addr().Unmap().WithZone("") == ip.Unmap().WithZone("")
}

func hostname(hostPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: strings.TrimSpace(hostPort)}).Hostname()), ".")
}

func sameOrigin(origin string, r *http.Request) bool {
	return strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
}

// preflight answers a browser whose origin has been admitted. Cookies are never allowed across origins.
func preflight(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
	w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.Header().Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
}
