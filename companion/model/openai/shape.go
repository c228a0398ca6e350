package openai

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
)

// shape returns a copy of req, spelt for an endpoint with these quirks.
func (q quirks) shape(req *model.Request) *model.Request {
	body := *req
	body.Messages = slices.Clone(req.Messages)
	body.Extra = with(req.Extra, "stream", `true`)
	delete(body.Extra, "stream_options")
	if !q.has(noStreamOptions) {
		body.Extra["stream_options"] = json.RawMessage(`{"include_usage":true}`)
	}
	if q.has(completionTokens) && body.MaxTokens > 0 {
		body.Extra["max_completion_tokens"] = json.RawMessage(strconv.Itoa(body.MaxTokens))
		body.MaxTokens = 0
	}
	if q.has(oneSystem) && hasLateSystem(body.Messages) {
		body.Messages = call.OneSystem(body.Messages)
	}
	q.shapeJSON(&body)
	q.shapeReasoning(&body)
	if q.has(thinkingSwitch) {
		q.shapeDeepSeek(&body)
	} else {
		q.shapeEffort(&body)
	}
	if q.has(noEffort) {
		body.Effort = ""
	}
	return &body
}

// with returns a copy of extra that has one more field.
func with(extra model.Extra, key, value string) model.Extra {
	out := make(model.Extra, len(extra)+1)
	maps.Copy(out, extra)
	out[key] = json.RawMessage(value)
	return out
}

func hasLateSystem(messages []model.Message) bool {
	return len(messages) > 1 && slices.ContainsFunc(messages[1:], func(m model.Message) bool { return m.Role == model.System })
}

func (q quirks) shapeJSON(body *model.Request) {
	format := body.JSON
	if format == nil || format.Schema != nil && !q.has(noSchema|noJSONMode) {
		return
	}
	// JSON mode is refused unless the prompt names it.
	named := slices.ContainsFunc(body.Messages, func(m model.Message) bool {
		return strings.Contains(strings.ToLower(m.Content()), "json")
	})
	if format.Schema != nil || !named {
		body.Messages = call.AskForJSON(body.Messages, format)
	}
	body.JSON = &model.Format{Extra: format.Extra}
	if q.has(noJSONMode) {
		body.JSON = nil
	}
}

// shapeReasoning spells the reasoning of earlier turns.
func (q quirks) shapeReasoning(body *model.Request) {
	if !q.has(noReasoning | reasoningKey) {
		return
	}
	for i, m := range body.Messages {
		if q.has(noReasoning) {
			m.Extra = maps.Clone(m.Extra)
			delete(m.Extra, "reasoning_content")
		} else if m.Reasoning != "" {
			quoted, _ := json.Marshal(m.Reasoning) // a string always encodes
			m.Extra = with(m.Extra, "reasoning", string(quoted))
		}
		m.Reasoning = ""
		body.Messages[i] = m
	}
}

// switchesThinking reports whether the caller sets thinking in some provider's own words, which win over ours.
func switchesThinking(body *model.Request) bool {
	return body.Extra["thinking"] != nil || body.Extra["enable_thinking"] != nil || body.Extra["reasoning"] != nil ||
		strings.Contains(string(body.Extra["chat_template_kwargs"]), "thinking")
}

func (q quirks) shapeEffort(body *model.Request) {
	switch {
	case body.Effort == model.EffortMax:
		body.Effort = model.EffortHigh
	case body.Effort != model.EffortNone:
	case switchesThinking(body):
		body.Effort = ""
	case q.has(templateSwitch) && !q.has(noSwitch) && body.Extra["chat_template_kwargs"] == nil:
		body.Extra["chat_template_kwargs"] = json.RawMessage(`{"enable_thinking":false}`)
	}
}

var deepSeekEffort = map[model.Effort]model.Effort{
	"minimal": model.EffortLow, model.EffortMedium: model.EffortHigh, "xhigh": model.EffortMax,
}

func unreasoned(m model.Message) bool { return m.Role == model.Assistant && m.Reasoning == "" }

// lacksReasoning reports whether req has tools, and an earlier reply without its reasoning.
func lacksReasoning(req *model.Request) bool {
	return len(req.Tools) > 0 && slices.ContainsFunc(req.Messages, unreasoned)
}

// shapeDeepSeek keeps DeepSeek's rule: while it thinks and has tools, every earlier turn must bring its reasoning.
func (q quirks) shapeDeepSeek(body *model.Request) {
	missing := lacksReasoning(body)
	own := body.Extra["thinking"] != nil
	off := !own && (body.Effort == model.EffortNone || body.Effort == "" && missing) || missing && q.has(noBlankReasoning)
	if nearest, ok := deepSeekEffort[body.Effort]; ok {
		body.Effort = nearest
	}
	if off || body.Effort == model.EffortNone {
		body.Effort = ""
	}
	if off && !q.has(noSwitch) {
		body.Extra["thinking"] = json.RawMessage(`{"type":"disabled"}`)
	}
	if !missing || q.has(noReasoning) {
		return
	}
	for i, m := range body.Messages {
		if unreasoned(m) {
			body.Messages[i].Extra = with(m.Extra, "reasoning_content", `""`)
		}
	}
}
