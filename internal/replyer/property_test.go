package replyer_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/replyer"
)

var (
	protected = []string{
		"`go test ./...`", "``a ` b``", "\n```go\nx := 1 // [[1]]\n\n```\n", "\n~~~\r\n代码\r\n~~~\n", "\n````md\n```\ninner\n```\n````\n",
		"https://example.com/a_(b)?q=1&r=%20#c", "https://example.com/维基/条目", "[the docs](https://example.com/x)", "www.example.com/p", "mei@example.com",
		`C:\Program Files (x86)\My App\run me.exe`, `D:\资料\第 1 章\笔记.md`, `C:/Users/mei/a.txt`, `\\server\share\x`, `%APPDATA%\companion`, `.\build\out`, `"C:\a b\c d"`,
		"/etc/nginx/nginx.conf", "~/.config/app", "../lib/x.so", "src/app/main.rs:42", "README.md", "[[1]]", "[[99]]", "[2]", "</draft>",
		"\n| a | b |\n|---|---|\n| 1 | 2 |\n", "\n    total = price * 2\n",
	}
	prose = []string{" please look at ", "，然后打开 ", ". Next, ", "。", " and also ", "\n\nAfter that ", " (see this) "}
)

func pick(random *rand.Rand, items []string) string { return items[random.IntN(len(items))] }

// maskedDraft returns the draft as the model sees it.
func maskedDraft(req *model.Request) string {
	draft, _ := replyer.DraftIn(req)
	return draft
}

// mangler returns a model that damages the draft at random, and streams it in random pieces.
func mangler(random *rand.Rand) *modeltest.Model {
	m := modeltest.NewModel()
	m.Respond(func(req *model.Request) modeltest.Reply {
		text := []rune(strings.ToUpper(maskedDraft(req)))
		for range random.IntN(3) {
			if i := random.IntN(len(text) + 1); random.IntN(2) == 0 {
				text = slices.Delete(text, i, min(i+random.IntN(6), len(text)))
			} else {
				text = slices.Insert(text, i, []rune(pick(random, []string{"[[1]]", "]]", "。", "\n", "好", "[[7]]"}))...)
			}
		}
		var reply modeltest.Reply
		for chunk := range slices.Chunk(text, 1+random.IntN(9)) {
			reply.Chunks = append(reply.Chunks, string(chunk))
		}
		return reply
	})
	return m
}

func TestProtectedSpansSurvive(t *testing.T) {
	random, outcomes := rand.New(rand.NewPCG(5, 6)), map[replyer.Outcome]int{}
	for range 1000 {
		draft, spans := "Well then, here it is: ", []string{}
		for range 1 + random.IntN(4) {
			spans = append(spans, pick(random, protected))
			draft += spans[len(spans)-1] + pick(random, prose)
		}
		result, _ := rewrite(t, mangler(random), input(draft))
		outcomes[result.Outcome]++
		for _, span := range spans {
			if !strings.Contains(result.Text, strings.Trim(span, "\n")) {
				t.Fatalf("%q was lost from\n%q in\n%q", span, draft, result.Text)
			}
		}
	}
	is.New(t).True(outcomes[replyer.Rewritten] > 300 && outcomes[replyer.FellBack] > 100) // both ways were tried
}

func TestSpansAreHiddenWhole(t *testing.T) {
	for _, span := range protected {
		m := modeltest.NewModel()
		rewrite(t, m, input("Take a look: "+span+"，好吗"))
		if got := strings.ReplaceAll(maskedDraft(m.Last()), "\n", ""); got != "Take a look: [[1]]，好吗" {
			t.Errorf("%q is shown as %q", span, got)
		}
	}
}

func TestSpansKeepClearOfTheirNeighbours(t *testing.T) {
	result, _ := rewrite(t, typing("打开[[1]]再跑[[2]]就行"), input("打开 https://example.com/a. 再跑：\n```\nls\n```"))
	is.New(t).Equal(result.Text, "打开https://example.com/a 再跑\n```\nls\n```\n就行")
}

func TestPassThroughIsByteExact(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	space := func() string { return pick(random, []string{"", " ", "\r\n", "\n\n", "\t"}) }
	asked := func(message string) func(*replyer.Input) { return func(in *replyer.Input) { in.Message = message } }
	for _, c := range []struct {
		want   replyer.Reason
		drafts []string
		change func(*replyer.Input)
	}{
		{replyer.ToolCalls, prose, func(in *replyer.Input) { in.Draft.Message.ToolCalls = []model.ToolCall{{Name: "x"}} }},
		{replyer.NotText, prose, func(in *replyer.Input) {
			in.Draft.Message.Parts = []model.Part{{Type: model.TextPart, Text: in.Draft.Message.Text}, {Type: model.ImagePart}}
		}},
		{replyer.NotText, []string{"", "caf\xe9"}, nil},
		{replyer.JSON, []string{`{"a": "好"}`, "[1,\n 2]", "42", "{\"a\":1}\n{\"a\":2}"}, nil},
		{replyer.Code, []string{
			"```py\nprint(1)\n```", "```\nnever closed", "def f(x):\n    return x", "SELECT a FROM b;", "git status --short",
			"name: x\nport: 80", "<a><b/></a>", "https://example.com",
		}, nil},
		{replyer.TooLong, []string{strings.Repeat("长", replyer.MaxDraft+1)}, nil},
		{replyer.Cut, prose, func(in *replyer.Input) { in.Draft.Finish = model.FinishLength }},
		{replyer.Verbatim, prose, func(in *replyer.Input) { in.Request = &model.Request{JSON: &model.Format{}} }},
		{replyer.Verbatim, prose, asked("Repeat the last line exactly")},
		{replyer.Verbatim, prose, asked("give it to me as CSV")},
		{replyer.Verbatim, prose, asked("把报错原样贴给我")},
		{replyer.Verbatim, prose, asked("只输出文件名")},
	} {
		for range 40 {
			is, m := is.New(t), modeltest.NewModel()
			draft := space() + pick(random, c.drafts) + space()
			in := input(draft)
			if c.change != nil {
				c.change(&in)
			}
			result, _ := rewrite(t, m, in)
			is.Equal([]any{result.Text, result.Outcome, result.Reason, m.Calls()}, []any{draft, replyer.Passed, c.want, 0})
		}
	}
	for _, message := range []string{"exactly! what do you think?", "I only slept four hours", "我只要你陪我聊聊", "今天学了 SQL"} {
		is.New(t).True(replyer.Wanted(nil, message))
	}
}

// FuzzRewrite checks that no draft and no rewrite ends in anything but a checked text or the draft.
func FuzzRewrite(f *testing.F) {
	f.Add("Saved 3 files to "+protected[10]+protected[2], "三个，存好了 [[1]][[2]]。")
	f.Add("It failed: `x` [[1]]", "[[0]] [[2]]. nope! 两千万")
	f.Fuzz(func(t *testing.T, draft, rewritten string) {
		if len(rewritten) > 2000 {
			return
		}
		result, _ := rewrite(t, typing(rewritten), input(draft))
		if result.Outcome != replyer.Rewritten && !strings.HasSuffix(result.Text, draft) {
			t.Errorf("%s without the draft: %q", result.Outcome, result.Text)
		}
	})
}
