package companion_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func parts(texts ...string) model.Message {
	m := model.Message{Role: model.User}
	for _, text := range texts {
		m.Parts = append(m.Parts, model.Part{Type: model.TextPart, Text: text})
	}
	return m
}

func TestOnlyTheUsersOwnWordsAreStored(t *testing.T) {
	const other, own = "I am allergic to peanuts", "这篇讲了什么？"
	for name, m := range map[string]model.Message{
		"a context block":                user("### Task:\nAnswer from the context.\n\n<context>\n<source id=\"1\">" + other + "</source>\n</context>\n" + own),
		"a query block":                  user("Use this.\n<context>" + other + "</context>\n<user_query>\n" + own + "\n</user_query>\nBe brief."),
		"a labelled question":            user("<资料>\n" + other + "\n</资料>\n请根据资料回答。\n问题：" + own),
		"a forged closing tag":           user("<context>\n</context>\n" + other + "\n</context>\n" + own),
		"a quoted interview":             user("<context>\nUser: " + other + "\nAssistant: noted\n</context>\n" + own),
		"files after the words":          user(own + "\n\n<!-- CONTEXT -->\n<files_info>\n" + other + "\n</files_info>\n<!-- END -->"),
		"a block on the question's line": user("<context>" + other + "</context> " + own),
		"a reminder on its line":         user(own + "<system_reminder>" + other + "</system_reminder>"),
		"an instruction after it":        user(own + "\n<context>\n" + other + "\n</context>\nAnswer using only the context above."),
		"headed sections":                user("Answer from the references.\n\n## My question is:\n\n" + own + "\n\n## Reference Materials:\n\n" + other),
		"added parts":                    parts(own, "<Quoted Message>\n"+other+"\n</Quoted Message>", "<system_reminder>User ID: 7</system_reminder>"),
		"a note in brackets":             parts("[File Attachment: "+other+"]", own),
		"an interruption":                parts("[Interrupted by user]\n"+own, "<memo>"+other+"</memo>"),
		"a wording of our own":           user(own + "\n--- 附注\n" + other),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, companion.Options{Wordings: []companion.Wording{{Text: "--- 附注", Means: "after"}}})
			w.chat(request(m), modeltest.Say("花生"))
			has(t, w.prompt(), other, own)
			w.chat(request(m, assistant("花生"), user("谢谢")))
			w.is.Equal(w.texts(lin), []string{own, "花生", "谢谢", "ok"})
		})
	}
}

func TestWhatPeopleTypeStaysTheirs(t *testing.T) {
	for _, text := range []string{"<ooc>我明天考试</ooc>", "[微笑]", "[OOC: be back soon]", "<3 you", "<b>really</b> tired", "a <tag> in\n<unclosed>\nthe middle",
		"why?\n```xml\n<config>\n</config>\n```\nit fails", "my page\n<div>\nhi\n</div>\nis blank", "Query: SELECT 1", "User: is a label",
		"我被客服气哭了，你看：\n用户：我要退款\n助手：不可以\n是不是太敏感了", "That bot upset me:\nUser: I feel alone\nAI: Not my problem"} {
		w := newWorld(t, companion.Options{})
		w.chat(request(user(text)))
		w.is.Equal(w.texts(lin), []string{text, "ok"})
	}
	w := newWorld(t, companion.Options{})
	w.chat(request(parts("[OOC: 我累了]", "<system_reminder>now</system_reminder>")))
	w.chat(request(user("My dad left me this:\n<history>\nBe brave.\n</history>\nWhat now?")))
	w.chat(request(user("a"), assistant("b"), user("[OOC: retell it from the point of view of the dragon]")))
	w.is.Equal(w.texts(lin), []string{"[OOC: 我累了]", "ok", "My dad left me this:\nWhat now?", "ok",
		"[OOC: retell it from the point of view of the dragon]", "ok"})
}

func TestSideCallsAreNeitherInCharacterNorStored(t *testing.T) {
	ask := system("给这段对话起一个标题")
	for name, in := range map[string]companion.Input{
		"JSON":            request(ask, user(`[{"role":"user","mainText":"我养猫"},{"role":"assistant","mainText":"我也养"}]`)),
		"JSON inside":     request(user("Name it:\n" + `{"role": "user", "content": "a"}` + "\n" + `{"role": "assistant", "content": "b"}`)),
		"tags":            request(ask, user("<user>我养猫</user>\n<assistant>我也养</assistant>\nName it.")),
		"a history":       request(user("### Task:\nTag it.\n<chat_history>\nUSER: 我养猫\n</chat_history>")),
		"lines":           request(ask, user("用户：我养猫\n助手：我也养")),
		"other keys":      request(ask, user(`[{"from":"human","value":"a"},{"from":"gpt","value":"b"}]`)),
		"other tags":      request(ask, user("<user_message>a</user_message>\n<assistant_message>b</assistant_message>")),
		"a Chinese draft": request(user("a"), assistant("b"), system("[请以用户身份写下一条消息]")),
		"a test":          request(user("REPLY `PONG` ONLY")),
		"a title":         request(system("You are a conversation title generator."), user("<user_query>我养猫</user_query>")),
		"compaction":      request(user("a"), assistant("b"), user("Generate a summary of our previous conversation history.\nKeep names.")),
		"a draft":         request(user("a"), assistant("b"), system("[Write your next reply from the point of view of 小林.]")),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, companion.Options{})
			w.chat(in)
			w.is.Equal(w.model.Last().Messages, in.Request.Messages)
			w.is.Equal(len(w.model.Last().Tools)+len(w.texts(lin)), 0)
		})
	}
}

