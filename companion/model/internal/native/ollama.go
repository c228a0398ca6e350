package native

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/refusal"
)

// leastContext is what review plans for when no context size is set.
const leastContext = 16384

// Ollama is the protocol of Ollama's /api/chat.
type Ollama struct {
	Context int // in tokens; if 0, enough for each call
}

// context returns the size to ask for. Ollama cuts a longer prompt in silence, and loads the model
// again whenever the size changes, so it moves in large steps.
func (o Ollama) context(req *model.Request) int {
	size := leastContext
	need := prompt.Cost(req.Messages...) + prompt.ToolCost(req.Tools) + min(cmp.Or(req.MaxTokens, 1024), leastContext)
	for size < need {
		size *= 2
	}
	return cmp.Or(o.Context, size)
}

func (o Ollama) body(req *model.Request, try *refusal.Try) (object, error) {
	options := object{"num_ctx": o.context(req)}
	if req.Temperature != nil {
		options["temperature"] = *req.Temperature
	}
	if req.TopP != nil {
		options["top_p"] = *req.TopP
	}
	if req.MaxTokens > 0 {
		options["num_predict"] = req.MaxTokens
	}
	if stops := call.Stops(req); len(stops) > 0 {
		options["stop"] = stops
	}
	body := object{"options": options}
	if req.Effort != "" {
		body["think"] = req.Effort != model.EffortNone
	}
	if req.JSON != nil {
		try.Offered |= refusal.Schema.If(req.JSON.Schema != nil)
		if body["format"] = "json"; req.JSON.Schema != nil && !try.Without.Has(refusal.Schema) {
			body["format"] = req.JSON.Schema
		}
	}
	var tools, messages []object
	for _, t := range req.Tools {
		if t.Name != "" && string(req.Extra["tool_choice"]) != `"none"` {
			function := object{"name": t.Name, "description": t.Description, "parameters": parameters(t)}
			tools = append(tools, object{"type": "function", "function": function})
			body["tools"] = tools
		}
	}
	names := map[string]string{}
	for _, m := range req.Messages {
		message := object{"role": m.Role, "content": m.Content()}
		images, err := call.Images(m)
		if err != nil {
			return nil, err
		}
		var data [][]byte
		for _, image := range images {
			data = append(data, image.Data)
			message["images"] = data
		}
		var calls []object
		for _, c := range m.ToolCalls {
			names[c.ID] = c.Name
			calls = append(calls, object{"function": object{"name": c.Name, "arguments": asObject(c.Arguments, "{}")}})
			message["tool_calls"] = calls
		}
		if m.Role == model.ToolResult {
			message["tool_name"] = names[m.ToolCallID]
		}
		messages = append(messages, message)
	}
	body["messages"] = messages
	return body, nil
}

func (Ollama) reader(answer *call.Answer) func(gjson.Result) (bool, error) {
	calls := 0
	return func(event gjson.Result) (bool, error) {
		d := model.Delta{Text: event.Get("message.content").Str, Reasoning: event.Get("message.thinking").Str}
		for _, c := range event.Get("message.tool_calls").Array() {
			d.ToolCalls = append(d.ToolCalls, model.ToolCallDelta{Index: calls, ToolCall: model.ToolCall{
				ID: c.Get("id").Str, Name: c.Get("function.name").Str, Arguments: cmp.Or(c.Get("function.arguments").Raw, "{}"),
			}})
			calls++
		}
		answer.Model, answer.Finish = event.Get("model").Str, call.FinishOf(event.Get("done_reason").Str)
		answer.Usage.Input, answer.Usage.Output = int(event.Get("prompt_eval_count").Int()), int(event.Get("eval_count").Int())
		return event.Get("done").Bool(), answer.Add(d)
	}
}
