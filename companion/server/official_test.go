//go:build integration

package server_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"testing"

	"github.com/matryer/is"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

// The official client takes minutes to compile, hence the build tag.
func TestOfficialClient(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	s := serve(t, modeltest.NewModel(
		modeltest.Reply{Text: "早呀", Usage: model.Usage{Input: 9, Cached: 4, Output: 3}},
		modeltest.Reply{Chunks: []string{"我", "查查"}, ToolCalls: modeltest.Call("weather", `{"city":"厦门"}`).ToolCalls, Usage: model.Usage{Input: 5}},
		modeltest.Say("晴天"),
		modeltest.Reply{Text: "半", Cut: true},
	), nil)
	client := openai.NewClient(option.WithBaseURL(s.url+"/v1"), option.WithAPIKey(token))

	models, err := client.Models.List(ctx)
	is.NoErr(err)
	params := openai.ChatCompletionNewParams{
		Model:    models.Data[0].ID,
		Messages: []openai.ChatCompletionMessageParamUnion{openai.DeveloperMessage("Be brief."), openai.UserMessage("早")},
	}
	answer, err := client.Chat.Completions.New(ctx, params)
	is.NoErr(err)
	is.Equal(answer.Choices[0].Message.Content, "早呀")
	is.Equal(answer.Usage.PromptTokensDetails.CachedTokens, int64(4))

	stream := func() (openai.ChatCompletionAccumulator, error) {
		var whole openai.ChatCompletionAccumulator
		chunks := client.Chat.Completions.NewStreaming(ctx, params)
		for chunks.Next() {
			is.True(whole.AddChunk(chunks.Current()))
		}
		return whole, chunks.Err()
	}
	params.Messages = append(params.Messages, answer.Choices[0].Message.ToParam(), openai.UserMessage("厦门天气怎样"))
	params.Tools = []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "weather"})}
	params.StreamOptions.IncludeUsage = openai.Bool(true)
	whole, err := stream()
	is.NoErr(err)
	message := whole.Choices[0].Message
	is.Equal(message.Content, "我查查")
	is.Equal(message.ToolCalls[0].Function.Arguments, `{"city":"厦门"}`)
	is.Equal(whole.Usage.PromptTokens, int64(5))

	params.Messages = append(params.Messages, message.ToParam(), openai.ToolMessage("sunny", message.ToolCalls[0].ID))
	whole, err = stream()
	is.NoErr(err)
	is.Equal(whole.Choices[0].Message.Content, "晴天")

	_, err = stream()
	is.True(err != nil) // a cut stream is no short answer
	_, err = client.Chat.Completions.New(ctx, params, option.WithAPIKey("wrong"))
	refusal, ok := errors.AsType[*openai.Error](err)
	is.True(ok)
	is.Equal([]any{refusal.StatusCode, refusal.Code}, []any{http.StatusUnauthorized, "invalid_api_key"})
}

func TestOfficialClientResponses(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	s := serve(t, modeltest.NewModel(modeltest.Call("weather", `{"city":"厦门"}`), modeltest.Reply{Chunks: []string{"晴", "天"}}), nil)
	client := openai.NewClient(option.WithBaseURL(s.url+"/v1"), option.WithAPIKey(token))
	params := responses.ResponseNewParams{Model: "companion", Tools: []responses.ToolUnionParam{responses.ToolParamOfFunction("weather", nil, false)}}
	params.Input.OfInputItemList = append(params.Input.OfInputItemList, responses.ResponseInputItemParamOfMessage("厦门天气怎样", "user"))
	first, err := client.Responses.New(ctx, params)
	is.NoErr(err)
	call := first.Output[0].AsFunctionCall()
	is.Equal(call.Arguments, `{"city":"厦门"}`)

	params.Input.OfInputItemList = append(params.Input.OfInputItemList,
		responses.ResponseInputItemParamOfFunctionCall(call.Arguments, call.CallID, call.Name))
	output := []byte(`{"type":"function_call_output","call_id":"` + call.CallID + `","output":"sunny"}`)
	events := client.Responses.NewStreaming(ctx, params, option.WithJSONSet("input.-1", json.RawMessage(output)))
	streamed, whole := "", ""
	for events.Next() {
		switch event := events.Current(); event.Type {
		case "response.output_text.delta":
			streamed += event.Delta
		case "response.completed":
			whole = event.Response.OutputText()
		}
	}
	is.NoErr(events.Err())
	is.Equal([]string{streamed, whole}, []string{"晴天", "晴天"})
}
