package native

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
	"github.com/companion-go/companion/internal/refusal"
)

// Anthropic is the protocol of Anthropic's /v1/messages.
type Anthropic struct{}

const (
	// answerTokens is the limit of an answer when the request has none. Anthropic insists on one.
	answerTokens = 4096
	// leastBudget is the smallest budget for thinking that Anthropic takes.
	leastBudget = 1024
	// blocksKey holds a message's signed thinking, which has to go back beside its tool calls.
	blocksKey = "thinking_blocks"
)

var budgets = map[model.Effort]int{model.EffortLow: leastBudget, model.EffortMedium: 4096}

func (Anthropic) body(req *model.Request, try *refusal.Try) (object, error) {
	body, messages := object{"max_tokens": cmp.Or(req.MaxTokens, answerTokens)}, req.Messages
	if len(messages) > 0 && messages[0].Role == model.System {
		for _, block := range textBlocks(messages[0]) {
			if try.Offered |= refusal.CacheMark; !try.Without.Has(refusal.CacheMark) {
				block["cache_control"] = object{"type": "ephemeral"}
			}
			body["system"] = []object{block}
		}
		messages = messages[1:]
	}
	var tools []object
	for _, t := range req.Tools {
		if t.Name != "" {
			tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": parameters(t)})
			body["tools"] = tools
		}
	}
	forced := false
	switch choice := gjson.ParseBytes(req.Extra["tool_choice"]); {
	case tools == nil:
	case choice.Str == "none":
		body["tool_choice"] = object{"type": "none"}
	case choice.Str == "required":
		body["tool_choice"], forced = object{"type": "any"}, true
	case choice.IsObject():
		body["tool_choice"], forced = object{"type": "tool", "name": choice.Get("function.name").Str}, true
	}
	if stops := call.Stops(req); len(stops) > 0 {
		body["stop_sequences"] = stops
	}
	// Anthropic takes no sampling beside thinking, and only one of its two kinds.
	switch thinks := setThinking(body, req, try, forced); {
	case thinks:
	case req.Temperature != nil:
		body["temperature"] = min(*req.Temperature, 1)
	case req.TopP != nil:
		body["top_p"] = *req.TopP
	}
	var err error
	body["messages"], err = anthropicMessages(messages)
	return body, err
}

// setThinking asks for adaptive thinking or, of a model that has refused it, for thinking within a budget.
func setThinking(body object, req *model.Request, try *refusal.Try, forcedTool bool) (thinks bool) {
	effort := req.Effort
	switch {
	case effort == model.EffortNone:
		body["thinking"] = object{"type": "disabled"} // some models think unless told not to
		return false
	case effort == "" || forcedTool:
		return false
	case effort == "minimal":
		effort = model.EffortLow
	}
	try.Offered |= refusal.OtherThinking
	budget := cmp.Or(budgets[effort], 16384)
	if req.MaxTokens > 0 {
		budget = min(budget, req.MaxTokens/2)
	} else {
		body["max_tokens"] = answerTokens + budget
	}
	switch {
	case !try.Without.Has(refusal.OtherThinking):
		body["thinking"], body["output_config"] = object{"type": "adaptive"}, object{"effort": effort}
	case budget < leastBudget || len(req.Tools) > 0: // these models want signed thinking back, which clients drop
		return false
	default:
		body["thinking"] = object{"type": "enabled", "budget_tokens": budget}
	}
	return true
}

func textBlocks(m model.Message) []object {
	if strings.TrimSpace(m.Content()) == "" {
		return nil
	}
	return []object{{"type": "text", "text": m.Content()}}
}

// anthropicMessages joins neighbours of one role, since the results of one step's calls must share a message.
func anthropicMessages(in []model.Message) ([]object, error) {
	out := []object{}
	for _, m := range in {
		images, err := call.Images(m)
		if err != nil {
			return nil, err
		}
		var blocks []object
		if m.ToolCalls != nil {
			_ = json.Unmarshal(m.Extra[blocksKey], &blocks) // most clients drop them
		}
		for _, image := range images {
			source := object{"type": "base64", "media_type": image.Type, "data": image.Data}
			blocks = append(blocks, object{"type": "image", "source": source})
		}
		blocks = append(blocks, textBlocks(m)...)
		for _, c := range m.ToolCalls {
			blocks = append(blocks, object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": asObject(c.Arguments, "{}")})
		}
		if m.Role == model.ToolResult {
			result := object{"type": "tool_result", "tool_use_id": m.ToolCallID, "content": m.Content()}
			if images != nil {
				result["content"] = blocks
			}
			m.Role, blocks = model.User, []object{result}
		}
		switch last := len(out) - 1; {
		case blocks == nil:
		case last >= 0 && out[last]["role"] == m.Role:
			out[last]["content"] = append(out[last]["content"].([]object), blocks...)
		default:
			out = append(out, object{"role": m.Role, "content": blocks})
		}
	}
	return out, nil
}

func (Anthropic) reader(answer *call.Answer) func(gjson.Result) (bool, error) {
	var block gjson.Result // the one that is open
	var thinking, signature strings.Builder
	var hasArguments bool
	counts := map[string]int{}
	return func(event gjson.Result) (bool, error) {
		var d model.Delta
		piece := func(c model.ToolCall) {
			d.ToolCalls = []model.ToolCallDelta{{Index: int(event.Get("index").Int()), ToolCall: c}}
		}
		switch delta := event.Get("delta"); event.Get("type").Str {
		case "message_start", "message_delta":
			answer.Model = cmp.Or(event.Get("message.model").Str, answer.Model)
			answer.Finish = cmp.Or(call.FinishOf(delta.Get("stop_reason").Str), answer.Finish)
			for _, usage := range []gjson.Result{event.Get("message.usage"), event.Get("usage")} {
				for key, n := range usage.Map() {
					counts[key] = max(counts[key], int(n.Int()))
				}
			}
			// Anthropic counts what its cache read and wrote apart from the input.
			cached := counts["cache_read_input_tokens"]
			answer.Usage = model.Usage{
				Input: counts["input_tokens"] + counts["cache_creation_input_tokens"] + cached, Cached: cached,
				Output: counts["output_tokens"],
			}
		case "content_block_start":
			block, hasArguments = event.Get("content_block"), false
			thinking.Reset()
			signature.Reset()
			if d.Text = block.Get("text").Str; block.Get("type").Str == "tool_use" {
				piece(model.ToolCall{ID: block.Get("id").Str, Name: block.Get("name").Str})
			}
		case "content_block_delta":
			d.Text, d.Reasoning = delta.Get("text").Str, delta.Get("thinking").Str
			thinking.WriteString(d.Reasoning)
			if signature.WriteString(delta.Get("signature").Str); signature.Len() > call.MaxAnswer {
				return false, call.ErrTooLong
			}
			if arguments := delta.Get("partial_json").Str; arguments != "" && block.Get("type").Str == "tool_use" {
				hasArguments = true
				piece(model.ToolCall{Arguments: arguments})
			}
		case "content_block_stop":
			switch kind := block.Get("type").Str; {
			case kind == "tool_use" && !hasArguments:
				piece(model.ToolCall{Arguments: cmp.Or(block.Get("input").Raw, "{}")})
			case kind == "thinking":
				signed, _ := json.Marshal([]object{{"type": kind, "thinking": thinking.String(), "signature": signature.String()}})
				d.Extra = model.Extra{blocksKey: signed}
			case kind == "redacted_thinking":
				d.Extra = model.Extra{blocksKey: json.RawMessage("[" + block.Raw + "]")}
			}
		case "message_stop":
			return true, nil
		}
		return false, answer.Add(d)
	}
}
