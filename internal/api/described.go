package api

import (
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// Described returns the routes that other packages serve, for the document.
func Described() []Route {
	routes := slices.Concat(turnRoutes(), lifeRoutes())
	for i := range routes {
		routes[i] = routes[i].Query("X-Companion-User").shared()
	}
	mcp := Describe[object, object]("POST /mcp", "The Model Context Protocol, over streamable HTTP; see docs/mcp.md").shared()
	mcp.foreign, mcp.events = true, reflect.TypeFor[object]()
	signIn := File("GET /signin", "Spend a sign-in link, set the cookie and go to the panel", "", nil).Query("code").open()
	signIn.status = http.StatusSeeOther
	return slices.Concat(routes, dshRoutes(), []Route{mcp, signIn,
		Describe[None, health]("GET /health", "Say whether all is well").open(),
		File("GET /{$}", "The panel", "text/html", nil).open(),
		File("GET /openapi.json", "This document", jsonType, nil).open(),
		File("GET /metrics", "Counters for Prometheus", "text/plain", nil).shared(),
		Describe[None, signedIn]("GET /api/session", "Say whether the browser is signed in, and renew its cookie").open(),
		Describe[None, None]("POST /api/signout", "Remove the cookie from the browser").shared(),
	})
}

func turnRoutes() []Route {
	chat := Describe[model.Request, model.Response]("POST /v1/chat/completions", "One turn, streamed or not").Query("X-Companion-Session")
	chat.events = reflect.TypeFor[model.Chunk]()
	respond := Describe[object, object]("POST /v1/responses", "One turn in OpenAI's Responses protocol, streamed or not").Query("X-Companion-Session")
	respond.events = reflect.TypeFor[object]()
	return []Route{chat, respond,
		Describe[None, modelList]("GET /v1/models", "List the personas"),
		Describe[None, modelEntry]("GET /v1/models/{name...}", "Show one persona"),
		Describe[recallRequest, recalled]("POST /v1/recall", "Search the memory"),
		Describe[ingestRequest, memory.Appended]("POST /v1/ingest", "Add messages, and queue them for review"),
		Describe[turnInput, companion.Reply]("POST /v1/turn", "Answer the newest message of a session or a group"),
		Describe[turnInput, None]("POST /v1/observe", "Remember a message that needs no answer"),
		Describe[turnInput, greeting]("POST /v1/greeting", "Get the greeting of a session that has no messages"),
		File("GET /v1/pictures/{hash}", "Show a kept picture", "image/*", nil),
		Describe[None, traceList]("GET /v1/traces", "List the newest turns").Query("limit"),
		Describe[None, companion.Trace]("GET /v1/traces/{id}", "Show the stages of one turn"),
		Describe[None, usageList]("GET /v1/usage", "List the tokens spent, by date and purpose").Query("since"),
	}
}

func lifeRoutes() []Route {
	who := []string{"persona", "session", "speaker", "group"}
	events := File("GET /v1/care/events", "Receive check-ins; confirm each once it is shown", "", nil)
	events.events = reflect.TypeFor[care.Message]()
	return []Route{events,
		Describe[None, companion.MoodState]("GET /v1/mood", "Show how a persona feels, and why").Query(who...),
		Describe[None, companion.Continuity]("GET /v1/continuity", "Show what a new session would be told of the earlier ones").Query(who...),
		Describe[None, diary]("GET /v1/diary", "List the diary, newest first").Query("persona", "limit"),
		Describe[None, None]("DELETE /v1/diary/{id}", "Delete an entry of the diary"),
		Describe[None, care.Agenda]("GET /v1/agenda", "List the open threads, and what the companion means to do"),
		Describe[None, care.State]("GET /v1/care", "Show the settings of check-ins, and what they wait for"),
		Describe[care.Change, care.State]("PATCH /v1/care", "Change the settings of check-ins; a limited token may only turn them off"),
		Describe[None, outbox]("GET /v1/outbox", "List the check-ins, newest first").Query("limit"),
		Describe[None, care.Letter]("POST /v1/outbox/{id}/confirm", "Say that a check-in was shown"),
	}
}

// The shapes below restate what the handlers read and write. The tests hold the server to them.

type errorBody struct {
	Error struct {
		Message string  `json:"message"`
		Type    string  `json:"type"`
		Param   *string `json:"param"`
		Code    string  `json:"code"`
	} `json:"error"`
}

type otherErrorBody struct{}

type health struct {
	Status  string            `json:"status" jsonschema:"Either ok or degraded."`
	Service string            `json:"service"`
	Version string            `json:"version,omitempty"`
	Reasons []string          `json:"reasons,omitempty"`
	Checks  map[string]string `json:"checks"`
}

type signedIn struct {
	SignedIn bool `json:"signed_in"`
}

type modelList struct {
	Object string       `json:"object"`
	Data   []modelEntry `json:"data"`
}

type modelEntry struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
	Name    string `json:"name"`
	Context int    `json:"context_window,omitempty"`
}

type recallRequest struct {
	Query    string `json:"query,omitempty"`
	Scene    string `json:"scene,omitempty"`
	K        int    `json:"k,omitempty"`
	MaxChars int    `json:"maxChars,omitempty"`
	User     string `json:"user,omitempty"`
	Live     *struct {
		K        int      `json:"k,omitempty"`
		Minutes  int      `json:"minutes,omitempty"`
		Scenes   []string `json:"scenes,omitempty"`
		MaxChars int      `json:"maxChars,omitempty"`
	} `json:"live,omitempty" jsonschema:"Also return what was just said in other scenes."`
}

type recalled struct {
	Hits     []recalledHit `json:"hits"`
	Text     string        `json:"text"`
	Degraded []string      `json:"degraded,omitempty"`
}

type recalledHit struct {
	recall.Hit
	Live  bool   `json:"live,omitempty"`
	Scene string `json:"scene,omitempty"`
}

type ingestRequest struct {
	Messages []object `json:"messages" jsonschema:"Lines as for companion import: id, session, scene, speaker, role, time and text, of which only text is required."`
	User     string   `json:"user,omitempty"`
}

type turnInput struct {
	Text      string            `json:"text,omitempty"`
	Images    []string          `json:"images,omitempty"`
	Session   string            `json:"session,omitempty"`
	Workspace string            `json:"workspace,omitempty"`
	Persona   string            `json:"persona,omitempty"`
	ID        string            `json:"id,omitempty"`
	Time      time.Time         `json:"time,omitzero"`
	Speaker   companion.Speaker `json:"speaker,omitzero"`
	Labels    memory.Labels     `json:"labels,omitempty"`
	Group     *companion.Group  `json:"group,omitempty"`
	User      string            `json:"user,omitempty"`
}

type greeting struct {
	Text string `json:"text"`
}

type traceList struct {
	Traces []companion.Trace `json:"traces"`
}

type usageList struct {
	Usage []companion.Spend `json:"usage"`
}

type diary struct {
	Entries []care.Entry `json:"entries"`
}

type outbox struct {
	Messages []care.Letter `json:"messages"`
}
