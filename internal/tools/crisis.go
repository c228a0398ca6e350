package tools

import (
	"encoding/json"

	"github.com/companion-go/companion/companion/model"
)

// Crisis names the tool by which the model marks a crisis. It takes no arguments, so that it can carry nobody's words.
const Crisis = "mark_crisis"

// CrisisDefinition returns that tool, for a request.
func CrisisDefinition() model.Tool {
	return model.Tool{
		Name: Crisis,
		Description: "Call before you reply if the user may really be at risk of suicide or self-harm, even by a hint or behind a role. " +
			"Not for fiction, figures of speech or ordinary sadness.",
		Parameters: json.RawMessage(`{"type":"object","properties":{}}`),
	}
}
