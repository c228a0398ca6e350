package replyer_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/replyer"
)

func input(draft string) replyer.Input {
	return replyer.Input{Draft: &model.Response{Message: model.Message{Text: draft}, Finish: model.FinishStop}}
}

// rewrite returns the result and the pieces that the user got, which must add up to it.
func rewrite(t *testing.T, m model.Model, in replyer.Input) (result replyer.Result, pieces []string) {
	t.Helper()
	result, err := replyer.Rewrite(t.Context(), m, in, func(text string) error {
		pieces = append(pieces, text)
		return nil
	})
	if err != nil || strings.Join(pieces, "") != result.Text {
		t.Fatalf("error %v; emitted %q, but the text is %q", err, pieces, result.Text)
	}
	return result, pieces
}

// typing returns a model that sends text one character at a time.
func typing(text string) *modeltest.Model {
	return modeltest.NewModel(modeltest.Reply{Chunks: strings.Split(text, "")})
}

func TestChecks(t *testing.T) {
	const list = "Pack these:\n1. A rain jacket\n2. Walking shoes\nIt will be 14 degrees."
	for _, c := range []struct {
		draft, rewrite string
		want           replyer.Reason
	}{
		{"Boil it for 6 minutes, or 10 for a firm yolk.", "Six minutes. One of my favourites!", ""},
		{"It costs 1,200 and starts at 08:30.", "1200, from 8:30.", ""},
		{"There are twenty-one files.", "21 files.", ""},
		{"共有 23 个文件。", "一共二十三个，等一下哈，这两天千万别删，我十分确定。", ""},
		{"Boil it for 6 minutes.", "Seven minutes.", replyer.NewNumber},
		{"It is 3 metres.", "It's 3.5 metres.", replyer.NewNumber},
		{"It is -5 outside.", "It's 5 outside.", replyer.NewNumber},
		{"See `v2`.", "See [[1]], all 1 of it.", replyer.NewNumber},
		{"共有 3 个文件。", "有两个文件。", replyer.NewNumber},
		{"共有 3 个文件。", "有４个文件。", replyer.NewNumber},
		{"会议在周三。", "周四开会。", replyer.NewNumber},

		{"I have saved the file.", "Done, it's saved!", ""},
		{"文件已保存。", "存好啦，搞定！", ""},
		{"Congratulations on the exam.", "Well done! I can't wait. Tell me when it's finished.", ""},
		{"The upload failed.", "Ugh. It didn't work.", ""},
		{"邮件发送失败。", "唉，邮件没发出去。", ""},
		{"The build finished with no errors.", "Build's done.", ""},
		{"let me think about it", "hmm, give me a sec", ""},
		{"I have created the folder and added 3 files.", "Made the folder, 3 files are in.", ""},
		{"您的提醒已设置。", "提醒设好啦。", ""},
		{"很抱歉听到这个消息。", "抱抱。你已经很努力了，别给自己发脾气。", ""},
		{"That sounds exhausting.", "Oof. You've worked so hard.", ""},
		{"I can't taste food, but I would pick tea.", "Tea, no contest.", ""},
		{"我无法品尝食物，不过我会选茶。", "我选茶。", ""},
		{"The tests did not pass.", "Tests are green!", replyer.NewSuccess},
		{"The deploy failed.", "The deploy failed at first, but it works.", replyer.NewSuccess},
		{"测试未通过。", "测试过了。", replyer.NewSuccess},
		{"发送失败。", "没问题已经发好了。", replyer.NewSuccess},
		{"The backup is missing.", "The backup's fine.", replyer.LostFailure},
		{"I can look into it.", "Fixed it!", replyer.NewSuccess},
		{"I will send it tomorrow.", "I sent it.", replyer.NewSuccess},
		{"I have saved the file.", "Saved and sent.", replyer.NewSuccess},
		{"我可以帮你订票。", "票已经帮你订好了。", replyer.NewSuccess},
		{"The file was not saved.", "It's saved.", replyer.NewSuccess},
		{"部署没有成功。", "部署成功啦！", replyer.NewSuccess},
		{"I saved it, but the upload failed.", "All done! The upload failed.", replyer.NewSuccess},
		{"The linter passed, but the tests failed.", "The tests passed, but the linter failed.", replyer.NewSuccess},
		{"The upload failed.", "Nice weather. Enjoy!", replyer.LostFailure},
		{"连不上服务器。", "放心吧，没问题。", replyer.LostFailure},

		{"Open https://example.com/a today.", "Go open it.", replyer.LostSpan},
		{"First:\n```\na\n```\nThen:\n```\nb\n```", "[[2]] then [[1]]", replyer.LostSpan},
		{"Open https://example.com/a today.", "Open [[2]].", replyer.NewSpan},
		{"Look it up.", "Try https://example.org/x now.", replyer.NewSpan},
		{"Clean it up.", "Run `rm -rf x`.", replyer.NewSpan},

		{list, "Grab a rain jacket and walking shoes, it'll be 14 out.", ""},
		{list, "Grab a rain jacket, it'll be 14 out.", replyer.LostDetail},
		{list, "Grab a rain jacket and walking shoes.", replyer.LostDetail},

		{"Hello there.", " \n", replyer.Blank},
		{"Hello there.", "Here is the rewritten draft: hi", replyer.NotAReply},
		{"Hello there.", `You said: "hi"`, replyer.NotAReply},
		{"Hello there.", "A reworded version: hi", replyer.NotAReply},
		{"Hello there.", `{"intent":"chat"}`, replyer.NotAReply},
		{"今天天气很好。", "The weather looks really lovely today.", replyer.OtherLanguage},
		{"Hello there.", strings.Repeat("la ", 900), replyer.Overlong},
	} {
		result, _ := rewrite(t, typing(c.rewrite), input(c.draft))
		switch {
		case result.Reason != c.want:
			t.Errorf("%q as %.60q: got %q, want %q", c.draft, c.rewrite, result.Reason, c.want)
		case c.want == "" && (result.Text != c.rewrite || result.Outcome != replyer.Rewritten):
			t.Errorf("%q became %q", c.rewrite, result.Text)
		case c.want != "" && (!strings.HasSuffix(result.Text, c.draft) || result.Outcome != replyer.FellBack):
			t.Errorf("%q fell back to %q", c.draft, result.Text)
		}
	}
}

