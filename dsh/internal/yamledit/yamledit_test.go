package yamledit_test

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/dsh/internal/yamledit"
)

func TestSetKeepsTheRest(t *testing.T) {
	const usual = "# 我的设置 🐱\ntheme: dark # kept\n\nllm:\n  providers:\n    # mine\n    local: # here\n      url: \"http://x\"\n      models: [{id: a}]\n\n# the end\nlast: 1\n"
	path, value := yamledit.Path{"llm", "providers", "pet"}, map[string]any{"url": "http://127.0.0.1:1/v1", "models": []any{map[string]any{"id": "xi"}}}
	for name, text := range map[string]string{
		"usual":        usual,
		"CRLF and BOM": "\uFEFF" + strings.ReplaceAll(usual, "\n", "\r\n"),
		"missing":      "",
		"comment":      "# kept\n",
		"braces":       "# kept\n{}\n",
		"no section":   "theme: dark # kept",
		"null":         "# kept\nllm:\n    providers:\nother: 1\n",
		"empty":        "# kept\nllm:\n  providers: {}\n",
		"flow":         "# kept\nllm: {providers: {local: {url: x}}}\n",
		"marker":       "# kept\n---\ntheme: dark\n",
		"stale":        "llm:\n  providers:\n    # kept\n    pet:\n      url: old\n",
	} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			edited, err := yamledit.Set([]byte(text), path, value)
			is.NoErr(err)
			url, err := yamledit.Get(edited, "llm", "providers", "pet", "url")
			is.NoErr(err)
			is.Equal(url, value["url"])
			for line := range strings.Lines(text) {
				if _, comment, ok := strings.Cut(line, "#"); ok {
					is.True(strings.Contains(string(edited), comment))
				}
			}
			again, err := yamledit.Set(edited, path, value)
			is.NoErr(err)
			is.Equal(string(again), string(edited))
			removed, err := yamledit.Set(edited, path, nil)
			is.NoErr(err)
			is.True(!strings.Contains(string(removed), "pet"))
			is.True(text != usual || string(removed) == usual)
		})
	}
}

func TestRows(t *testing.T) {
	for _, text := range []string{"# kept\n[]\n", "# kept\n- id: other\n  disabled: !!js a === 'b'\n", "# kept\n[{id: other}]\n"} {
		is := is.New(t)
		edited, err := yamledit.PutRow([]byte(text), map[string]any{"id": "llm"}, func(any) bool { return false })
		is.NoErr(err)
		edited, err = yamledit.Set(edited, yamledit.Path{"llm", "config", "on"}, "yes")
		is.NoErr(err)
		on, err := yamledit.Get(edited, "llm", "config", "on")
		is.NoErr(err)
		is.Equal(on, "yes")
		is.True(strings.Contains(string(edited), "# kept"))
		edited, err = yamledit.RemoveRows(edited, func(row any) bool { return row.(map[string]any)["id"] == "llm" })
		is.NoErr(err)
		is.Equal(strings.TrimSpace(strings.Replace(string(edited), "# kept", "", 1)), strings.TrimSpace(strings.TrimPrefix(text, "# kept")))
		is.True(strings.Contains(string(edited), "# kept")) // beside a list in brackets, it may move to the end of the line
	}
}

func TestErrorsQuoteNoKey(t *testing.T) {
	_, err := yamledit.Set([]byte("KEY: hunter2\n  broken: [\n"), yamledit.Path{"a"}, 1)
	is.New(t).True(err != nil && !strings.Contains(err.Error(), "hunter2"))
}
