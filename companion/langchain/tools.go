package langchain

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	agenttools "github.com/tmc/langchaingo/tools"

	"github.com/companion-go/companion/internal/tools"
)

// inputs says what each tool makes of the one string that an agent gives it.
var inputs = map[string]struct{ parameter, description string }{
	tools.Recall:   {"query", " Input: keywords, in the user's language."},
	tools.Read:     {"id", ` Input: the id, or {"id":"...","original":true}.`},
	tools.Profile:  {"", " It needs no input."},
	tools.Remember: {"text", " Input: the fact, in the user's words."},
	tools.List:     {"about", ` Input: a name, or {"from":"2026-11-01","to":"2026-11-30"}.`},
}

// Tools returns recall_memory, read_memory, read_profile, remember and list_memories, in that order.
// Each takes plain text or a
// JSON object of its parameters. A mistake in the input is the tool's answer, not an error, so the agent can try again.
func (m *Memory) Tools() []agenttools.Tool {
	var all []agenttools.Tool
	for _, d := range m.kit.Definitions() {
		all = append(all, tool{m, d.Name, d.Description + inputs[d.Name].description})
	}
	i := slices.IndexFunc(all, func(t agenttools.Tool) bool { return t.Name() == tools.List })
	return slices.Concat(all[:i], all[i+1:], all[i:i+1])
}

type tool struct {
	memory            *Memory
	name, description string
}

func (t tool) Name() string        { return t.name }
func (t tool) Description() string { return t.description }

func (t tool) Call(ctx context.Context, input string) (string, error) {
	if input = strings.TrimSpace(input); !strings.HasPrefix(input, "{") || !json.Valid([]byte(input)) {
		var unquoted string
		if json.Unmarshal([]byte(input), &unquoted) == nil { // models often quote an action's input
			input = unquoted
		}
		if t.name == tools.Read {
			input = strings.TrimPrefix(input, "id=") // as recall_memory lists it
		}
		arguments, _ := json.Marshal(map[string]string{inputs[t.name].parameter: input}) // strings cannot fail
		input = string(arguments)
	}
	text, err := t.memory.kit.Run(ctx, t.memory.view, t.name, input)
	if errors.Is(err, tools.ErrCall) {
		return err.Error(), nil
	}
	return text, err
}
