package dsh

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/web"
)

// ErrClosed is returned when something needs DSH and no plugin is connected. It matches [model.ErrUnreachable].
var ErrClosed = fmt.Errorf("%w: DSH is not running with the companion plugin", model.ErrUnreachable)

// lease is how long a plugin counts as connected after a heartbeat. They come every two seconds.
const lease = 15 * time.Second

// A Link is the way back to a running DSH, which the plugin opens through a [Sidecar].
// It is a [model.Model] that borrows DSH's default model, or the one that a request names as
// "provider/model", so the companion needs no key of its own. The zero Link is ready to use.
type Link struct {
	mu    sync.Mutex
	hosts []attachment // oldest first, since a headless DSH comes and goes beside a lasting one
}

// An attachment is one running DSH, as its plugin describes it.
type attachment struct {
	Protocol int         `json:"protocol"`
	URL      string      `json:"url"` // the plugin's own port
	Token    string      `json:"token"`
	Web      string      `json:"web"`
	Skipped  *skippedPet `json:"skipped"`
	seen     time.Time
}

func (l *Link) attach(a attachment) error {
	if a.Protocol != protocol {
		return httpx.Invalid("the plugin is from another version of companion; run `companion dsh install` again")
	}
	if site, _, _ := strings.Cut(a.Web, "/?token="); !isLoopback(a.URL) || site != "" && !isLoopback(site) {
		return httpx.Invalid("DSH must run on the same computer as the sidecar")
	}
	a.seen = time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expire()
	if i := slices.IndexFunc(l.hosts, func(h attachment) bool { return h.URL == a.URL }); i >= 0 {
		l.hosts[i] = a
	} else {
		l.hosts = append(l.hosts, a)
	}
	return nil
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	addr, err := netip.ParseAddrPort(u.Host)
	return err == nil && addr.Addr().IsLoopback() && address == "http://"+u.Host
}

func (l *Link) expire() {
	l.hosts = slices.DeleteFunc(l.hosts, func(h attachment) bool { return time.Since(h.seen) > lease })
}

func (l *Link) live() []attachment {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expire()
	return slices.Clone(l.hosts)
}

// Connected reports whether a DSH has been heard from in the last few seconds.
func (l *Link) Connected() bool { return len(l.live()) > 0 }

// Address returns the address of the newest running DSH that has a web server, or "".
// If that DSH asks for a login, it is a start-up link, whose token must stay out of logs.
func (l *Link) Address() string {
	for _, h := range slices.Backward(l.live()) {
		if h.Web != "" {
			return h.Web
		}
	}
	return ""
}

// loopback uses no proxy and follows no redirect, so a call reaches the plugin or nobody.
var loopback = web.Client(&http.Transport{DisableKeepAlives: true})

// post calls the first plugin that answers.
func (l *Link) post(ctx context.Context, path string, body any) (io.ReadCloser, error) {
	for _, h := range l.live() {
		resp, err := web.Call(ctx, loopback, http.MethodPost, h.URL+path, h.Token, body)
		switch {
		case err == nil && resp.StatusCode == http.StatusOK:
			return resp.Body, nil
		case err == nil:
			text, err := io.ReadAll(io.LimitReader(resp.Body, 1000))
			return nil, errors.Join(&model.StatusError{Status: resp.StatusCode, Message: string(text)}, err, resp.Body.Close())
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		}
		l.mu.Lock()
		l.hosts = slices.DeleteFunc(l.hosts, func(other attachment) bool { return other.URL == h.URL })
		l.mu.Unlock()
	}
	return nil, ErrClosed
}

// list returns one of DSH's lists: its models, skills or workspaces.
func (l *Link) list(ctx context.Context, path, cwd string) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	body, err := l.post(ctx, path, map[string]string{"cwd": cwd})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	var list json.RawMessage
	if err := json.NewDecoder(io.LimitReader(body, maxBody)).Decode(&list); err != nil {
		return nil, fmt.Errorf("read DSH's answer: %w", err)
	}
	return list, nil
}
