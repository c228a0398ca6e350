package app

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/internal/settings"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/langchain"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/recall"
)

// models are the clients that the settings ask for. One that is not set, or set wrongly, is nil.
type models struct {
	chat, aux, vision model.Model
	embedder          recall.Embedder
	reranker          recall.Reranker
	hub               companion.Hub
	problems          map[string]error // by the settings' group: why one that was asked for is missing
	searchKeys        [2]string        // of the embedder and the reranker
}

// connect makes the clients. It makes no call. A key goes only to the address that it was set for.
func (c *Config) connect() models {
	m := models{problems: map[string]error{}}
	m.chat, m.problems["model"] = c.chatModel("model", c.Model)
	m.aux, m.problems["aux"] = c.chatModel("aux", c.Aux)
	m.vision, m.problems["vision"] = c.chatModel("vision", c.Vision)
	m.embedder, m.searchKeys[0], m.problems["embed"] = searchClient[recall.Embedder](c, "embed", c.Embed, openai.NewEmbedder)
	m.reranker, m.searchKeys[1], m.problems["rerank"] = searchClient[recall.Reranker](c, "rerank", c.Rerank, openai.NewReranker)
	m.hub, m.problems["hub"] = c.connectHub()
	return m
}

// providerURLs are the addresses that choosing a provider stands for.
var providerURLs = map[string]string{providerAnthropic: "https://api.anthropic.com/v1", providerOllama: "http://127.0.0.1:11434"}

func (e Endpoint) address() string { return cmp.Or(e.URL, providerURLs[e.Provider]) }

func (c *Config) chatModel(group string, e Endpoint) (model.Model, error) {
	if e.URL == "" && e.Name == "" {
		return nil, nil
	}
	key, err := c.key(group, e)
	if err == nil && group != "model" && (e.address() == "" || e.address() == c.Model.address()) {
		e.URL, e.Provider = c.Model.URL, cmp.Or(e.Provider, c.Model.Provider)
		if key == "" {
			key, err = c.key("model", c.Model)
		}
	}
	if err = cmp.Or(err, c.complete(group, e)); err != nil {
		return nil, err
	}
	var m model.Model
	switch e.Provider {
	case providerAnthropic:
		m, err = langchain.NewAnthropic(e.address(), e.Name, key, &langchain.Options{ExtraBody: e.ExtraBody})
	case providerOllama:
		m, err = langchain.NewOllama(e.address(), e.Name, &langchain.Options{Context: c.Context, ExtraBody: e.ExtraBody})
	case providerPlain:
		m, err = openai.New(e.URL, e.Name, &openai.Options{Key: key, ExtraBody: e.ExtraBody, Provider: openai.Plain})
	default:
		m, err = openai.New(e.URL, e.Name, &openai.Options{Key: key, ExtraBody: e.ExtraBody})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", group, err)
	}
	return m, nil
}

// searchClient makes the embedder or the reranker, as the interface I that *C implements.
func searchClient[I, C any](c *Config, group string, e Endpoint, connect func(url, name string, opts *openai.Options) (*C, error)) (none I, key string, err error) {
	if e.URL == "" && e.Name == "" {
		return none, "", nil
	}
	key, err = c.key(group, e)
	if err = cmp.Or(err, c.complete(group, e)); err != nil {
		return none, "", err
	}
	client, err := connect(e.URL, e.Name, &openai.Options{Key: key, ExtraBody: e.ExtraBody, Path: e.Path})
	if err != nil {
		return none, "", fmt.Errorf("%s: %w", group, err)
	}
	return any(client).(I), key, nil
}

// EmbedModel names the stored vectors. Another passage prefix gives other vectors, which are then made anew.
func (c *Config) EmbedModel() string {
	if c.Embed.PassagePrefix == "" {
		return c.Embed.Name
	}
	return fmt.Sprintf("%s %.4x", c.Embed.Name, sha256.Sum256([]byte(c.Embed.PassagePrefix)))
}

// complete names the half of an endpoint that is missing.
func (c *Config) complete(group string, e Endpoint) error {
	missing := group + ".url"
	if e.address() != "" {
		if missing = group + ".name"; e.Name != "" {
			return nil
		}
	}
	return fmt.Errorf(c.Text("%[1]s is not set: set %[2]s, or run `companion config set %[1]s VALUE`"), missing, settings.EndpointVariables[missing])
}

// noModel says what to set when there is no chat model.
func (c *Config) noModel() error {
	return errors.New(c.Text("no chat model is set: set COMPANION_MODEL_URL (such as https://api.deepseek.com/v1), COMPANION_MODEL and COMPANION_API_KEY, " +
		"or run `companion config set` for model.url, model.name and model.key_env"))
}
