package app_test

import (
	"encoding/xml"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/app"
)

func TestAnAutostartEntryCarriesAwkwardNames(t *testing.T) {
	const program, owner = `/应用 R&D/100%/$HOME/companion`, `小林\`
	for system, check := range map[string]func(*testing.T, string){
		"windows": func(t *testing.T, text string) {
			mentions(t, text, "chcp 65001 >nul\r\n"+`start "companion" /min "/应用 R&D/100%%/$HOME/companion" "--data" "`, `"--scope" "小林\\" "serve"`)
		},
		"linux": func(t *testing.T, text string) {
			mentions(t, text, `ExecStart=":/应用 R&D/100%%/$HOME/companion" "--data" "`, `"--scope" "小林\\" "serve"`+"\n")
		},
		"darwin": func(t *testing.T, text string) {
			var plist struct {
				Words []string `xml:"dict>array>string"`
			}
			is.New(t).NoErr(xml.Unmarshal([]byte(text), &plist))
			is.New(t).Equal([]string{plist.Words[0], plist.Words[4], plist.Words[5]}, []string{program, owner, "serve"})
		},
	} {
		if system == "linux" && runtime.GOOS == "windows" {
			continue // it needs a symbolic link
		}
		t.Run(system, func(t *testing.T) {
			is := is.New(t)
			vars := map[string]string{"HOME": t.TempDir(), "APPDATA": t.TempDir(), "COMPANION_API_KEY": "sk-secret", "COMPANION_TZ": "UTC"}
			env := app.Env{Data: t.TempDir(), Scope: owner, Getenv: func(name string) string { return vars[name] }}
			entry, err := app.NewAutostart(env, system)
			is.NoErr(err)
			_, err = entry.Enable(load(t, env), "a\nb")
			is.True(err != nil && !entry.Enabled())
			for range 2 {
				variables, err := entry.Enable(load(t, env), program)
				is.NoErr(err)
				is.Equal(variables, []string{"COMPANION_API_KEY", "COMPANION_TZ"})
			}
			text, err := os.ReadFile(entry.Path)
			is.NoErr(err)
			check(t, string(text))
			is.True(entry.Enabled() && !strings.Contains(string(text), "sk-secret"))
			is.NoErr(entry.Disable())
			is.NoErr(entry.Disable())
			is.True(!entry.Enabled())
		})
	}
}
