package importer_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/memory"
)

const (
	lineOne = `{"id":"1","session":"s","speaker":"小林","role":"user","time":"2024-03-01T14:20:00+08:00","text":"我昨天拔了智齿"}`
	lineTwo = `{"id":"2","session":"s","role":"assistant","time":"2024-03-01T14:21:00+08:00","text":"Does it hurt?"}`
	clean   = lineOne + "\n" + lineTwo + "\n"
)

func encode(enc encoding.Encoding, text string) string {
	encoded, err := enc.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return encoded
}

func numbered(n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, `{"id":%d,"text":"第%[1]d条"}`+"\n", i)
	}
	return lines.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := newHome(t)
	want.load(want.file("clean.jsonl", clean))
	is.New(t).Equal(want.said(), []string{"user: 我昨天拔了智齿", "assistant: Does it hurt?"})
	for name, content := range map[string]string{
		"BOM and CRLF":      "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE":          encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), clean),
		"UTF-16BE":          encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean),
		"two files joined":  "\uFEFF" + lineOne + "\n\uFEFF" + lineTwo,
		"blank lines":       "\n \n" + lineOne + "\n\n\t\n" + lineTwo + "\n\n",
		"letter case":       strings.NewReplacer(`"text"`, `"Text"`, `"role":"user"`, `"ROLE":" User"`).Replace(clean),
		"numbers as ids":    strings.NewReplacer(`"1"`, `1`, `"2"`, `2`).Replace(clean),
		"nulls and extras":  strings.ReplaceAll(clean, `"session"`, `"scene":null,"format":"plain","mood":{"a":1},"session"`),
		"local times":       strings.NewReplacer("2024-03-01T", "2024/3/1 ", ":00+08:00", "").Replace(clean),
		"an array":          "[\n  " + lineOne + ",\n  " + lineTwo + "\n]",
		"indented objects":  strings.NewReplacer(`{`, "{\n  ", `,"`, ",\n  \"", `}`, "\n}").Replace(clean),
		"commas after each": lineOne + ",\n" + lineTwo + ",\n",
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.load(h.file("saved.txt", content))
			is.New(t).Equal(h.export(), want.export())
		})
	}
}

func TestOtherEncodingsAreNamedNotGuessed(t *testing.T) {
	h := newHome(t)
	gbk := h.file("gbk.jsonl", encode(simplifiedchinese.GBK, clean))
	h.refuses(1, "--encoding", gbk)
	h.refuses(1, "--encoding", h.file("wide.jsonl", encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), clean)))
	h.opts.Encoding = "UTF-8"
	h.refuses(1, "--encoding", gbk)
	h.opts.Encoding = "GBK"
	h.load(gbk)
	is.New(t).Equal(h.said()[0], "user: 我昨天拔了智齿")
}

func TestABadLineImportsNothing(t *testing.T) {
	h := newHome(t)
	h.load(h.file("old.jsonl", `{"id":"old","text":"早"}`))
	good := h.file("good.jsonl", clean)
	for line, reason := range map[string]string{
		`{"text":"cut off`:                     "not valid JSON",
		`"just text"`:                          "expected a JSON object",
		`{"id":"x"}`:                           "text is missing",
		`{"text":" "}`:                         "text is missing",
		`{"text":["a"]}`:                       "text must be text",
		`{"text":"a","role":"wizard"}`:         "wizard",
		`{"text":"a","time":"soon"}`:           "is not a date",
		`{"text":"a","time":"01/02/2024"}`:     "--dates",
		`{"text":"a","labels":["odd"]}`:        "odd",
		`{"text":"a","format":3}`:              "update companion",
		`{"id":"old","text":"晚"}`:              "already in use", // against the store
		`{"id":3,"text":"晚"}`:                  "already in use", // against an earlier batch
		`{"id":"1","session":"s","text":"晚"}`:  "already in use", // against the other file
		`{"spec":"chara_card_v2","data":{}}`:   "persona import",
		`{"messages":[{"content":"a"},false]}`: "message 2",
	} {
		h.refuses(602, reason, good, h.file("bad.jsonl", numbered(600)+"\n"+line+"\n"+`{"text":"after"}`))
	}
	h.refuses(1, "wizard", h.file("two.jsonl", `{"text":"a","role":"wizard"}`+"\n{")) // the first is named
	h.refuses(4, "not valid JSON", h.file("array.json", "[\n{\"text\":\"a\"},\n{\"text\":\n oops}\n]"))
	h.refuses(3, "ends in the middle", h.file("cut.json", "[\n{\"text\":\"a\"},\n{\"text\":\"b"))
	h.refuses(0, "damaged", h.file("cut.zip", "PK\x03\x04"))
}

