package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
	"github.com/companion-go/companion/internal/redact"
)

// Options configures a [Client], [Embedder] or [Reranker]. A nil *Options means all defaults.
type Options struct {
	Key        string            // if empty, no Authorization header is sent
	Provider   Provider          // if empty, guessed from the URL and the model's name
	Header     http.Header       // sent with every call; see also [model.WithHeader]
	Transport  http.RoundTripper // if nil, http.DefaultTransport, which obeys the proxy variables
	FirstToken time.Duration     // the wait for an answer to begin; if 0, three minutes
	Idle       time.Duration     // the wait for each further token; if 0, one minute
	Retries    int               // further attempts after 429, 5xx or a cut; if 0, two; if negative, none
	Batch      int               // the most texts in one embeddings call; if 0, 32

	// ExtraBody is a JSON object whose fields are set in every request, in place of any of the same name.
	// A null removes a field. They are never left out after a refusal.
	ExtraBody string
	// Path follows the base URL in place of the usual route, such as "/reranks" for "/rerank".
	Path string
}

// An endpoint is one route of a provider, with the model to name there.
type endpoint struct {
	url       *url.URL
	name      string
	options   Options
	extra     model.Extra
	transport *call.Transport
	runner    *call.Runner
}

func newEndpoint(baseURL, route, name string, opts *Options) (endpoint, error) {
	e := endpoint{name: strings.TrimSpace(name), options: *cmp.Or(opts, &Options{})}
	base, err := call.BaseURL(baseURL)
	if err != nil {
		return e, err
	}
	if e.name == "" {
		return e, errors.New("the model's name is empty")
	}
	if e.extra, err = call.ExtraBody(e.options.ExtraBody); err != nil {
		return e, err
	}
	if path := strings.Trim(e.options.Path, "/ "); path != "" {
		route = "/" + path
	}
	base.Path = strings.TrimSuffix(base.Path, route) + route // people paste the whole address too
	key := strings.TrimSpace(e.options.Key)
	header := http.Header{}
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	maps.Copy(header, e.options.Header.Clone())
	e.url = base
	e.transport = &call.Transport{Base: e.options.Transport, Header: header, Key: key}
	e.runner = &call.Runner{FirstToken: e.options.FirstToken, Idle: e.options.Idle, Retries: e.options.Retries}
	return e, nil
}

func (e *endpoint) post(ctx context.Context, body any) (*http.Response, error) {
	return e.transport.Post(ctx, e.url, body, e.extra)
}

// exchange makes a call that streams nothing, with retries.
func (e *endpoint) exchange(ctx context.Context, body, answer any) error {
	return e.runner.Do(ctx, func(ctx context.Context) error {
		resp, err := e.post(ctx, body)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		return e.decodeAll(resp.Body, answer)
	})
}

// decodeAll reads a body that is one JSON value.
func (e *endpoint) decodeAll(body io.Reader, v any) error {
	data, err := io.ReadAll(io.LimitReader(body, call.MaxAnswer+1))
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", model.ErrCut, err)
	case len(data) > call.MaxAnswer:
		return call.ErrTooLong
	}
	return e.decode(data, v)
}

var errForeign = fmt.Errorf("%w: it is not in OpenAI's shape; check the model's URL, which usually ends in /v1", model.ErrUnreadable)

// decode reads one JSON body or event, which may report an error in spite of its status.
func (e *endpoint) decode(data []byte, v any) error {
	data = bytes.TrimSpace(data)
	if len(data) > 0 && data[0] != '{' && data[0] != '[' {
		return errForeign
	}
	if !json.Valid(data) {
		return fmt.Errorf("%w in the middle of its JSON", model.ErrCut)
	}
	if err := e.transport.Failure(data); err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%w: %w", model.ErrUnreadable, redact.Mark(err))
	}
	return nil
}
