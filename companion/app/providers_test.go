package app_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

func finding(t *testing.T, a *app.App, part string) app.Finding {
	t.Helper()
	all := slices.Collect(a.Check(t.Context()))
	return all[slices.IndexFunc(all, func(f app.Finding) bool { return f.Part == part })]
}

// thinks answers as a model that spends some 4,000 tokens of its limit on thinking.
func thinks(req *model.Request) modeltest.Reply {
	if req.MaxTokens > 0 && req.MaxTokens < 4100 {
		return modeltest.Reply{Reasoning: "让我想想", Finish: model.FinishLength}
	}
	return modeltest.Learn(req)
}

func TestEveryKindOfCallGetsPastAProvidersRule(t *testing.T) {
	none := func(q *model.Request) bool { return q.Effort == model.EffortNone }
	for name, c := range map[string]struct {
		status  int
		refused func(*model.Request) bool
		thinks  bool
	}{
		"no temperature":         {400, func(q *model.Request) bool { return q.Temperature != nil }, false},
		"cannot stop thinking":   {400, none, true},
		"no route for the field": {404, func(q *model.Request) bool { return q.Effort != "" }, true},
		"thinks unasked":         {400, func(*model.Request) bool { return false }, true},
		"no optional field": {422, func(q *model.Request) bool {
			return q.Temperature != nil || q.Effort != "" || q.JSON != nil || len(q.Tools) > 0 || len(q.Extra) > 1
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			is, upstream := is.New(t), modeltest.NewServer(t)
			upstream.Refuse(c.status, "该模型不支持此参数", c.refused)
			upstream.Respond(func(req *model.Request) modeltest.Reply {
				reply := modeltest.Learn(req)
				if c.thinks {
					reply = thinks(req)
				}
				if reply.Text == "ok" && strings.Contains(modeltest.Prompt(req), `"intent"`) {
					reply.Text = `{"intent":"chat"}`
				} else if reply.Text == "ok" {
					reply.Text = "It was sunny."
				}
				return reply
			})
			a := open(t, newEnv(t, "", modelAt(upstream)))
			found := finding(t, a, "model")
			is.Equal([]any{found.OK, found.Warning, found.Fix}, []any{true, false, ""})

			in := companion.Input{Scope: a.Scope(), Text: "How was the weather in Porto", Agent: true}
			reply, err := a.Engine().Chat(t.Context(), in, nil)
			is.NoErr(err)
			for _, name := range []string{"plan", "replyer"} {
				i := slices.IndexFunc(reply.Trace.Stages, func(s companion.Stage) bool { return s.Name == name })
				is.Equal(reply.Trace.Stages[i].Status, companion.OK)
			}
		})
	}
}

func TestCheckFailsWhereChatWorksButReviewDoesNot(t *testing.T) {
	is, upstream := is.New(t), modeltest.NewServer(t)
	a := open(t, newEnv(t, "", modelAt(upstream)))
	found := finding(t, a, "model") // it answers "ok" to a review too
	is.True(!found.OK)
	mentions(t, found.Detail+found.Fix, "nothing would be remembered", "stronger")

	upstream.Push(modeltest.Say("ok"), modeltest.Say(`{"ops":[]}`))
	found = finding(t, a, "model")
	is.True(found.OK && found.Warning) // a review that is readable but learns nothing

	upstream.Refuse(400, "Prompt 超长", func(req *model.Request) bool { return len(modeltest.Prompt(req)) > 3000 })
	found = finding(t, a, "model")
	is.True(!found.OK)
	mentions(t, found.Detail+found.Fix, "Prompt 超长", "set context")
	for range a.Store.Messages(t.Context(), a.View(), memory.MessageQuery{}) {
		t.Error("the check stored a message")
	}
}

func TestExtraBodyAndThePlainProvider(t *testing.T) {
	is, upstream := is.New(t), modeltest.NewServer(t)
	upstream.Respond(modeltest.Learn)
	env := newEnv(t, `{"model": {"extra_body": {"enable_thinking": false, "temperature": null,}}}`, modelAt(upstream))
	is.True(finding(t, open(t, env), "model").OK)
	for _, body := range upstream.Bodies() {
		is.Equal(gjson.Get(body, `[enable_thinking,temperature,reasoning_effort,chat_template_kwargs]`).Raw, `[false]`)
	}

	is.True(app.Set(env, map[string]string{"model.extra_body": "[1]"}) != nil)
	is.NoErr(app.Set(env, map[string]string{"model.extra_body": `{"top_k": 5}`, "model.provider": "plain"}))
	a := open(t, env)
	is.True(finding(t, a, "model").OK)
	last := upstream.Bodies()[upstream.Calls()-1]
	is.Equal(gjson.Get(last, `[top_k,enable_thinking,stream_options,reasoning_effort]`).Raw, `[5]`)

	upstream.Refuse(400, "unknown top_k", func(req *model.Request) bool { return req.Extra["top_k"] != nil })
	found := finding(t, a, "model")
	mentions(t, found.Detail+found.Fix, "unknown top_k", "model.extra_body") // the user's field is never left out
}

func TestSearchModelsWithPrefixesAPathAndASmallBatch(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	inputs := make(chan []string, 200)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var req struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&req)
		if inputs <- req.Input; len(req.Input) > 10 {
			http.Error(w, "batch size is invalid", http.StatusBadRequest)
			return
		}
		_, _ = fmt.Fprintf(w, `{"data":[%s]}`, strings.Repeat(`,{"embedding":[1,0]}`, len(req.Input))[1:])
	})
	mux.HandleFunc("POST /v1/reranks", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"results":[{"index":0,"relevance_score":1}]}`)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	env := newEnv(t, "", nil)
	is.NoErr(app.Set(env, map[string]string{"embed.url": server.URL + "/v1", "embed.name": "e",
		"embed.query_prefix": "query: ", "embed.passage_prefix": "passage: ",
		"rerank.url": server.URL + "/v1", "rerank.name": "r", "rerank.path": "reranks"}))
	a := open(t, env)
	for i := range 96 {
		_, err := a.Store.Append(ctx, a.View(), memory.Message{Text: fmt.Sprint("第", i, "条说的是茶")})
		is.NoErr(err)
	}
	is.NoErr(a.Ranker().Sync(ctx, a.Config().Owner))
	is.Equal(len(inputs), 2+96/8) // 32 and 16 texts are refused, once each
	for range len(inputs) {
		is.True(strings.HasPrefix((<-inputs)[0], "passage: 第"))
	}
	_, err := a.Ranker().Search(ctx, a.View(), recall.Query{Text: "茶"})
	is.NoErr(err)
	is.Equal(<-inputs, []string{"query: 茶"})
	is.True(finding(t, a, "rerank").OK)

	is.NoErr(a.Configure(map[string]string{"embed.passage_prefix": "文档："}))
	status, err := a.Store.Index().VectorStatus(ctx, a.Config().Owner, a.Config().EmbedModel())
	is.NoErr(err)
	is.Equal(status.Waiting, 96) // vectors of two prefixes never mix
}