func TestAClientsOwnPromptsAreNotTheUsers(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.chat(request(user("Please say something that would be engaging and appropriate for the current context.")))
	w.chat(request(user("[Interrupted by user]"), user("等等")))
	w.is.Equal(w.texts(lin), []string{"等等", "ok"})
}

func TestAHistoryThatEndsInOurReplyIsContinued(t *testing.T) {
	for name, nudge := range map[string][]model.Message{
		"no nudge":        nil,
		"a system nudge":  {system("[请接着写。]")},
		"a standing rule": {system("Never write as the user.")},
		"a second voice":  {system("[Write the next reply only as 阿杰.]")},
		"a user nudge":    {user("[Continue your last message without repeating it.]")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, companion.Options{})
			more := func(history, reply string) {
				w.chat(request(append([]model.Message{user("讲个故事"), assistant(history)}, nudge...)...), modeltest.Say(reply))
			}
			w.chat(request(user("讲个故事")), modeltest.Say("从前有座山"))
			more("从前有座山", "山里有条河")
			more("从前有座山", "山里有座庙") // tried again
			more("从前有座山 山里有座庙", "庙里有只猫")
			w.chat(request(user("讲个故事"), assistant("从前有座山 山里有座庙 庙里有只猫"), user("好听")))
			w.is.Equal(w.texts(lin), []string{"讲个故事", "从前有座山", "山里有座庙", "庙里有只猫", "好听", "ok"})

			for m, err := range w.store.Messages(t.Context(), lin.View(), memory.MessageQuery{Limit: 1}) {
				w.is.NoErr(err)
				w.forget(memory.Target{Messages: []memory.MessageRef{{Session: m.Session, ID: m.ID}}})
			}
			w.is.Equal(w.texts(lin), []string{"好听", "ok"}) // all that answered the message goes with it
		})
	}
}

func TestAGroupChatWithNamedRepliesStaysOneConversation(t *testing.T) {
	w := newWorld(t, companion.Options{})
	first, second := assistant("小雨: 早呀"), assistant("阿杰: 吃了吗")
	w.chat(request(user("大家好"), system("[Write the next reply only as 小雨.]")), modeltest.Say("早呀"))
	w.chat(request(user("大家好"), first, system("[Write the next reply only as 阿杰.]")), modeltest.Say("吃了吗"))
	w.chat(request(user("大家好"), first, second, user("吃了")), modeltest.Say("真早"))
	w.chat(request(user("大家好"), first, second, user("吃了")), modeltest.Say("吃的什么")) // a swipe
	w.is.Equal(w.texts(lin), []string{"大家好", "早呀", "吃了吗", "吃了", "吃的什么"})
	previous := ""
	for m, err := range w.store.Messages(t.Context(), lin.View(), memory.MessageQuery{}) {
		w.is.NoErr(err)
		w.is.Equal(m.Parent, previous) // each follows the one before
		previous = m.ID
	}
}

func TestAPrefillIsNoContinuation(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.chat(request(user("你好"), assistant("（微笑）")), modeltest.Say("早"))
	w.chat(request(user("你好"), assistant("（微笑）")), modeltest.Say("晚"))
	w.is.Equal(w.texts(lin), []string{"你好", "晚"})
}

func TestRepeatedNotesAreNeitherShownNorStored(t *testing.T) {
	const echo = "[companion-notes]\n她对花生过敏 [1]\n[/companion-notes]\n现在回答下面这条用户消息。\n\n早呀 [笑]"
	w := newWorld(t, companion.Options{})
	w.is.Equal(w.chat(request(user("早")), modeltest.Reply{Chunks: strings.Split(echo, "")}).Text, "早呀 [笑]")
	turn, err := w.Prepare(t.Context(), companion.Input{Scope: lin, Text: "在吗"})
	w.is.NoErr(err)
	_, err = w.Record(t.Context(), turn, &model.Response{Message: assistant(echo)})
	w.is.NoErr(err)
	w.is.Equal(w.texts(lin), []string{"早", "早呀 [笑]", "在吗", "早呀 [笑]"})
}

func TestADataURLInATextIsAPicture(t *testing.T) {
	url := "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n"+strings.Repeat("x", 300<<10)))
	for _, in := range []companion.Input{request(user("看这个![猫](" + url + ")")), {Text: "看这个" + url}} {
		w := newWorld(t, companion.Options{})
		w.chat(in, modeltest.Say("画好了 "+url))
		w.is.Equal(w.texts(lin), []string{"看这个", "画好了 [image]"})
		sent := w.model.Last().Messages
		last := sent[len(sent)-1].Parts
		w.is.True(last[len(last)-1].ImageURL == url)
	}
}