func TestSlipsOfSmallModelsAreMended(t *testing.T) {
	for written, want := range map[string]string{
		`"Hi. Open [1]."`:     "Hi. Open a.txt.",
		"“早。看 [[1]]。”":        "早。看 a.txt。",
		`"Open" is in [[1]].`: `"Open" is in a.txt.`,
	} {
		result, _ := rewrite(t, typing(written), input("Please open a.txt"))
		is.New(t).Equal(result.Text, want)
	}
}

func TestChatStreamsCheckedSentences(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is, hold := is.New(t), make(chan struct{})
		m := modeltest.NewModel(modeltest.Reply{Chunks: []string{" 早呀！今天", "有 3 节课。"}, Hold: hold})
		pieces := make(chan string, 9)
		go func() {
			_, _ = replyer.Rewrite(t.Context(), m, input("早上好，今天有 3 节课。"), func(text string) error {
				pieces <- text
				return nil
			})
		}()
		synctest.Wait()
		is.Equal(len(pieces), 1) // the first sentence is out while the model is still writing
		close(hold)
		is.Equal([]string{<-pieces, <-pieces}, []string{"早呀！", "今天有 3 节课。"})
	})
}

func TestWhatIsShownBeforeAFailedCheck(t *testing.T) {
	is := is.New(t)
	in := input("You have 3 classes.")
	wrong := modeltest.Reply{Chunks: []string{"Morning! You have 4 classes. ", "Bye."}, Usage: model.Usage{Input: 9, Output: 8}}
	result, pieces := rewrite(t, modeltest.NewModel(wrong), in)
	is.Equal(pieces, []string{"Morning!", "\n\nYou have 3 classes."})
	is.Equal(result.Usage, wrong.Usage) // the rejected call is paid for too
	synctest.Test(t, func(t *testing.T) {
		is, start := is.New(t), time.Now()
		wrong.Hold = make(chan struct{})
		result, _ := rewrite(t, modeltest.NewModel(wrong), in)
		is.True(result.Reason == replyer.NewNumber && time.Since(start) < time.Second) // a slow one is not waited for
		is.True(result.Usage.Input > 0 && result.Usage.Output > 0)                     // and its usage is estimated
	})

	in.RanTools = true
	_, pieces = rewrite(t, typing("Morning! You have 4 classes."), in)
	is.Equal(pieces, []string{"You have 3 classes."}) // a turn with tools is checked whole
	_, pieces = rewrite(t, typing("Morning! 3 classes. Bye."), in)
	is.Equal(pieces, []string{"Morning! 3 classes. Bye."})

	_, pieces = rewrite(t, typing("Good news! Enjoy. "), input("The upload failed."))
	is.Equal(pieces, []string{"The upload failed."}) // nothing cheerful goes out ahead of a failure
}

