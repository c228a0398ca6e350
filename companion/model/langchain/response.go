package langchain

import (
	"cmp"
	"reflect"

	"github.com/tmc/langchaingo/llms"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
)

// streamed notes what has come as a stream, and so must not be taken from the response again.
type streamed struct{ text, reasoning bool }

// complete adds the rest of resp to answer. Anthropic's client makes a choice of each block, so all are read.
func (s *streamed) complete(resp *llms.ContentResponse, answer *call.Answer) error {
	var d model.Delta
	for _, choice := range resp.Choices {
		if choice == nil {
			continue
		}
		if !s.text {
			d.Text += choice.Content
		}
		if !s.reasoning {
			d.Reasoning += choice.ReasoningContent
		}
		for _, c := range choice.ToolCalls {
			if c.FunctionCall != nil {
				whole := model.ToolCall{ID: c.ID, Name: c.FunctionCall.Name, Arguments: c.FunctionCall.Arguments}
				d.ToolCalls = append(d.ToolCalls, model.ToolCallDelta{Index: len(d.ToolCalls), ToolCall: whole})
			}
		}
		answer.Finish = cmp.Or(answer.Finish, call.FinishOf(choice.StopReason))
		answer.Usage = cmp.Or(answer.Usage, usageOf(choice.GenerationInfo))
	}
	return answer.Add(d)
}

func usageOf(info map[string]any) model.Usage {
	count := func(keys ...string) int {
		for _, key := range keys {
			if v := reflect.ValueOf(info[key]); v.IsValid() && v.CanConvert(reflect.TypeFor[int]()) && !v.IsZero() {
				return int(v.Convert(reflect.TypeFor[int]()).Int())
			}
		}
		return 0
	}
	// Anthropic counts what its cache read and wrote apart from the input.
	anthropic := count("InputTokens") + count("CacheReadInputTokens") + count("CacheCreationInputTokens")
	return model.Usage{
		Input:     cmp.Or(count("PromptTokens", "input_tokens"), anthropic),
		Cached:    count("PromptCachedTokens", "CachedTokens", "CacheReadInputTokens"),
		Output:    count("CompletionTokens", "OutputTokens", "output_tokens"),
		Reasoning: count("ReasoningTokens", "ThinkingTokens"),
	}
}
