package client_test

import (
	"strings"
	"testing"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/client"
)

func FuzzOwnWordsAreInTheMessage(f *testing.F) {
	for _, seed := range []string{"<a_b>\nx\n</a_b>\n问题：好", "<!-- x -->\n  <q r>y</q r>z", "```\n<x>", "<x></x><y></y>", "\t<x>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m := model.Message{Role: model.User, Text: text}
		client.Known.SideCall(&model.Request{Messages: []model.Message{m}})
		own, _ := client.Known.Own(m, func(string) bool { return false })
		for line := range strings.SplitSeq(own.Text, "\n") {
			if !strings.Contains(text, line) {
				t.Fatalf("%q was made of %q", own.Text, text)
			}
		}
	})
}
