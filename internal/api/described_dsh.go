package api

import (
	"strings"
	"time"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

type envelope[T any] struct {
	OK   bool `json:"ok"`
	Data T    `json:"data"`
}

// enveloped describes a route of the DSH plugin's management API.
func enveloped[In, Out any](pattern, summary string) Route {
	r := Describe[In, envelope[Out]](strings.Replace(pattern, " ", " /assistant-panel/api", 1), summary)
	r.foreign = true
	return r
}

func dshRoutes() []Route {
	private := Describe[object, object]("POST /dsh/{call}", "Private to the DSH plugin of the same version")
	private.foreign, private.media = true, "*/*"
	pool := []string{"global", "assistantId", "cwd"}
	return []Route{private,
		Describe[None, refreshed]("POST /admin/memory/refresh", "Write the pet's memory card anew"),
		Describe[None, done]("POST /admin/sessions/reset", "Leave the pet's DSH session for a new one"),
		enveloped[None, object]("GET /health", "Say whether DSH is connected"),
		enveloped[None, assistants]("GET /assistants", "List the personas"),
		enveloped[object, assistant]("POST /assistants", "Create a persona from a card's fields"),
		enveloped[None, assistant]("GET /assistants/{id}", "Show a persona"),
		enveloped[object, assistant]("PUT /assistants/{id}", "Change a card by a JSON merge patch"),
		enveloped[None, removed]("DELETE /assistants/{id}", "Delete a persona"),
		enveloped[None, selection]("GET /selection", "Show a session's persona").Query("sessionId", "cwd"),
		enveloped[selection, selection]("POST /selection", "Choose a session's persona"),
		enveloped[None, poolEntries]("GET /memory", "List a pool's active memories").Query(pool...),
		enveloped[poolText, poolEntry]("POST /memory", "Remember a text").Query(pool...),
		enveloped[poolText, poolEntry]("PUT /memory/{id}", "Correct a memory"),
		enveloped[None, removed]("DELETE /memory/{id}", "Forget a memory, for good"),
		enveloped[None, profile]("GET /profile", "Show the owner's name, language and zone"),
		enveloped[profile, profile]("PUT /profile", "Change the owner's name, language or zone"),
		enveloped[None, object]("GET /skills", "Pass on DSH's list of skills").Query("cwd"),
		enveloped[None, object]("GET /models", "Pass on DSH's list of models"),
		enveloped[None, object]("GET /workspaces", "Pass on DSH's list of workspaces"),
	}
}

type done struct {
	OK bool `json:"ok"`
}

type refreshed struct {
	OK      bool `json:"ok"`
	Changed bool `json:"changed"`
	Tokens  int  `json:"tokens"`
}

type assistants struct {
	Assistants []catalog.Info `json:"assistants"`
}

type assistant struct {
	persona.Card
	Version int64 `json:"version"`
	Builtin bool  `json:"builtin"`
}

type removed struct {
	ID string `json:"id"`
}

type selection struct {
	SessionID   string  `json:"sessionId"`
	AssistantID *string `json:"assistantId"`
}

type poolEntries struct {
	Entries []poolEntry `json:"entries"`
}

type poolEntry struct {
	ID      string      `json:"id"`
	Content string      `json:"content"`
	Detail  string      `json:"detail,omitempty"`
	Kind    memory.Kind `json:"kind"`
	Updated time.Time   `json:"updated"`
}

type poolText struct {
	Content     string `json:"content"`
	AssistantID string `json:"assistantId,omitempty"`
	Cwd         string `json:"cwd,omitempty"`
	Global      bool   `json:"global,omitempty"`
}

type profile struct {
	UserName string `json:"userName,omitempty"`
	Locale   string `json:"locale,omitempty"`
	Timezone string `json:"timezone,omitempty"`
	DataDir  string `json:"dataDir,omitempty"`
}
