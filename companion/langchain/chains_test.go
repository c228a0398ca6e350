package langchain_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/matryer/is"
	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"
	"github.com/tmc/langchaingo/prompts"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/langchain"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

var lin, jie = memory.Scope{Owner: "小林"}.View(), memory.Scope{Owner: "阿杰"}.View()

// A world has a store, and langchaingo's own OpenAI client before a scripted provider.
type world struct {
	*is.I
	ctx      context.Context
	store    *memory.Store
	upstream *modeltest.Server
	llm      llms.Model
}

func newWorld(t *testing.T, replies ...modeltest.Reply) *world {
	w := &world{I: is.New(t), ctx: t.Context(), upstream: modeltest.NewServer(t, replies...)}
	var err error
	w.store, err = memory.Open(w.ctx, filepath.Join(t.TempDir(), "bot.db"), nil)
	w.NoErr(err)
	t.Cleanup(func() { w.store.Close() })
	w.llm, err = openai.New(openai.WithBaseURL(w.upstream.URL), openai.WithToken("none"), openai.WithModel("m"))
	w.NoErr(err)
	return w
}

// run runs a chain, and returns the last prompt that the provider got.
func (w *world) run(chain chains.Chain, input string) string {
	w.Helper()
	_, err := chains.Run(w.ctx, chain, input)
	w.NoErr(err)
	return modeltest.Prompt(w.upstream.Last())
}

func (w *world) stored() string {
	var texts []string
	for m, err := range w.store.Messages(w.ctx, lin, memory.MessageQuery{Review: memory.Waiting}) {
		w.NoErr(err)
		texts = append(texts, m.Text)
	}
	return strings.Join(texts, "|")
}

func TestAConversationChainRemembersAcrossSessions(t *testing.T) {
	w := newWorld(t, modeltest.Say("好名字"))
	chat := func(v memory.View, session, text string) string {
		return w.run(chains.NewConversation(w.llm, langchain.New(w.store, v, &langchain.Options{Session: session})), text)
	}
	chat(lin, "mon", "我养了一只猫，叫团子")
	w.Equal(w.stored(), "我养了一只猫，叫团子|好名字") // the words, without the chain's template
	again := chat(lin, "mon", "我的猫叫什么名字")
	w.True(strings.Contains(again, "Human: 我养了一只猫，叫团子\nAI: 好名字"))
	w.Equal(strings.Count(again, "团子"), 1) // history is not recalled on top
	w.True(strings.Contains(chat(lin, "tue", "我的猫叫什么名字"), "团子"))
	w.True(!strings.Contains(chat(jie, "mon", "我的猫叫什么名字"), "团子"))

	w.NoErr(langchain.New(w.store, lin, &langchain.Options{Session: "mon"}).Clear(w.ctx))
	w.Equal(w.stored(), "我的猫叫什么名字|ok")
	w.NoErr(langchain.New(w.store, lin, nil).Clear(w.ctx)) // an empty session is cleared too
}

func TestAChatPromptTakesMessagesAndSeveralInputs(t *testing.T) {
	w := newWorld(t)
	chain := chains.NewLLMChain(w.llm, prompts.NewChatPromptTemplate([]prompts.MessageFormatter{
		prompts.MessagesPlaceholder{VariableName: "past"}, prompts.NewHumanMessagePromptTemplate("{{.tone}}: {{.said}}", []string{"tone", "said"})}))
	opts := &langchain.Options{MemoryKey: "past", ReturnMessages: true}
	inputs := map[string]any{"tone": "brief", "said": "I keep bees"}
	chain.Memory = langchain.New(w.store, lin, opts)
	_, err := chains.Call(w.ctx, chain, inputs)
	w.True(errors.Is(err, companion.ErrInvalid) && strings.Contains(err.Error(), "InputKey"))

	opts.InputKey = "said"
	chain.Memory = langchain.New(w.store, lin, opts)
	for range 2 {
		_, err = chains.Call(w.ctx, chain, inputs)
		w.NoErr(err)
	}
	w.True(strings.Contains(modeltest.Prompt(w.upstream.Last()), "Human: I keep bees\nAI: ok"))
	w.Equal(w.stored(), "I keep bees|ok|I keep bees|ok")
}

func TestARetrievalChainGetsMarkedQuotationsWithinTheView(t *testing.T) {
	w := newWorld(t)
	old, err := w.store.Remember(w.ctx, lin, "My locker is number 12")
	w.NoErr(err)
	_, err = w.store.Correct(w.ctx, lin, old.ID, "My locker is number 40")
	w.NoErr(err)
	_, err = w.store.AddNote(w.ctx, lin, memory.Note{Text: "My locker holds insulin", Labels: memory.Sensitive})
	w.NoErr(err)
	_, err = w.store.AddNote(w.ctx, lin, memory.Note{Text: "My locker is green", Pending: true})
	w.NoErr(err)

	public := lin
	public.Deny = memory.Sensitive
	sent := w.run(chains.NewRetrievalQAFromLLM(w.llm, langchain.New(w.store, public, nil)), "Which locker did I have before?")
	w.True(strings.Contains(sent, `fact] "My locker is number 40"`))
	w.True(!strings.Contains(sent, "number 12") || strings.Contains(sent, `outdated] "My locker is number 12"`))
	w.True(!strings.Contains(sent, "insulin") && !strings.Contains(sent, "green"))

	documents, err := langchain.New(w.store, lin, &langchain.Options{Limit: 1}).GetRelevantDocuments(w.ctx, "locker")
	w.NoErr(err)
	w.Equal(len(documents), 1)
	w.Equal(documents[0].Metadata["kind"], "fact")
}

