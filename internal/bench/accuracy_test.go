package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

func TestOnlyMemoryReachesTheAnswer(t *testing.T) {
	is, dir := is.New(t), t.TempDir()
	for name, lines := range map[string]string{
		"messages.jsonl": `{"text":"My sister's dog is called Biscuit"}` + "\n" + `{"text":"我的老家在洛阳"}`,
		"questions.jsonl": `{"id":"1","question":"What is my sister's dog called?","answer":"Biscuit"}
			{"id":"2","question":"我的老家在哪里？","answer":"洛阳"}
			{"id":"3","question":"Do I like tea or coffee?","answer":"tea"}`,
	} {
		is.NoErr(os.WriteFile(filepath.Join(dir, name), []byte(lines), 0o600))
	}
	server := modeltest.NewServer(t)
	// It can say only words that it is shown. Without their punctuation, the engine does not take them for its own notes.
	server.Respond(func(r *model.Request) modeltest.Reply {
		words := strings.FieldsFunc(modeltest.Prompt(r), func(c rune) bool { return !unicode.IsLetter(c) })
		return modeltest.Say(strings.Join(words, " "))
	})
	env := map[string]string{"COMPANION_MODEL_URL": server.URL, "COMPANION_MODEL": "parrot"}

	var out strings.Builder
	b := bench{getenv: func(name string) string { return env[name] }, answers: os.DevNull, out: &out, dir: t.TempDir(), args: []string{dir}}
	is.NoErr(b.accuracy(t.Context()))
	is.Equal(out.String(), "with memory     whole answer in 2 of 2 replies; mean share of its words 1.00\n"+
		"without memory  whole answer in 0 of 2 replies; mean share of its words 0.00\n")
}
