package importer_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/memory"
)

// sample returns a file of testdata, with pairs of texts replaced.
func sample(name string, pairs ...string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	if err != nil {
		panic(err)
	}
	return strings.NewReplacer(pairs...).Replace(string(data))
}

// own lists what is stored as the user's own words.
func (h *home) own() (texts []string) {
	for _, m := range h.messages() {
		if m.Role == memory.User && m.SpeakerID == "" {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

// fails checks that an import gives an error that names things, and stores nothing.
func (h *home) fails(want error, path string, names ...string) {
	h.t.Helper()
	_, err := h.try(path)
	if !errors.Is(err, want) || h.export() != "" {
		h.t.Fatalf("got %v and %d messages, want %v and none", err, len(h.messages()), want)
	}
	for _, name := range names {
		if !strings.Contains(err.Error(), name) {
			h.t.Errorf("%q does not name %q", err, name)
		}
	}
}

func TestOtherServicesExports(t *testing.T) {
	const tooth = "user: 我昨天拔了智齿"
	talk := []string{tooth, "assistant: 疼吗"}
	gemini := []string{tooth, "assistant: 疼吗\n\n- ice & rest\n- <2 pills", "user: one more: thanks"}
	notes := []string{"user: 对芒果过敏", "user: Keeps bees"}
	for name, c := range map[string]struct {
		path, content string
		want          []string
	}{
		"DeepSeek": {"conversations.json", sample("deepseek"), talk},
		"Claude":   {"data/conversations.json", sample("claude"), talk},
		"Claude without parents": {"conversations.json", sample("claude", "parent_message_uuid", "x"),
			[]string{tooth, "assistant: first try", "assistant: 疼吗"}},
		"Gemini": {"Takeout/My Activity/Gemini Apps/MyActivity.json", sample("gemini"), gemini},
		"Gemini in another language": {"Takeout/我的活动/Gemini 应用/我的活动.json",
			sample("gemini", "Prompted ", "输入了提示：", "Gemini Apps", "Gemini 应用"), gemini},
		"mem0":            {"all.json", sample("mem0"), notes},
		"mem0 as a list":  {"all.json", sample("mem0", `{"results":`, "", "]}", "]"), notes},
		"Discord package": {"Messages/c900/messages.json", sample("discord-package"), []string{tooth, "user: 还在疼"}},
	} {
		files := map[string]string{c.path: c.content}
		if filepath.Base(c.path) != "all.json" {
			files["user.json"] = `{"id":"u"}`
		}
		archive := zipOf(t, files)
		for form, content := range map[string]string{
			"file":         c.content,
			"one line":     strings.ReplaceAll(c.content, "\n", ""),
			"BOM and CRLF": "\uFEFF" + strings.ReplaceAll(c.content, "\n", "\r\n"),
			"zip":          archive,
			"GBK names":    zipOf(t, map[string]string{"\xc1\xc4\xcc\xec/" + c.path: c.content}),
			"zip in a zip": zipOf(t, map[string]string{"export.ZIP": archive, "photos.zip": zipOf(t, map[string]string{"a.png": "x"})}),
		} {
			t.Run(name+"/"+form, func(t *testing.T) {
				is, h := is.New(t), newHome(t)
				path := h.file("export", content)
				h.load(path)
				is.Equal(h.said(), c.want)
				is.Equal(h.messages()[0].Time.UTC().Format(time.DateOnly), "2025-03-01")
				is.Equal(h.load(path).Appended, memory.Appended{Known: len(c.want)})
			})
		}
	}
}

func TestGeminisPromptKeepsItsOwnColon(t *testing.T) {
	h, want := newHome(t), []string{"早", "问题：几点睡", "好"}
	var records []string
	for i, title := range want {
		records = append(records, fmt.Sprintf(`{"title":%q,"time":"2025-03-0%dT06:00:00Z","safeHtmlItem":[{"html":"嗯"}]}`, title, i+1))
	}
	h.load(h.file("a.json", "["+strings.Join(records, ",")+"]"))
	is.New(t).Equal(h.own(), want)
}

func TestChatGPTArchiveInsideAnArchive(t *testing.T) {
	h := newHome(t)
	h.load(h.file("OpenAI-export.zip", zipOf(t, map[string]string{
		"User Online Activity/Conversations__a-chatgpt-0001.zip": zipOf(t, map[string]string{"conversations-000.json": chatGPT}),
		"User Online Activity/Files__a-files-0001.zip":           "not read",
		"User Profile/profile.json":                              `{"id":"u"}`,
	})))
	is.New(t).Equal(len(h.said()), 3)

	deep := zipOf(t, map[string]string{"conversations.json": chatGPT})
	for range 3 {
		deep = zipOf(t, map[string]string{"a.zip": deep})
	}
	h = newHome(t)
	h.fails(importer.ErrNothing, h.file("deep.zip", deep))
}

func TestNothingImportableIsNoSuccess(t *testing.T) {
	h := newHome(t)
	for _, content := range []string{"", "[]", `{"results":[]}`, `[{"role":"system","content":"Be kind."}]`,
		sample("deepseek", "fragments", "pieces"), sample("gemini", "Gemini Apps", "Maps")} {
		h.fails(importer.ErrNothing, h.file("a.json", content), "a.json")
	}
	h.fails(importer.ErrNothing, h.file("takeout.zip", zipOf(t, map[string]string{"MyActivity.html": "<html>"})), "as JSON")
	h.opts.SkipBad = func(*importer.LineError) {}
	h.fails(importer.ErrNothing, h.file("messages.html", "<!DOCTYPE html>\n<html>"), "format JSON")

	report := h.load(h.file("good.jsonl", clean), h.file("empty.json", "[]"))
	is.New(t).True(strings.Contains(strings.Join(report.Warnings, ""), "empty.json")) // beside a good file, it is a warning
}

func TestAChatBetweenPeopleNeedsMe(t *testing.T) {
	for name, content := range map[string]string{
		"Telegram":     sample("telegram"),
		"all Telegram": "{\n" + `"about":"","chats":{"about":"","list":[{"id":5,"messages":[]},` + sample("telegram") + "]}}",
		"its folder":   zipOf(t, map[string]string{"Export/result.json": sample("telegram"), "Export/files/sent.json": "{"}),
		"Discord":      sample("discord"),
	} {
		for _, me := range []string{"Lin", " ｌｉｎ", "11"} {
			t.Run(name+" as "+me, func(t *testing.T) {
				is, h := is.New(t), newHome(t)
				path := h.file("chat", content)
				h.fails(importer.ErrWho, path, "Lin", "表姐", "--me")
				h.opts.Me, h.opts.SkipBad = []string{"Mei"}, func(*importer.LineError) {}
				h.fails(importer.ErrWho, path, "Lin", "表姐")

				h.opts.Me = []string{"Mei", me}
				h.load(path)
				is.Equal(h.own(), []string{"我昨天拔了智齿"}) // neither the cousin's words, nor forwarded ones
				cousin := h.messages()[0]
				is.Equal([]string{cousin.Speaker, cousin.Text}, []string{"表姐", "我对花生过敏"})
				is.True(cousin.Time.Equal(time.Date(2025, 3, 1, 14, 20, 0, 0, shanghai)))
			})
		}
	}
}

func TestWhoIsWho(t *testing.T) {
	is, h := is.New(t), newHome(t)
	onlyTheCousin := sample("telegram", `"from":"Lin","from_id":"user11"`, `"from":"表姐","from_id":"user22"`)
	h.fails(importer.ErrWho, h.file("a.json", onlyTheCousin), "表姐")
	twoUsers := h.file("b.json", strings.Replace(sample("mem0"), `"lin"`, `"mei"`, 1))
	h.fails(importer.ErrWho, twoUsers, "lin", "mei")
	h.opts.Me = []string{"lin"}
	h.fails(importer.ErrWho, h.file("c.json", sample("discord", "表姐", "Lin")), "id 11", "id 22") // anyone can take a name
	h.load(twoUsers, h.file("d.jsonl", `{"speaker":"Lin","text":"早"}`+"\n"+`{"speaker":"表姐","text":"我对花生过敏"}`))
	is.Equal(h.own(), []string{"Keeps bees", "早"})

	for _, withBot := range []string{sample("telegram", "personal_chat", "bot_chat"),
		sample("discord", `"表姐","isBot":false`, `"表姐","isBot":true`)} {
		h = newHome(t)
		h.load(h.file("bot.json", withBot)) // one person and a bot need no name
		is.Equal(h.said()[:2], []string{"assistant: 我对花生过敏", "user: 我昨天拔了智齿"})
	}
}

func TestALaterExportWithEditsAddsWhatIsNew(t *testing.T) {
	is, h := is.New(t), newHome(t)
	h.opts.Me = []string{"Lin"}
	h.load(h.file("old.json", sample("telegram")))
	report := h.load(h.file("new.json", sample("telegram", "表姐", "大表姐", "昨天", "前天", `"voice_message","text":""`, `"","text":"好"`)))
	is.Equal(report.Appended, memory.Appended{Added: 1, Known: 3})
	is.True(strings.Contains(report.Warnings[0], "2 messages"))
}

func TestALongChatIsReadInPieces(t *testing.T) {
	is, h := is.New(t), newHome(t)
	var list []string
	for i := range 20 {
		list = append(list, fmt.Sprintf(`{"id":%d,"type":"message","date":"2025-03-01","from":"Lin","text":"早","thumb":"%s"}`,
			i, strings.Repeat("x", 1<<20)))
	}
	h.load(h.file("result.json", `{"id":7,"messages":[`+strings.Join(list, ",")+"]}"))
	all := h.messages()
	is.Equal(len(all), 20)
	is.Equal([]string{all[19].Session, all[17].Parent, all[16].Parent}, []string{"telegram-7", "16", "15"})
}

func TestHiddenTavernMessagesAreConversation(t *testing.T) {
	h := newHome(t)
	h.load(h.file("chat.jsonl", `{"name":"小林","is_user":true,"is_system":true,"mes":"我养了猫"}
{"name":"Ada","is_system":true,"mes":"真可爱","extra":{"api":"custom"}}
{"name":"Note","is_system":true,"mes":"a comment","extra":{"type":"comment"}}
{"name":"SillyTavern System","is_system":true,"mes":"a tool ran"}`))
	is.New(t).Equal(h.said(), []string{"user: 我养了猫", "assistant: 真可爱"})
}

func TestPagesKeepAConversationsOrder(t *testing.T) {
	for _, content := range []string{sample("deepseek"), strings.Replace(chatGPT, "1709274020", "1709274000.42", 1)} {
		is, h := is.New(t), newHome(t)
		h.load(h.file("conversations.json", content))
		is.True(h.messages()[1].Time.Before(h.messages()[0].Time)) // the reply is stamped before its question
		dir := filepath.Join(h.dir, "pages")
		is.NoErr(importer.ExportMarkdown(t.Context(), dir, h.store, owner.Owner, &importer.MarkdownOptions{Zone: shanghai}))
		page, err := os.ReadFile(filepath.Join(dir, "chats", h.messages()[0].Time.Format("2006-01")+".md"))
		is.NoErr(err)
		_, after, _ := strings.Cut(string(page), "智齿")
		is.True(strings.Contains(after, "疼吗") && !strings.Contains(after, "智齿"))
	}
}
