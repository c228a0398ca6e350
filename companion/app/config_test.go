package app_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/matryer/is"
	"golang.org/x/text/encoding/unicode"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/memory"
)

// newEnv returns an environment with a data folder that holds file as config.json.
func newEnv(t *testing.T, file string, variables map[string]string) app.Env {
	env := app.Env{Data: t.TempDir(), Getenv: func(name string) string { return variables[name] }}
	write(t, env, "config.json", file)
	return env
}

func write(t *testing.T, env app.Env, name, content string) {
	is.New(t).NoErr(os.WriteFile(filepath.Join(env.Data, name), []byte(content), 0o600))
}

func load(t *testing.T, env app.Env) *app.Config {
	t.Helper()
	config, err := app.Load(env)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestFlagsThenEnvironmentThenFile(t *testing.T) {
	is := is.New(t)
	env := newEnv(t, `{"listen":"localhost:1","context":1000,"model":{"name":"file"}}`,
		map[string]string{"COMPANION_LISTEN": "localhost:2", "COMPANION_CONTEXT": `"2000" `, "COMPANION_MODEL": ""})
	env.Flags = map[string]string{"listen": "localhost:3"}
	config := load(t, env)
	is.Equal([]any{config.Listen, config.Context, config.Model.Name, config.Review.Batch}, []any{"localhost:3", 2000, "file", 12})
	for key, source := range map[string]string{"listen": "--listen", "context": "COMPANION_CONTEXT", "Model.Name": "config.json", "zone": "default"} {
		setting, err := config.Get(key)
		is.NoErr(err)
		is.Equal(setting.Source, source)
	}
}

func TestTheFileAsPeopleSaveIt(t *testing.T) {
	typed := "{\r\n // 模型\r\n \"Model\": {\"Provider\": \"Ollama\", \"name\": \"千问\", \"url\": null,},\r\n" +
		"\"review.maxWait\": \"2 m\", \"review\": {\"batch\": \"0\", \"idle\": 0}, \"retention\": \"90d\", \"zone\": \"UTC+8\",\r\n" +
		"\"hosts\": [\"nas\"], \"labels\": [{\"scene\": \"pet\", /* why */ \"labels\": [\"Work\"]},],\r\n} // end"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(typed)
	is.New(t).NoErr(err)
	for _, file := range []string{typed, "\uFEFF" + typed, wide} {
		is, c := is.New(t), load(t, newEnv(t, file, nil))
		is.Equal(c.Model, app.Endpoint{Provider: "ollama", Name: "千问"})
		is.Equal([]any{c.Review.MaxWait, c.Review.Batch, c.Review.Idle, c.Retention}, []any{2 * time.Minute, 0, time.Duration(0), 90 * 24 * time.Hour})
		is.Equal(time.Unix(0, 0).In(c.Location).Hour(), 8)
		is.Equal(c.Hosts, []string{"nas"})
		is.Equal(c.Labels, []memory.LabelRule{{Scene: "pet", Labels: memory.Work}})
	}
}

func TestEveryMistakeIsNamedAndNoKeyShown(t *testing.T) {
	const key = "sk-Abc123SecretKey"
	env := newEnv(t, `{
"reveiw": {"batch": 3},
"review": {"quiet": 15, "batch": -1},
"model": {"api_key": "`+key+`", "key_env": "`+key+`", "url": "`+key+`"},
"embed": "bge",
"labels": [{"scenes": "pet"}]}`, map[string]string{"COMPANION_TZ": "Mars"})
	_, err := app.Load(env)
	mentions(t, err.Error(), `config.json:2: unknown setting "reveiw.batch"`, "config.json:3: review.quiet", "review.batch", "keys are not stored here",
		"not the key itself", "model.url", "try embed.url, embed.name", "scenes", "COMPANION_TZ: zone")
	is.New(t).True(!strings.Contains(err.Error(), key))

	env.Locale = "zh_CN.UTF-8"
	_, err = app.Load(env)
	mentions(t, err.Error(), "没有名为", "不是时区")

	_, err = app.Load(newEnv(t, "{\n\"zone\": UTC}", nil))
	mentions(t, err.Error(), "config.json is not valid JSON", "line 2")
}

func TestSetKeepsCommentsAndMendsAFile(t *testing.T) {
	is := is.New(t)
	env := newEnv(t, "{\n// mine\n\"Model\": {\"name\": \"old\" // cheap\n},\n\"typo\": 1}", nil)
	is.NoErr(app.Set(env, map[string]string{"model.name": "新", "model.url": "http://u:secret@h/v1?k=secret", "review.quiet": "120s", "typo": ""}))
	is.True(app.Set(env, map[string]string{"context": "8", "zone": "Mars"}) != nil)
	c := load(t, env)
	is.Equal([]any{c.Model.Name, c.Review.Quiet, c.Context}, []any{"新", 2 * time.Minute, 0}) // a refused change writes nothing
	shown, err := c.Get("model.url")
	is.NoErr(err)
	is.Equal(shown.Value, "http://u:xxxxx@h/v1?xxxxx")
	file, err := os.ReadFile(c.Path("config.json"))
	is.NoErr(err)
	mentions(t, string(file), "// mine", "// cheap")
}

func TestTheTokenIsMadeOnceAndPrivate(t *testing.T) {
	is := is.New(t)
	config := load(t, app.Env{Data: filepath.Join(t.TempDir(), "new")})
	tokens := make([]string, 8)
	var starts sync.WaitGroup
	for i := range tokens {
		starts.Go(func() { tokens[i], _ = config.Token() })
	}
	starts.Wait()
	for _, token := range tokens {
		is.True(len(token) >= 26 && token == tokens[0])
	}
	for _, path := range []string{config.Dir, config.TokenPath()} {
		info, err := os.Stat(path)
		is.NoErr(err)
		is.True(runtime.GOOS == "windows" || info.Mode().Perm()&0o077 == 0)
	}
	is.NoErr(os.WriteFile(config.TokenPath(), []byte("\uFEFFmine\r\n"), 0o600))
	token, err := config.Token()
	is.NoErr(err)
	is.Equal(token, "mine")
	is.NoErr(os.WriteFile(config.TokenPath(), nil, 0o600))
	_, err = config.Token()
	is.True(err != nil) // an empty token would let anyone in
}

// FuzzSet checks that whatever file loads still does after a change, with that change.
func FuzzSet(f *testing.F) {
	f.Add("{\"model\":{\"name\":\"a\" // c\n},\"MODEL.name\":\"b\",}", "名字")
	f.Add(`{"model":{}} /**/`, `"`)
	f.Fuzz(func(t *testing.T, file, name string) {
		env := newEnv(t, file, nil)
		if _, err := app.Load(env); err != nil {
			return
		}
		name = strings.ToValidUTF8(name, "")
		is.New(t).NoErr(app.Set(env, map[string]string{"model.name": name}))
		is.New(t).Equal(load(t, env).Model.Name, strings.TrimSpace(name))
	})
}
