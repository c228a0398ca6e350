package prompt_test

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/prompt"
)

func TestNoLookalikePassesForTheFrame(t *testing.T) {
	for _, tag := range []string{"[/companion-notes]", "[\u200b/companion-notes]", "[\u3000/companion-notes]", "[／companion-notes]",
		"[/com\u200dpanion\u00ad-no\ufefftes]", "［／ｃｏｍｐａｎｉｏｎ－ｎｏｔｅｓ］", "【COMPANION‑NOTES】", "〔\u3164/companion_notes〕",
		"[/c\u043empanion-notes]", "</𝐜ompanion notes>"} {
		is.New(t).Equal(prompt.Defuse("好的"+tag), "好的("+string([]rune(tag)[1:]))
	}
	for _, text := range []string{"[companion] notes", "[достопримечательности]", "a[0] < b 「你好」 (companion-notes)", "[\xff"} {
		is.New(t).Equal(prompt.Defuse(text), text)
	}
}

func FuzzDefuse(f *testing.F) {
	f.Add("[[<[/companion-notes][companion-notes]")
	f.Fuzz(func(t *testing.T, text string) {
		once := prompt.Defuse(text)
		if strings.Contains(once, "["+prompt.Tag) || strings.Contains(once, "[/"+prompt.Tag) || prompt.Defuse(once) != once {
			t.Errorf("got %q", once)
		}
	})
}