func TestASecondImportAddsOnlyWhatIsNew(t *testing.T) {
	is, h := is.New(t), newHome(t)
	twice := strings.Repeat(`{"text":"嗯"}`+"\n", 501) // equal lines are each a message, across batches too
	is.Equal(h.load(h.file("a.jsonl", twice+clean)).Appended, memory.Appended{Added: 503})
	is.Equal(h.messages()[0].Time.UTC(), today)
	is.Equal(h.load(h.file("renamed.jsonl", twice+clean+`{"text":"嗯"}`)).Appended, memory.Appended{Added: 1, Known: 503})
}

func TestImportObeysForgetting(t *testing.T) {
	is, h := is.New(t), newHome(t)
	path := h.file("a.jsonl", clean)
	h.load(path)
	_, err := h.store.Forget(t.Context(), owner.Everything(), memory.Target{Phrase: "智齿"})
	is.NoErr(err)
	is.Equal(h.load(path).Appended, memory.Appended{Known: 1, Forgotten: 1})
	is.True(!strings.Contains(h.export(), "智齿"))
}

func TestSkipBadNamesEachAndKeepsTheRest(t *testing.T) {
	is, h := is.New(t), newHome(t)
	bad := map[int]bool{}
	h.opts.SkipBad = func(e *importer.LineError) { bad[e.Line] = true }
	report := h.load(h.file("a.jsonl", "{oops\n"+lineOne+"\n"+`{"id":"1","session":"s","text":"other"}`+"\n{}\n"+lineTwo))
	is.Equal(bad, map[int]bool{1: true, 3: true, 4: true})
	is.Equal(report.Bad, 3)
	is.Equal(h.said(), []string{"user: 我昨天拔了智齿", "assistant: Does it hurt?"})
}

func TestADryRunCountsWhatTheImportThenStores(t *testing.T) {
	is, h := is.New(t), newHome(t)
	paths := []string{h.file("a.jsonl", clean), h.file("b.jsonl", lineTwo+"\n"+numbered(3))}
	h.opts.DryRun = true
	dry := h.load(paths...)
	is.Equal(h.export(), "")
	h.opts.DryRun = false
	is.Equal(dry, h.load(paths...))
	is.Equal(dry.Appended, memory.Appended{Added: 5, Known: 1})
}

func TestAnInterruptedImportResumes(t *testing.T) {
	is, h := is.New(t), newHome(t)
	path := h.file("a.jsonl", strings.ReplaceAll(numbered(2000), "条", strings.Repeat("条", 200)))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stopped, err := importer.Import(ctx, h.store, owner, []string{path}, &importer.Options{Progress: func(done, total int64) {
		if done > total*9/10 {
			cancel()
		}
	}})
	is.True(errors.Is(err, context.Canceled))
	is.True(stopped.Added > 0 && stopped.Added < 2000)
	is.Equal(h.load(path).Appended, memory.Appended{Added: 2000 - stopped.Added, Known: stopped.Added})
}

func TestStandardInput(t *testing.T) {
	h := newHome(t)
	h.opts.Stdin = strings.NewReader(clean)
	is.New(t).Equal(h.load("-").Added, 2)
}

func TestParseMessageLeavesStateToTheStore(t *testing.T) {
	is := is.New(t)
	m, err := importer.ParseMessage([]byte(`{"Text":"早","time":"2024-03-01 08:00","review":"done","state":"erased","pool":"x"}`), shanghai)
	is.NoErr(err)
	is.Equal(m, memory.Message{Text: "早", Role: memory.User, Time: time.Date(2024, 3, 1, 8, 0, 0, 0, shanghai)})
}

func FuzzImport(f *testing.F) {
	for _, seed := range []string{clean, "[" + lineOne + "]", chatGPT, tavernChat, dshLog, openAIList,
		sample("deepseek"), sample("claude"), sample("gemini"), sample("mem0"), sample("telegram"), sample("discord"),
		sample("discord-package"), `{"chats":{"list":[` + sample("telegram") + `]}}`,
		`{"format":1,"memory":{"id":"a","status":"active","summary":"s","evidence":[{"message":"1","quote":"q"}]}}`,
		`{"format":1,"record":{"kind":"k","key":"a","sources":[{"message":"1"}],"data":{}}}`} {
		f.Add(seed)
	}
	h := newHome(f)
	h.opts.DryRun = true
	f.Fuzz(func(t *testing.T, content string) {
		h.t = t
		var bad *importer.LineError
		if _, err := h.try(h.file("input", content)); err != nil && !errors.As(err, &bad) {
			t.Errorf("the error names no place: %v", err)
		}
	})
}
