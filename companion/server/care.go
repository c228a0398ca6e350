package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/internal/httpx"
)

var errNoCare = httpx.Refuse(http.StatusServiceUnavailable, "no_care",
	"this server keeps no diary and sends no check-ins")

// careRoutes returns the routes of the diary, the agenda and check-ins.
func (s *Server) careRoutes() []httpx.Route {
	return append(s.reminderRoutes(),
		careRoute(s, "GET /v1/diary", "List the diary, newest first", listDiary).Query("persona", "limit"),
		careRoute(s, "DELETE /v1/diary/{id}", "Delete an entry of the diary",
			func(k *care.Scheduler, c *httpx.Call, _ httpx.None) (httpx.None, error) {
				return httpx.None{}, k.DeleteEntry(c, c.View, c.Path("id"))
			}),
		careRoute(s, "GET /v1/agenda", "List the open threads, and what the companion means to do",
			func(k *care.Scheduler, c *httpx.Call, _ httpx.None) (care.Agenda, error) { return k.Agenda(c, c.View) }),
		careRoute(s, "GET /v1/care", "Show the settings of check-ins, and what they wait for",
			func(k *care.Scheduler, c *httpx.Call, _ httpx.None) (care.State, error) { return k.State(c, c.View) }),
		careRoute(s, "PATCH /v1/care", "Change the settings of check-ins; a limited token may only turn them off",
			configureCare),
		careRoute(s, "GET /v1/outbox", "List the reminders and check-ins that were sent, newest first", listOutbox).Query("limit"),
		careRoute(s, "POST /v1/outbox/{id}/confirm", "Say that a reminder or check-in was shown",
			func(k *care.Scheduler, c *httpx.Call, _ httpx.None) (care.Letter, error) {
				return k.Confirm(c, c.View, c.Path("id"))
			}),
		httpx.File("GET /v1/care/events", "Receive reminders and check-ins; confirm each once it is shown", "",
			(&careEvents{Server: s}).serve).Emits(care.Message{}),
	)
}

// careRoute makes a route that needs the scheduler.
func careRoute[In, Out any](s *Server, pattern, summary string, do func(*care.Scheduler, *httpx.Call, In) (Out, error)) httpx.Route {
	return httpx.JSON(pattern, summary, func(c *httpx.Call, in In) (none Out, err error) {
		if scheduler := s.backend().Care; scheduler != nil {
			return do(scheduler, c, in)
		}
		return none, errNoCare
	})
}

type diary struct {
	Entries []care.Entry `json:"entries"`
}

func listDiary(k *care.Scheduler, c *httpx.Call, _ httpx.None) (out diary, err error) {
	limit, err := c.Limit(maxListed)
	if err == nil {
		out.Entries, err = k.Diary(c, c.View, care.DiaryQuery{Persona: c.Text("persona"), Limit: limit})
	}
	return out, err
}

type outbox struct {
	Messages []care.Letter `json:"messages"`
}

func listOutbox(k *care.Scheduler, c *httpx.Call, _ httpx.None) (out outbox, err error) {
	limit, err := c.Limit(maxListed)
	if err == nil {
		out.Messages, err = k.Outbox(c, c.View, limit)
	}
	return out, err
}

func configureCare(k *care.Scheduler, c *httpx.Call, change care.Change) (care.State, error) {
	if change == (care.Change{}) { // a misspelt "enabled": false must not look like success
		return care.State{}, httpx.Invalid("set enabled, quiet_from, quiet_until, daily_cap, silence_hours or avoid")
	}
	return k.Configure(c, c.View, change)
}

// careEvents serves check-ins as server-sent events.
type careEvents struct {
	*Server
	running sync.Map // by *http.Server: a context that ends when it shuts down
}

// stopping returns a channel that is closed when the HTTP server of r shuts down, which would otherwise wait for the stream.
func (e *careEvents) stopping(r *http.Request) <-chan struct{} {
	web, ok := r.Context().Value(http.ServerContextKey).(*http.Server)
	if !ok {
		return nil
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	running, known := e.running.LoadOrStore(web, ctx)
	if known {
		cancel()
	} else {
		web.RegisterOnShutdown(cancel)
	}
	return running.(context.Context).Done()
}

func (e *careEvents) serve(c *httpx.Call) error {
	stream, out, stopping := e.backend().Events, c.Events(), e.stopping(c.Request)
	if stream == nil {
		return errNoCare
	}
	if c.Request.Method == http.MethodHead { // it would take messages, and show none
		out.Line(": listening")
		return nil
	}
	messages, stop := stream.Listen(c.View)
	defer stop()
	ticker := time.NewTicker(httpx.KeepAlive)
	defer ticker.Stop()
	for out.Line(": listening"); out.Err() == nil; {
		send := func() { out.Line(": keep-alive") }
		select {
		case m := <-messages:
			send = func() { out.Send(m, "event: message", "id: "+m.ID) }
		case <-ticker.C:
		case <-c.Done():
			return nil
		case <-stopping:
			return nil
		}
		if now, err := e.auth.Authenticate(c.Request); err != nil || now.Key() != c.View.Key() {
			return nil //nolint:nilerr // the token has been revoked, and the stream just ends
		}
		send()
	}
	return nil
}
