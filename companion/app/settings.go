package app

import (
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/internal/settings"
	"github.com/companion-go/companion/memory"
)

// Settings is the content of config.json. A setting's key is the path of its JSON
// names, such as "model.url". A new field needs nothing but its tags, which package
// internal/settings describes. It holds no key, but a password that is written into a URL is kept with it.
type Settings struct {
	Model  Endpoint `json:"model"`  // the chat model
	Aux    Endpoint `json:"aux"`    // a cheaper model for review and planning; with no URL, it has the chat model's address and key
	Vision Endpoint `json:"vision"` // a model that describes pictures; likewise
	Embed  Endpoint `json:"embed"`  // the embedder, for search by meaning
	Rerank Endpoint `json:"rerank"` // the reranker, which orders search results

	Context  int      `json:"context" env:"COMPANION_CONTEXT" within:"1024 100000000"` // tokens that the chat model takes; 0 if not known
	Zone     string   `json:"zone" env:"COMPANION_TZ" is:"zone"`                       // such as Asia/Shanghai or +08:00; if empty, the system's
	Language string   `json:"language" env:"COMPANION_LANG" oneof:"en zh"`             // of help, messages and the built-in persona; if empty, the system's
	Listen   string   `json:"listen" env:"COMPANION_LISTEN" is:"address"`              // the server's address
	Hosts    []string `json:"hosts" env:"COMPANION_HOSTS"`                             // names besides localhost under which the server is reached
	Origins  []string `json:"origins" env:"COMPANION_ORIGINS"`                         // web pages that may call it
	Store    string   `json:"store" env:"COMPANION_STORE" is:"database"`               // a PostgreSQL URL; if empty, SQLite in the data folder

	Standing  string `json:"standing" env:"COMPANION_STANDING" is:"tokens"` // the standing memory's budget: auto, or tokens; 0 is off
	Sensitive string `json:"sensitive" oneof:"owner always never"`          // whose turns have the sensitive memories in it

	Mood       bool   `json:"mood"`                         // the persona has a mood
	Continuity bool   `json:"continuity"`                   // a new session sees how the last ones ended, and what is still open
	Pictures   bool   `json:"pictures"`                     // keep and describe pictures, where there is a vision model
	Diary      bool   `json:"diary"`                        // write an entry after each day with talk
	Tools      bool   `json:"tools"`                        // offer the chat model the tools for memory and reminders
	Trace      string `json:"trace" oneof:"on no-text off"` // keep an account of each turn

	Review    ReviewSettings      `json:"review"`
	Retention time.Duration       `json:"retention" within:"1d 36500d"` // how long messages are kept; 0 is for ever. Quotes in memories outlive them
	Labels    []memory.LabelRule  `json:"labels"`                       // rules that label every new message of a scene or a pool
	Wordings  []companion.Wording `json:"wordings"`                     // what clients write into requests, besides the known prompts

	Care   CareSettings   `json:"care"`
	Safety SafetySettings `json:"safety"`
	Hub    HubSettings    `json:"hub"`
	DSH    DSHSettings    `json:"dsh"`
}

// An Endpoint says where a model is served. It names the place of the key, never the key.
type Endpoint struct {
	Provider string `json:"provider" oneof:"openai anthropic ollama plain"` // the protocol of model, aux or vision
	URL      string `json:"url" is:"url"`                                   // the base URL
	Name     string `json:"name"`                                           // the model's name
	KeyEnv   string `json:"key_env" is:"variable"`                          // an environment variable that holds the key
	KeyFile  string `json:"key_file"`                                       // a file that holds it, relative to the data folder

	ExtraBody     string `json:"extra_body" is:"object"` // a JSON object whose fields are set in every request
	QueryPrefix   string `json:"query_prefix"`           // of the embedder: goes before a query
	PassagePrefix string `json:"passage_prefix"`         // of the embedder: goes before a stored text
	Path          string `json:"path"`                   // of the reranker: its route, if not /rerank
}

// ReviewSettings say when the reviewer runs and what it may do unasked.
type ReviewSettings struct {
	Batch       int           `json:"batch" within:"1 1000"`              // messages that make a batch; 0 turns automatic review off
	Quiet       time.Duration `json:"quiet" within:"1s 1d"`               // silence after which a batch is reviewed
	MaxWait     time.Duration `json:"max_wait" within:"1s 1d"`            // the longest that a batch waits for silence; 0 is no limit
	Idle        time.Duration `json:"idle" within:"1s 30d"`               // silence after which less than a batch is reviewed; 0 is never
	Confirm     string        `json:"confirm" oneof:"conflicts all none"` // which memories wait for the user
	Workers     int           `json:"workers" within:"1 64"`              // reviews that run at once
	FreezeAfter time.Duration `json:"freeze_after" within:"1d 36500d"`    // disuse after which a memory is frozen; 0 is never
	DailyTokens int           `json:"daily_tokens"`                       // the most that review, diary and check-ins use for one owner in a day; 0 is no cap
}

// The providers that an [Endpoint] can name.
const (
	providerOpenAI    = "openai"
	providerAnthropic = "anthropic"
	providerOllama    = "ollama"
	providerPlain     = "plain"
)

func (s *Settings) fields() settings.Fields { return settings.Of(s) }

func defaults() Settings {
	return Settings{
		Model:    Endpoint{Provider: providerOpenAI},
		Listen:   "127.0.0.1:8790",
		DSH:      DSHSettings{Memory: "workspace"},
		Safety:   SafetySettings{Region: "auto"},
		Standing: "auto", Sensitive: string(companion.ToOwner),
		Mood: true, Continuity: true, Pictures: true, Diary: true, Tools: true, Trace: "on",
		Review: ReviewSettings{
			Batch: 12, Quiet: 15 * time.Second, MaxWait: time.Minute, Idle: 5 * time.Minute,
			Confirm: "conflicts", Workers: 2, FreezeAfter: 180 * 24 * time.Hour,
		},
	}
}
