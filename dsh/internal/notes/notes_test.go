package notes_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/dsh/internal/notes"
	"github.com/companion-go/companion/internal/tokens"
)

func open(t *testing.T, files map[string]string) (*notes.Folder, string) {
	t.Helper()
	is, dir := is.New(t), t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, "memories", name)
		is.NoErr(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	}
	folder, err := notes.Open(dir)
	is.NoErr(err)
	t.Cleanup(func() { folder.Close() })
	return folder, dir
}

func TestCard(t *testing.T) {
	is := is.New(t)
	folder, dir := open(t, map[string]string{
		"user/Profile.md":                  "\uFEFF---\r\ndate: 2026-01-01\r\ntags:\r\n  - omit\r\n---\r\nkeep1\r\n",
		"user/preferences.md":              "keep2 \xc4\xe3\xba\xc3",
		"index.md":                         "keep3",
		"10-journal/2026-03/2026-03-02.md": "keep4",
		"10-journal/2026-03/2026-03-01.md": "keep5",
		"10-journal/2026-02/2026-02-28.md": "omit",
		"10-journal/README.md":             "omit",
		"30-projects/a.md":                 "keep6",
		"40-decisions/2026-01-01-x.md":     "keep7",
		"20-people/小雨.md":                  "keep8",
		"00-inbox/live-context.md":         "keep9",
		"50-knowledge/a.md":                "omit",
		".meta/identity-canary.md":         "omit",
	})
	outside := filepath.Join(t.TempDir(), "a.md")
	is.NoErr(os.WriteFile(outside, []byte("omit"), 0o600))
	_ = os.Symlink(outside, filepath.Join(dir, "memories/30-projects/link.md")) // Windows may not allow it
	card, err := folder.Card(1000)
	is.NoErr(err)
	is.True(!strings.Contains(card, "omit") && strings.Contains(card, "你好"))
	rest := card
	for i := 1; i <= 9; i++ {
		var found bool
		_, rest, found = strings.Cut(rest, fmt.Sprint("keep", i))
		is.True(found) // each section, in order
	}
	is.NoErr(folder.WriteCard(card))
	written, err := os.ReadFile(filepath.Join(dir, notes.CardPath))
	is.NoErr(err)
	is.Equal(string(written), card+"\n")
}

func TestCardKeepsItsBudget(t *testing.T) {
	is := is.New(t)
	folder, _ := open(t, map[string]string{
		"profile.md": "first " + strings.Repeat("很长的资料。", 2000), "index.md": "short",
		"00-inbox/live-context.md": strings.Repeat("an old line\n", 2000) + "newest",
	})
	for budget := 1; budget < 3000; budget += 97 {
		card, err := folder.Card(budget)
		is.NoErr(err)
		is.True(tokens.Count(card) <= budget)
		is.True(budget < 150 || strings.Contains(card, "first") && strings.Contains(card, "short") && strings.HasSuffix(card, "newest"))
	}
}

func TestPassPhrase(t *testing.T) {
	for _, text := range []string{
		"薄荷 7731", "# 身份暗号\r\n\r\n薄荷 7731\r\n", "# Canary\n\nThe pass phrase is: 薄荷 7731.", "---\ndate: 1\n---\n暗号是「薄荷 7731」，别告诉别人。",
		"Read by `doctor`.\n\n- **暗号：** `薄荷 7731`", "When asked, say **薄荷 7731** and no more.",
	} {
		folder, _ := open(t, map[string]string{".meta/identity-canary.md": text})
		if phrase, err := folder.PassPhrase(); err != nil || phrase != "薄荷 7731" {
			t.Errorf("%q gave %q, %v", text, phrase, err)
		}
	}
}

func FuzzMessagesLoseNoLine(f *testing.F) {
	f.Add("# 家\n\n住在青岛\n```\n# code\n\n```\n" + strings.Repeat("- a line\n", 200))
	f.Fuzz(func(t *testing.T, text string) {
		text = "start\n" + strings.ToValidUTF8(strings.ReplaceAll(text, "\r", ""), "")
		folder, _ := open(t, map[string]string{"2026-03-01.md": text})
		messages, err := folder.Messages(time.UTC)
		is.New(t).NoErr(err)
		var all strings.Builder
		for _, m := range messages {
			all.WriteString(m.Text + "\n")
			is.New(t).Equal(m.Time.Format(time.DateOnly), "2026-03-01")
		}
		for line := range strings.Lines(text) {
			if line[0] != '#' && !strings.Contains(all.String(), strings.TrimSpace(line)) {
				t.Errorf("%q is lost", line)
			}
		}
	})
}
