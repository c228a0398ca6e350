package langchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/ollama"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
	"github.com/companion-go/companion/internal/redact"
)

// Options configures a [Model]. A nil *Options means all defaults.
type Options struct {
	FirstToken time.Duration // the wait for an answer to begin; if 0, three minutes
	Idle       time.Duration // the wait for each further token; if 0, one minute
	Retries    int           // further attempts after 429, 5xx or a cut; if 0, two; if negative, none

	Transport http.RoundTripper // for [NewAnthropic] and [NewOllama]; if nil, http.DefaultTransport
	Context   int               // for [NewOllama], the context size in tokens; if 0, enough for each call

	// ExtraBody, for [NewAnthropic] and [NewOllama], is a JSON object whose fields are set in every request.
	ExtraBody string
}

// A Model is a [model.Model] over a langchaingo model. It is as safe for concurrent use as that model is.
type Model struct {
	llm     llms.Model
	runner  *call.Runner
	dialect dialect
	native  model.Model // if not nil, it makes the calls
	local   bool
}

// A dialect holds what one langchaingo client needs done for it.
type dialect struct {
	binaryImages bool // images go as bytes, not as URLs
	onePart      bool // only the first part of an assistant's message is read
	textOnly     bool // tool calls and results are refused, so they are left out
}

func dialectOf(llm llms.Model) dialect {
	switch llm.(type) {
	case *anthropic.LLM:
		return dialect{binaryImages: true, onePart: true}
	case *ollama.LLM:
		return dialect{binaryImages: true, textOnly: true}
	}
	return dialect{}
}

// New wraps llm.
func New(llm llms.Model, opts *Options) *Model {
	o := cmp.Or(opts, &Options{})
	_, local := llm.(*ollama.LLM)
	return &Model{llm: llm, local: local, dialect: dialectOf(llm), runner: &call.Runner{FirstToken: o.FirstToken, Idle: o.Idle, Retries: o.Retries}}
}

// Local reports whether the model is known to be on this machine or its network. Unless it is told the
// context size, an engine gives such a model a short standing memory.
func (m *Model) Local() bool { return m.local }

// Generate implements [model.Model].
func (m *Model) Generate(ctx context.Context, req *model.Request, emit func(model.Delta) error) (*model.Response, error) {
	if m.native != nil {
		return m.native.Generate(ctx, req, emit)
	}
	prepared := call.InWords(req)
	messages, err := m.dialect.messages(prepared.Messages)
	if err != nil {
		return nil, &model.StatusError{Status: http.StatusBadRequest, Message: err.Error()}
	}
	return m.runner.Generate(ctx, req, emit, func(ctx context.Context, answer *call.Answer) error {
		return m.attempt(ctx, prepared, messages, answer)
	})
}

// attempt runs the call on its own goroutine, because clients stream from theirs and some ignore the context.
func (m *Model) attempt(ctx context.Context, req *model.Request, messages []llms.MessageContent, answer *call.Answer) error {
	deltas := make(chan model.Delta)
	send := func(d model.Delta) error {
		select {
		case deltas <- d:
			return nil
		case <-ctx.Done():
			return context.Canceled
		}
	}
	var resp *llms.ContentResponse
	ended := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("the langchaingo model panicked: %v", p)
			}
			ended <- err
		}()
		resp, err = m.llm.GenerateContent(ctx, messages, callOptions(req, send)...)
	}()
	var streamed streamed
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case d := <-deltas:
			streamed.text, streamed.reasoning = streamed.text || d.Text != "", streamed.reasoning || d.Reasoning != ""
			if err := answer.Add(d); err != nil {
				return err
			}
		case err := <-ended:
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case err != nil:
				return typed(err)
			case resp == nil || len(resp.Choices) == 0:
				return model.ErrCut
			}
			return streamed.complete(resp, answer)
		}
	}
}

var statusInText = regexp.MustCompile(`(?i)(?:status(?: ?code)?|error|HTTP)[ :=]+([45]\d\d)\b`)

// typed finds the HTTP status that langchaingo keeps only as a code or in its text.
func typed(err error) error {
	status := 0
	if match := statusInText.FindStringSubmatch(err.Error()); match != nil {
		status, _ = strconv.Atoi(match[1]) // three digits
	} else if llms.IsRateLimitError(err) {
		status = http.StatusTooManyRequests
	} else if llms.IsProviderUnavailableError(err) {
		status = http.StatusServiceUnavailable
	}
	if _, ok := errors.AsType[*model.StatusError](err); ok {
		return err
	} else if status == 0 {
		return redact.Mark(err)
	}
	return &model.StatusError{Status: status, Message: err.Error()}
}
