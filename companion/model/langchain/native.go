package langchain

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/companion-go/companion/companion/model/internal/call"
	"github.com/companion-go/companion/companion/model/internal/native"
)

// NewAnthropic returns the model called name behind Anthropic's messages API at baseURL,
// such as https://api.anthropic.com/v1. It makes no call. The system message is marked for Anthropic's prompt cache.
func NewAnthropic(baseURL, name, key string, opts *Options) (*Model, error) {
	if key = strings.TrimSpace(key); key == "" {
		return nil, errors.New("an Anthropic model needs a name and an API key")
	}
	header := http.Header{"X-Api-Key": {key}, "Anthropic-Version": {"2023-06-01"}}
	return newNative(native.Anthropic{}, baseURL, "/v1/messages", name, header, opts)
}

// NewOllama returns the model called name behind Ollama's own API at baseURL, such as
// http://127.0.0.1:11434. Unlike Ollama's /v1, it can set the context size. It makes no call.
func NewOllama(baseURL, name string, opts *Options) (*Model, error) {
	return newNative(native.Ollama{Context: cmp.Or(opts, &Options{}).Context}, baseURL, "/api/chat", name, nil, opts)
}

func newNative(p native.Protocol, baseURL, route, name string, header http.Header, opts *Options) (*Model, error) {
	o := cmp.Or(opts, &Options{})
	address, err := call.BaseURL(baseURL)
	if err != nil {
		return nil, err
	}
	if name = strings.TrimSpace(name); name == "" {
		return nil, errors.New("the model's name is empty")
	}
	extra, err := call.ExtraBody(o.ExtraBody)
	if err != nil {
		return nil, err
	}
	for _, end := range []string{route, "/v1", "/api"} {
		// Only Ollama's route begins with /api; elsewhere it is part of a gateway's address.
		if end != "/api" || strings.HasPrefix(route, end) {
			address.Path = strings.TrimSuffix(address.Path, end)
		}
	}
	address.Path += route
	m := New(nil, opts)
	m.local = call.Local(address)
	m.native = &native.Client{Protocol: p, URL: address, Name: name, Extra: extra, Runner: m.runner,
		Transport: &call.Transport{Base: o.Transport, Header: header, Key: header.Get("X-Api-Key")}}
	return m, nil
}