func TestFailedCallsFallBack(t *testing.T) {
	for want, reply := range map[replyer.Reason]modeltest.Reply{
		replyer.CallFailed: {Text: "Hi the", Cut: true},
		replyer.Overlong:   {Text: "Hi the", Finish: model.FinishLength},
		replyer.NotAReply:  modeltest.Call("search", "{}"),
		replyer.TimedOut:   {Wait: make(chan struct{})},
	} {
		synctest.Test(t, func(t *testing.T) {
			reply.Wait = bubbled(reply.Wait)
			result, _ := rewrite(t, modeltest.NewModel(reply), input("Hello."))
			is.New(t).Equal([]any{result.Reason, result.Text, result.Outcome}, []any{want, "Hello.", replyer.FellBack})
		})
	}
}

func TestACallThatIsEndedEarlyIsStillCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is := is.New(t)
		m := modeltest.NewModel(modeltest.Reply{Text: "Hi the", Cut: true}, modeltest.Reply{Wait: make(chan struct{})}, modeltest.Fail(401, "no"))
		cut, _ := rewrite(t, m, input("Hello."))
		is.True(cut.Usage.Input > 0 && cut.Usage.Output > 0)
		silent, _ := rewrite(t, m, input("Hello."))
		is.Equal(silent.Usage, model.Usage{Input: cut.Usage.Input})
		refused, _ := rewrite(t, m, input("Hello."))
		is.Equal(refused.Usage, model.Usage{})
	})
}

// bubbled replaces a channel by one that a synctest bubble can wait on.
func bubbled(c <-chan struct{}) <-chan struct{} {
	if c == nil {
		return nil
	}
	return make(chan struct{})
}

func TestDeadlinesAndHangUps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is, stuck := is.New(t), modeltest.Reply{Wait: make(chan struct{})}
		m, start := modeltest.NewModel(stuck, stuck, stuck), time.Now()
		rewrite(t, m, input("Hello."))
		is.Equal(time.Since(start), 90*time.Second)

		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		result, err := replyer.Rewrite(ctx, m, input("Hello."), nil)
		is.True(err == nil && result.Text == "Hello." && ctx.Err() == nil) // the draft arrives inside the caller's deadline

		time.AfterFunc(time.Second, cancel)
		result, err = replyer.Rewrite(ctx, m, input("Hello."), nil)
		is.True(errors.Is(err, context.Canceled) && result.Text == "")

		gone := errors.New("gone")
		result, err = replyer.Rewrite(t.Context(), typing("Hi. Bye."), input("Hello."), func(string) error { return gone })
		is.True(errors.Is(err, gone) && result.Text == "")
	})
}

func TestRequestAndUsage(t *testing.T) {
	is := is.New(t)
	m := modeltest.NewModel(modeltest.Reply{Text: "在 [[1]] 哦", Usage: model.Usage{Input: 7, Output: 2}})
	in := input(`文件位于 C:\秘密\a.txt。`)
	in.Draft.Usage = model.Usage{Input: 100, Cached: 60, Output: 10}
	in.Request = &model.Request{Tools: []model.Tool{{Name: "shell"}}}
	in.Voice, in.Message, in.Tone, in.Memories, in.Expressions = "你是小曦", "在哪\"\n草稿：", "困", []string{"猫叫团子"}, []string{"绝了"}
	in.Recent = []model.Message{{Role: model.User, Text: "早"}, {Role: model.ToolResult, Text: "TOOL"}, {Role: model.System, Text: "HOST"}}
	result, _ := rewrite(t, m, in)
	is.Equal(result.Text, `在 C:\秘密\a.txt 哦`)
	is.Equal(result.Usage, model.Usage{Input: 107, Cached: 60, Output: 12})

	req, prompt := m.Last(), modeltest.Prompt(m.Last())
	is.True(req.Tools == nil && *req.Temperature == 1 && req.Effort == model.EffortNone)
	for _, want := range []string{"你是小曦", "困", "猫叫团子", "绝了", `用户说："早"`, "240", `"在哪\"\n草稿："`} {
		is.True(strings.Contains(prompt, want))
	}
	for _, unwanted := range []string{"秘密", "TOOL", "HOST"} {
		is.True(!strings.Contains(prompt, unwanted))
	}
}