func TestAnAgentRemembersRecallsAndReads(t *testing.T) {
	act := func(tool, input string) modeltest.Reply {
		return modeltest.Say("Action: " + tool + "\nAction Input: " + input)
	}
	w := newWorld(t, act("remember", `""`), act("remember", `"我对花生过敏"`), act("recall_memory", `{"query":"过敏"}`))
	w.upstream.Respond(func(req *model.Request) modeltest.Reply {
		if sent := modeltest.Prompt(req); !strings.Contains(sent, "Their words") {
			return act("read_memory", regexp.MustCompile(`id=\w+`).FindString(sent))
		}
		return modeltest.Say("Final Answer: 花生")
	})
	agent := agents.NewOneShotAgent(w.llm, langchain.New(w.store, lin, nil).Tools())
	sent := w.run(agents.NewExecutor(agent), "记住我对什么过敏")
	w.True(strings.Contains(sent, "remember needs a text")) // a bad call does not end the run
	w.True(strings.Contains(sent, "可用 read_memory 细读"))
	w.True(regexp.MustCompile(`Their words: \S+ "我对花生过敏"`).MatchString(sent))
}

func TestAWrappedModelRemembersInAChain(t *testing.T) {
	w := newWorld(t)
	chain := func(v memory.View) chains.Chain {
		return chains.NewLLMChain(langchain.New(w.store, v, nil).Wrap(w.llm), prompts.NewPromptTemplate("{{.input}}", []string{"input"}))
	}
	w.Equal(strings.TrimSpace(w.run(chain(lin), "My cat is called Miso.")), "My cat is called Miso.")
	w.True(strings.Contains(w.run(chain(lin), "What is my cat called?"), "Miso"))
	w.True(!strings.Contains(w.run(chain(jie), "What is my cat called?"), "Miso"))
	w.Equal(w.stored(), "My cat is called Miso.|ok|What is my cat called?|ok") // neither edits the other, and no note is stored
}

func TestAWrappedModelKeepsOptionsStreamsAndMessages(t *testing.T) {
	w := newWorld(t, modeltest.Reply{Chunks: []string{"团", "子"}})
	_, err := w.store.Remember(w.ctx, lin, "我的猫叫团子")
	w.NoErr(err)
	messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeSystem, "Be brief."),
		{Role: llms.ChatMessageTypeHuman, Parts: []llms.ContentPart{llms.ImageURLPart("data:image/png;base64,AA=="), llms.TextPart("我的猫叫什么")}}}
	before, streamed := fmt.Sprint(messages), ""
	_, err = langchain.New(w.store, lin, nil).Wrap(w.llm).GenerateContent(w.ctx, messages, llms.WithModel("big"), llms.WithSeed(7),
		llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
			streamed += string(chunk)
			return nil
		}))
	w.NoErr(err)
	sent := w.upstream.Last()
	w.Equal(fmt.Sprintf("%s %s %s %s", streamed, sent.Model, sent.Extra["seed"], sent.Messages[0].Content()[:9]), "团子 big 7 Be brief.")
	w.Equal(sent.Messages[1].Parts[0].Type, model.ImagePart)
	w.True(strings.Contains(sent.Messages[0].Content(), "我的猫叫团子"))
	w.Equal(fmt.Sprint(messages), before) // the caller's history stays clean
	w.Equal(w.stored(), "我的猫叫什么|团子")
}

func TestAWrappedModelStoresAnAgentsTurnOnce(t *testing.T) {
	w := newWorld(t, modeltest.Call("read_profile", `{"__arg1":""}`), modeltest.Call("recall_memory", `{"__arg1":"bees"}`), modeltest.Say("No."))
	mem := langchain.New(w.store, lin, nil)
	w.run(agents.NewExecutor(agents.NewOpenAIFunctionsAgent(mem.Wrap(w.llm), mem.Tools())), "Do I keep bees?")
	w.Equal(w.upstream.Calls(), 3)
	w.Equal(w.stored(), "Do I keep bees?|No.")
}

func TestAWrappedModelOutlivesItsStoreButNeedsAnOwner(t *testing.T) {
	w := newWorld(t, modeltest.Fail(401, "no"))
	llm := langchain.New(w.store, lin, nil).Wrap(w.llm)
	_, err := llms.GenerateFromSinglePrompt(w.ctx, llm, "hello")
	w.True(err != nil)
	w.Equal(w.stored(), "") // a failed call can be tried again
	_, err = llms.GenerateFromSinglePrompt(w.ctx, langchain.New(w.store, memory.View{}, nil).Wrap(w.llm), "hello")
	w.True(errors.Is(err, memory.ErrNoScope))

	w.NoErr(w.store.Close())
	answer, err := llms.GenerateFromSinglePrompt(w.ctx, llm, "hello")
	w.NoErr(err)
	w.Equal(answer, "ok")
}
