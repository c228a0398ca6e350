package importer_test

import (
	"testing"

	"github.com/matryer/is"
)

func TestOtherProgramsWordsForWhoSpoke(t *testing.T) {
	is, h := is.New(t), newHome(t)
	h.load(h.file("chat.jsonl", `{"sender":"Assistant","text":"a"}
{"author":{"role":"assistant"},"text":"b"}
{"from":"gpt","role":"user","text":"c"}
{"sender":"小林","text":"d"}
{"role":"assistant","content":[{"type":"reasoning_text","text":"hmm"},{"type":"Text","text":"e"},{"text":"f"}]}`))
	is.Equal(h.said(), []string{"assistant: a", "assistant: b", "user: c", "user: d", "assistant: e\nf"})
	is.Equal(h.messages()[3].Speaker, "小林")
}

func TestAnUnknownFormatIsNamedAsOne(t *testing.T) {
	h := newHome(t)
	h.refuses(1, "keys: turns, uuid", h.file("other.json", `[{"uuid":"x","turns":[]}]`))
	h.refuses(1, "not a table row", h.file("chat.csv", "time,text\n2024-01-01,hi\n"))
	h.refuses(1, "update companion", h.file("new.jsonl", `{"format":"3","text":"hi"}`))
}
