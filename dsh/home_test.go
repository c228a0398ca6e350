package dsh_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/dsh"
)

const manifest = `{
  "name": "我的 profile",
  "dependencies": {},
  "dsh": {
    "profile": {
      "bundles": [
        "@deepseek-ai/dsh-base"
      ]
    }
  }
}
`

func newHome(t *testing.T, content string) (home dsh.Home, file string, plugin dsh.Plugin) {
	t.Helper()
	is, dir := is.New(t), t.TempDir()
	file = filepath.Join(dir, "profiles", "web", "package.json")
	is.NoErr(os.MkdirAll(filepath.Dir(file), 0o700))
	is.NoErr(os.WriteFile(file, []byte(content), 0o600))
	return dsh.Home(dir), file, dsh.Plugin{URL: "http://127.0.0.1:8790", Data: filepath.Join(dir, "数据: #1")}
}

// applier returns a function that applies what a method of Home returned.
func applier(t *testing.T) func(dsh.Change, error) {
	return func(c dsh.Change, err error) {
		t.Helper()
		is.New(t).NoErr(err)
		_, err = c.Apply()
		is.New(t).NoErr(err)
	}
}

// snapshot returns every file but the backups.
func snapshot(t *testing.T, home dsh.Home) map[string]string {
	t.Helper()
	files, root := map[string]string{}, os.DirFS(string(home))
	is.New(t).NoErr(fs.WalkDir(root, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.HasPrefix(name, "companion-backups/") {
			return err
		}
		data, err := fs.ReadFile(root, name)
		files[name] = string(data)
		return err
	}))
	return files
}

func TestInstallThenUninstall(t *testing.T) {
	for name, content := range map[string]string{
		"as DSH writes it": manifest,
		"CRLF":             strings.ReplaceAll(manifest, "\n", "\r\n"),
		"BOM":              "\uFEFF" + manifest,
		"one line":         `{"dsh":{"profile":{"bundles":[]}}}`,
		"other plugins":    strings.Replace(manifest, "{},", "{\n    \"dsh-pet\": \"0.2.11\"\n  },", 1),
	} {
		t.Run(name, func(t *testing.T) {
			is, apply := is.New(t), applier(t)
			home, file, plugin := newHome(t, content)
			before := snapshot(t, home)

			c, err := home.Install(plugin, "web")
			is.NoErr(err)
			is.True(strings.Contains(c.Diff(), `"dsh-companion"`))
			is.Equal(snapshot(t, home), before) // planning writes nothing
			apply(c, nil)
			data, err := os.ReadFile(file)
			is.NoErr(err)
			is.True(json.Valid(data))
			is.Equal(strings.Count(string(data), `"dsh-companion"`), 2) // a dependency and a bundle

			c, err = home.Install(plugin, "web")
			is.NoErr(err)
			is.True(c.Empty())

			plugin.URL = "http://127.0.0.1:9000"
			apply(home.Install(plugin, "web"))
			apply(home.Uninstall())
			is.Equal(snapshot(t, home), before)
		})
	}
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	is, apply := is.New(t), applier(t)
	home, file, plugin := newHome(t, manifest)
	apply(home.Install(plugin, "web"))
	installed := snapshot(t, home)["profiles/web/package.json"]
	is.NoErr(os.WriteFile(file, []byte(strings.Replace(installed, "我的", "别的", 1)), 0o600))
	edited := snapshot(t, home)

	apply(home.Uninstall("web"))
	is.Equal(snapshot(t, home), map[string]string{"profiles/web/package.json": strings.Replace(manifest, "我的", "别的", 1)})
	apply(home.Restore(0))
	is.Equal(snapshot(t, home), edited)
	apply(home.Restore(1))
	is.Equal(snapshot(t, home), map[string]string{"profiles/web/package.json": manifest})
}

func TestInstallNamesWhatIsWrong(t *testing.T) {
	for _, tc := range []struct{ content, profile, want string }{
		{manifest, "headless", `it has ["web"]`},
		{manifest, "../..", "has no profile"},
		{"{\n  \"name\" 1", "web", "line 2"},
		{"[]", "web", "dsh.profile.bundles"},
		{strings.Replace(manifest, "{},", "[],", 1), "web", "must be an object"},
	} {
		home, _, plugin := newHome(t, tc.content)
		if _, err := home.Install(plugin, tc.profile); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want an error with %q", err, tc.want)
		}
	}
}
