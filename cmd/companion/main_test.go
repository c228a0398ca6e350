package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/app"
)

// A user runs the program in this process, with a data folder and an environment of their own.
type user struct {
	t      *testing.T
	data   string
	env    map[string]string
	locale string
	stdin  string
}

type result struct {
	status         int
	stdout, stderr string
}

func newUser(t *testing.T) *user {
	data := filepath.Join(t.TempDir(), "数据 folder")
	return &user{t: t, data: data, env: map[string]string{"COMPANION_DATA": data, "COMPANION_TZ": "Asia/Shanghai"}}
}

func (u *user) appEnv() app.Env {
	return app.Env{Getenv: func(name string) string { return u.env[name] }, Locale: u.locale}
}

func (u *user) run(args ...string) result {
	var stdout, stderr strings.Builder
	sh := &shell{stdin: strings.NewReader(u.stdin), stdout: &stdout, stderr: &stderr, env: u.appEnv()}
	status := sh.run(u.t.Context(), append([]string{"companion"}, args...))
	return result{status, stdout.String(), stderr.String()}
}

// ok runs a command that must succeed, and returns its output.
func (u *user) ok(args ...string) string {
	u.t.Helper()
	r := u.run(args...)
	if r.status != 0 {
		u.t.Fatalf("%q ended with status %d: %s", args, r.status, r.stderr)
	}
	return r.stdout
}

// fails runs a command that must end with status and say all of mentions on stderr.
func (u *user) fails(status int, args []string, mentions ...string) {
	u.t.Helper()
	r := u.run(args...)
	if r.status != status {
		u.t.Errorf("%q ended with status %d, want %d: %s", args, r.status, status, r.stderr)
	}
	contains(u.t, r.stderr, mentions...)
}

// file writes a file outside the data folder and returns its path.
func (u *user) file(name, content string) string {
	u.t.Helper()
	path := filepath.Join(filepath.Dir(u.data), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		u.t.Fatal(err)
	}
	return path
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// jsonLines decodes output that has one JSON value a line.
func jsonLines[T any](t *testing.T, text string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(text) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		values = append(values, value)
	}
	return values
}

func TestWrongUsageEndsWithStatus2(t *testing.T) {
	for _, line := range []string{"", "nonsense", "--nonsense", "help nonsense", "config", "config nonsense", "config set zone",
		"config path extra", "config get --nonsense", "--scope= config get", "config get --data="} {
		r := newUser(t).run(strings.Fields(line)...)
		if r.status != 2 || r.stdout != "" || r.stderr == "" {
			t.Errorf("%q gave %+v", line, r)
		}
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	u := newUser(t)
	contains(t, u.ok("--help"), "--data", "--scope", "config")
	contains(t, u.ok("--version"), "companion version ")
	contains(t, u.ok("completion", "pwsh"), "Register-ArgumentCompleter")
	contains(t, u.ok("config", "--generate-shell-completion"), "unset")
}

func TestGlobalFlagsStandAnywhere(t *testing.T) {
	is, u, dir := is.New(t), newUser(t), t.TempDir()
	is.Equal(u.ok("--data", dir, "config", "path"), dir+"\n")
	is.Equal(u.ok("config", "path", "--data", dir), dir+"\n")
	is.Equal(u.ok("config", "path"), u.data+"\n") // without the flag, COMPANION_DATA
}

func TestConfigSetThenGet(t *testing.T) {
	is, u := is.New(t), newUser(t)
	u.ok("config", "set", "model.name", "deepseek-flash")
	is.Equal(u.ok("config", "get", "model.name"), "deepseek-flash\n")
	contains(t, u.run("config", "set", "zone", "UTC").stderr, "COMPANION_TZ") // the variable hides the new value
	is.Equal(jsonLines[app.Setting](t, u.ok("config", "get", "--json", "zone"))[0].Value, "Asia/Shanghai")
	u.ok("config", "unset", "model.name")
	is.Equal(u.ok("config", "get", "model.name"), "\n")

	u.fails(1, []string{"config", "set", "review.confirm", "some"}, "review.confirm", "conflicts, all, none")
	u.locale = "zh-CN"
	u.fails(1, []string{"config", "set", "zone", "北京"}, "不是时区")
}
