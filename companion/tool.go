package companion

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/internal/tools"
	"github.com/companion-go/companion/memory"
)

const (
	toolTimeout      = time.Minute
	toolResultTokens = 8000 // the most of a result that the model sees
)

var toolName = regexp.MustCompile(`^[\w-]{1,64}$`)

// A Tool is a Go function that the engine runs for the model. Make one with [NewTool].
type Tool struct {
	definition model.Tool
	run        func(ctx context.Context, turn TurnInfo, arguments string) (string, error)
}

// NewTool returns a tool whose arguments are the fields of the struct In. A field's jsonschema tag describes it,
// and a field without omitempty or omitzero is required. Arguments that do not fit are refused before run is called.
//
// The model reads a string result as it is and any other as JSON, up to 8,000 tokens. It reads the text of an
// error too, and goes on. A call has one minute. If a failed turn is tried again, its tools run again.
//
// NewTool panics if In has no JSON schema, or if name is a memory tool's or is not 1 to 64 letters, digits, _ and -.
func NewTool[In, Out any](name, description string, run func(ctx context.Context, turn TurnInfo, in In) (Out, error)) Tool {
	schema, parameters, err := schemaOf[In]()
	if !toolName.MatchString(name) || tools.Has(name) {
		err = errors.New("that name cannot be used")
	}
	if err != nil {
		panic(fmt.Sprintf("companion.NewTool(%q): %v", name, err))
	}
	definition := model.Tool{Name: name, Description: description, Parameters: parameters}
	return Tool{definition, func(ctx context.Context, turn TurnInfo, arguments string) (string, error) {
		var fields map[string]any
		var in In
		data := []byte(cmp.Or(arguments, "{}"))
		if err := cmp.Or(json.Unmarshal(data, &fields), schema.Validate(fields), json.Unmarshal(data, &in)); err != nil {
			return "", fmt.Errorf("%w: %w", tools.ErrCall, err)
		}
		out, err := run(ctx, turn, in)
		if text, ok := any(out).(string); ok || err != nil {
			return text, err
		}
		data, err = json.Marshal(out)
		return string(data), err
	}}
}

func schemaOf[In any]() (*jsonschema.Resolved, json.RawMessage, error) {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		return nil, nil, err
	}
	if schema.Type != "object" {
		return nil, nil, errors.New("the arguments must be a struct")
	}
	parameters, err := json.Marshal(schema)
	if err != nil {
		return nil, nil, err
	}
	resolved, err := schema.Resolve(nil)
	return resolved, parameters, err
}

// toolDefinitions returns the definitions of the caller's tools.
func (e *Engine) toolDefinitions() (all []model.Tool) {
	for _, t := range e.opts.Tools {
		all = append(all, t.definition)
	}
	return all
}

// callerTools returns the definitions of the caller's tools and the client's.
func (e *Engine) callerTools(s setting) []model.Tool {
	if s.in.Request == nil {
		return e.toolDefinitions()
	}
	return append(e.toolDefinitions(), s.in.Request.Tools...)
}

// runTool answers one call to a tool of the caller's or a memory tool. A failure is worded for the model too.
func (e *Engine) runTool(ctx context.Context, s turnState, call model.ToolCall) (r tools.Result, err error) {
	i := slices.IndexFunc(e.opts.Tools, func(t Tool) bool { return t.definition.Name == call.Name && t.run != nil })
	if i < 0 && call.Name == tools.Crisis {
		r.Text, err = e.markCrisis(ctx, s.Keep)
		return r, err
	}
	if i < 0 && (tools.Has(call.Name) || call.Name == tools.Change && s.Search.Changes || tools.Reminds(call.Name) && s.Search.Reminders) {
		return e.runMemoryTool(ctx, s, call)
	} else if i < 0 {
		err = fmt.Errorf("%w: there is no tool of that name", tools.ErrCall)
		return tools.Result{Text: err.Error()}, err
	}
	text, err := guard(ctx, toolTimeout, func(ctx context.Context) (string, error) {
		return e.opts.Tools[i].run(ctx, s.Keep.info(), call.Arguments)
	})
	if err != nil {
		text = "The tool failed: " + err.Error()
	}
	return tools.Result{Text: cmp.Or(tokens.Head(text, toolResultTokens), "Done.")}, err
}

func (e *Engine) runMemoryTool(ctx context.Context, s turnState, call model.ToolCall) (tools.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, recallTimeout)
	defer cancel()
	var result tools.Result
	err := errNoStore
	switch {
	case e.store == nil:
	case call.Name == tools.Change:
		result, err = e.changeMemory(ctx, s.Keep, call.Arguments)
	case tools.Reminds(call.Name):
		result, err = e.runReminderTool(ctx, s.Keep, call)
	default:
		box := tools.Box{Store: e.store, Recall: e.recall, Library: e.library, Fiction: s.Keep.Fiction, Sensitive: s.Search.Sensitive,
			View: s.Keep.View, Query: e.query(s.Search, s.Keep.Time)}
		result, err = box.Run(ctx, call.Name, call.Arguments)
	}
	if err == nil {
		err = e.noteLabels(ctx, s.Keep, result.Labels)
	}
	switch {
	case errors.Is(err, tools.ErrCall):
		return tools.Result{Text: err.Error()}, err
	case err != nil && !tools.Has(call.Name):
		return tools.Result{Text: "Memory is unavailable just now. Tell the user that this may not have been done."}, err
	case err != nil:
		return tools.Result{Text: "Memory is unavailable just now. Answer without it."}, err
	}
	e.touch(s.Keep.View, result.Used)
	return result, nil
}

func (e *Engine) changeMemory(ctx context.Context, x exchange, arguments string) (tools.Result, error) {
	changer := tools.Changer{Store: e.store, View: x.View, Confirm: e.opts.ReviewedOnly, Now: e.opts.Now()}
	if x.Placed != nil {
		changer.Turn = *x.Placed
		changer.Turn.Basis = &memory.Basis{Forgets: x.Forgets}
	} else if len(x.History.Said) > 0 {
		return tools.Result{}, errBehind
	}
	return changer.Run(ctx, arguments)
}

// guard runs a caller's function under a deadline, and turns its panic into an error.
// A function that ignores the deadline is left behind.
func guard[T any](ctx context.Context, limit time.Duration, run func(context.Context) (T, error)) (zero T, _ error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("panic: %v", p)
			}
			done <- err
		}()
		value, err = run(ctx)
	}()
	select {
	case err := <-done:
		return value, err
	case <-time.After(limit + limit/10):
		return zero, context.DeadlineExceeded
	}
}
