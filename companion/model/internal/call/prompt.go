package call

import (
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
)

// OneSystem returns messages with the leading system messages joined, and later ones given to the user.
func OneSystem(messages []model.Message) []model.Message {
	var lead []string
	for len(messages) > 0 && messages[0].Role == model.System {
		lead, messages = append(lead, messages[0].Content()), messages[1:]
	}
	var out []model.Message
	if lead != nil {
		out = append(out, model.Message{Role: model.System, Text: strings.Join(lead, "\n\n")})
	}
	for _, m := range messages {
		if m.Role == model.System {
			m.Role = model.User
		}
		out = append(out, m)
	}
	return out
}

// AskForJSON returns messages whose system message asks in words for what a provider cannot enforce.
func AskForJSON(messages []model.Message, format *model.Format) []model.Message {
	ask := "Answer with one JSON object and nothing else."
	if format.Schema != nil {
		ask += " It must match this JSON Schema: " + string(format.Schema)
	}
	if len(messages) > 0 && messages[0].Role == model.System {
		ask, messages = messages[0].Content()+"\n\n"+ask, messages[1:]
	}
	return slices.Concat([]model.Message{{Role: model.System, Text: ask}}, messages)
}
