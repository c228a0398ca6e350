//go:build integration

package e2e

import (
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/matryer/is"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

func TestDSHRemembersThroughTheProvider(t *testing.T) {
	is, upstream := is.New(t), modeltest.NewServer(t)
	read := false
	upstream.Respond(func(req *model.Request) modeltest.Reply {
		if isAgentCall(req) && !read {
			read = true
			return modeltest.Call("read", `{"file_path":"note.txt"}`)
		}
		return modeltest.Say("好的。")
	})
	c := newCompanion(t, upstream.URL)
	server := c.serve()
	h := oldDSH.harness(t, c.url+"/v1", "companion", c.token())
	write(t, filepath.Join(h.workspace, "AGENTS.md"), "Indent with tabs.")
	write(t, filepath.Join(h.workspace, "note.txt"), "a tool's result")
	h.web()

	const fact, question = "我的猫叫团子，今年三岁。", "我的猫叫什么名字？"
	first := h.session(h.workspace)
	is.Equal(h.say(first, fact), "好的。")
	is.True(holds(lastAgentCall(t, upstream), "Indent with tabs.")) // what DSH adds reaches the model
	is.True(holds(lastAgentCall(t, upstream), "a tool's result"))
	eventually(t, "DSH's title call", func() bool {
		return slices.ContainsFunc(upstream.Requests(), func(req *model.Request) bool { return holds(req, "Create a concise title") })
	})
	h.rpc("commands/execute", object{"args": object{"agentId": first, "line": "/compact", "images": []string{}}})
	is.True(slices.ContainsFunc(upstream.Requests(), func(req *model.Request) bool { return holds(req, "compaction engine") }))
	h.say(first, "Good night.")

	server.stop(syscall.SIGTERM)
	c.serve()
	is.Equal(h.headless(question), "好的。")
	is.True(holds(lastAgentCall(t, upstream), "团子"))                  // a new session knows the earlier fact
	is.Equal(c.said("user"), []string{fact, "Good night.", question}) // no title, summary or injected text is stored
	is.Equal(len(c.said("assistant")), 3)
}

func (c *companion) client(key string) *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(c.url+"/v1"), option.WithAPIKey(key), option.WithMaxRetries(0)))
}

func ask(messages ...openai.ChatCompletionMessageParamUnion) openai.ChatCompletionNewParams {
	return openai.ChatCompletionNewParams{Model: "companion", Messages: messages}
}

func TestOfficialClient(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	upstream := modeltest.NewServer(t,
		modeltest.Reply{Text: "Noted.", Usage: model.Usage{Input: 7, Output: 2}},
		modeltest.Reply{Chunks: []string{"Lis", "bon."}},
		modeltest.Call("weather", `{"city":"Lisbon"}`), modeltest.Say("Sunny."),
		modeltest.Reply{Text: "Half an ans", Cut: true})
	c := newCompanion(t, upstream.URL)
	server := c.serve()
	client := c.client(c.token())

	models, err := client.Models.List(ctx)
	is.NoErr(err)
	is.True(slices.ContainsFunc(models.Data, func(m openai.Model) bool { return m.ID == "companion" }))
	whole, err := client.Chat.Completions.New(ctx, ask(openai.DeveloperMessage("Be brief."), openai.UserMessage("My sister lives in Lisbon.")))
	is.NoErr(err)
	is.Equal(whole.Choices[0].Message.Content, "Noted.")
	is.Equal(whole.Usage.TotalTokens, int64(9))

	server.stop(syscall.SIGTERM)
	c.serve()
	streamed := func(params openai.ChatCompletionNewParams) (all openai.ChatCompletionAccumulator, err error) {
		stream := client.Chat.Completions.NewStreaming(ctx, params)
		defer stream.Close()
		for stream.Next() {
			is.True(all.AddChunk(stream.Current()))
		}
		return all, stream.Err()
	}
	answer, err := streamed(ask(openai.UserMessage("Where does my sister live?")))
	is.NoErr(err)
	is.Equal(answer.Choices[0].Message.Content, "Lisbon.")
	is.True(holds(upstream.Last(), "lives in Lisbon")) // remembered over the restart

	params := ask(openai.UserMessage("How is the weather there?"))
	params.Tools = []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "weather"})}
	answer, err = streamed(params)
	is.NoErr(err)
	call := answer.Choices[0].Message.ToolCalls[0]
	is.Equal(call.Function.Arguments, `{"city":"Lisbon"}`)
	params.Messages = append(params.Messages, answer.Choices[0].Message.ToParam(), openai.ToolMessage("22 degrees", call.ID))
	answer, err = streamed(params)
	is.NoErr(err)
	is.Equal(answer.Choices[0].Message.Content, "Sunny.")

	_, err = streamed(ask(openai.UserMessage("Tell me more.")))
	is.True(err != nil) // a cut stream is not a short answer

	_, err = c.client("wrong").Models.List(ctx)
	refusal, ok := errors.AsType[*openai.Error](err)
	is.True(ok && refusal.StatusCode == http.StatusUnauthorized)
}
