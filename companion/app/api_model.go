package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/internal/api"
	"github.com/companion-go/companion/companion/internal/settings"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/problem"
)

// keysName is the folder, in the data folder, for the keys that are typed into the panel.
const keysName = "keys"

const maxKey = 8 << 10

func (a *App) modelRoutes() []httpx.Route {
	return []httpx.Route{
		httpx.JSON("GET /api/providers", "List the providers that the first run offers",
			func(*httpx.Call, httpx.None) (api.Page[provider], error) {
				return api.All(providers), nil
			}),
		httpx.JSON("POST /api/model/test", "Try a model with its real requests, and save nothing", a.testModel),
		httpx.JSON("PUT /api/model", "Choose a model; its key goes to a private file of its own", a.putModel),
		httpx.JSON("POST /api/check", "Test each part of the set-up, with a call to every model", a.checkAll),
	}
}

type provider struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Provider string `json:"provider"`
	URL      string `json:"url"`
	Model    string `json:"model" jsonschema:"A suggestion, or empty."`
	NeedsKey bool   `json:"needs_key"`
}

var providers = []provider{
	{"deepseek", "DeepSeek", providerOpenAI, "https://api.deepseek.com/v1", "deepseek-flash", true},
	{"openai", "OpenAI", providerOpenAI, "https://api.openai.com/v1", "", true},
	{"anthropic", "Anthropic", providerAnthropic, providerURLs[providerAnthropic], "", true},
	{"ollama", "Ollama", providerOllama, providerURLs[providerOllama], "", false},
	{"llama.cpp", "llama.cpp", providerOpenAI, "http://127.0.0.1:8080/v1", "local", false},
	{"other", "Other", providerOpenAI, "", "", false},
}

type modelChoice struct {
	Group    string  `json:"group,omitempty" jsonschema:"One of model (the default), aux, vision, embed and rerank."`
	Provider string  `json:"provider,omitempty"`
	URL      string  `json:"url,omitempty"`
	Name     string  `json:"name,omitempty"`
	Key      *string `json:"key,omitempty" jsonschema:"If absent, the key stays for as long as the model's host does. If empty, there is none."`
}

func (s *Settings) endpoints() map[string]Endpoint {
	return map[string]Endpoint{"model": s.Model, "aux": s.Aux, "vision": s.Vision, "embed": s.Embed, "rerank": s.Rerank}
}

// host is where an endpoint's key goes.
func (s *Settings) host(e Endpoint) string {
	u, err := url.Parse(cmp.Or(e.address(), s.Model.address()))
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Scheme + "://" + u.Host)
}

// moves reports whether next takes a group's model from the host that its key was given for.
func (c *Config) moves(next *Config, group string) bool {
	old := c.endpoints()[group]
	return (old.Name != "" || old.URL != "") && c.host(old) != next.host(next.endpoints()[group])
}

// values checks the choice, and returns the settings that it changes.
func (m *modelChoice) values(c *Config) (map[string]string, error) {
	m.Group = cmp.Or(m.Group, "model")
	if _, ok := c.endpoints()[m.Group]; !ok {
		return nil, httpx.Invalid("group must be model, aux, vision, embed or rerank")
	}
	if m.Key != nil {
		*m.Key = strings.Trim(*m.Key, "\"' \t\r\n")
		if len(*m.Key) > maxKey || strings.ContainsFunc(*m.Key, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return nil, problem.Want(httpx.Invalid("%s", c.Text("the key must be one word of ASCII, of at most 8 KiB: copy it again")), m.Group+".key", "key")
		}
	}
	values := map[string]string{}
	for name, text := range map[string]string{"provider": m.Provider, "url": m.URL, "name": m.Name} {
		if f, err := c.fields().Find(m.Group+"."+name, c.lang); err == nil && c.item(f).Text != text { // an embedder has no provider
			if values[f.Key], err = unmasked(f, text); err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}

// with returns the settings as they would be with values.
func (c *Config) with(values map[string]string) (*Config, error) {
	next, plain := *c, defaults()
	for key, text := range values {
		f, err := next.fields().Find(key, c.lang)
		if err != nil {
			return nil, httpx.Invalid("%v", err)
		}
		if original, _ := plain.fields().Find(key, c.lang); strings.TrimSpace(text) == "" {
			f.Value.Set(original.Value)
		} else if err := cmp.Or(f.Set(text, c.lang), f.InRange()); err != nil {
			return nil, httpx.Rejected(fmt.Errorf("%s: %w", f.Key, err))
		}
	}
	return &next, nil
}

func (a *App) testModel(call *httpx.Call, m modelChoice) (Finding, error) {
	c := a.Config()
	values, err := m.values(c)
	if err != nil {
		return Finding{}, err
	}
	trial, err := c.with(values)
	if err != nil {
		return Finding{}, err
	}
	e, key := trial.endpoints()[m.Group], ""
	if m.Key != nil {
		key = *m.Key
	} else if !c.moves(trial, m.Group) {
		key, _ = c.key(m.Group, e) // the call shows what a missing one means
	}
	// The trial sees that key in place of the group's own.
	trial, _ = trial.with(map[string]string{m.Group + ".key_env": "", m.Group + ".key_file": ""})
	trial.env.Getenv = func(name string) string {
		if name == settings.EndpointVariables[m.Group] {
			return key
		}
		return c.env.getenv(name)
	}
	clients := trial.connect()
	fault := clients.problems[m.Group]
	if e.Name == "" {
		fault = errors.New(c.Text("name the model"))
	}
	ctx, cancel := context.WithTimeout(call, checkTimeout)
	defer cancel()
	found := trial.findEndpoint(ctx, m.Group, e, fault, trial.trial(clients, m.Group))
	if key != "" { // some providers quote it back
		found.Detail = strings.ReplaceAll(found.Detail, key, "[***]")
	}
	return found, nil
}

func (a *App) putModel(_ *httpx.Call, m modelChoice) (settingsPage, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.reload(false); err != nil {
		return settingsPage{}, httpx.Refuse(http.StatusConflict, "conflict", "%v", err)
	}
	c := a.Config()
	values, err := m.values(c)
	if err != nil {
		return settingsPage{}, err
	}
	for key := range values {
		if c.overridden(key) {
			return settingsPage{}, c.errLocked(key)
		}
	}
	keys := map[string]string{}
	if m.Key != nil {
		keys[m.Group] = *m.Key
	}
	return a.save(values, keys)
}

// save writes values, and keys by their group, and puts them in force. A model that moves
// to another host leaves its key behind. It needs a.mu.
func (a *App) save(values, keys map[string]string) (page settingsPage, err error) {
	c := a.Config()
	next, err := c.with(values)
	if err != nil {
		return page, err
	}
	var added, dropped []string
	unused := &added
	defer func() {
		for _, name := range *unused {
			if failure := os.Remove(c.Path(name)); !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		}
	}()
	for group, old := range c.endpoints() {
		key, given := keys[group]
		variable := settings.EndpointVariables[group]
		switch moved := c.moves(next, group); {
		case !given && !moved:
			continue
		case c.env.getenv(variable) != "" && (moved || key != ""):
			return page, problem.Mark(httpx.Refuse(http.StatusConflict, "locked", c.Text("the key in %s would be used with this model: unset it and start companion again, or use `companion config set`"), variable),
				problem.Locked, group+".key", problem.Params{"by": variable})
		}
		values[group+".key_env"], values[group+".key_file"] = "", ""
		if path.Dir(old.KeyFile) == keysName && strings.HasPrefix(path.Base(old.KeyFile), "panel-") {
			dropped = append(dropped, old.KeyFile)
		}
		if key != "" {
			// Under a new name, the key changes in the same step as the address.
			name := path.Join(keysName, "panel-"+group+"-"+strings.ToLower(rand.Text()[:8])+".txt")
			if err := settings.WritePrivate(c.Path(name), []byte(key+"\n")); err != nil {
				return page, err
			}
			values[group+".key_file"], added = name, append(added, name)
		}
	}
	if err := Set(c.env, values); err != nil {
		return page, err
	}
	unused = &dropped
	return a.settingsPage(), nil
}

func (a *App) checkAll(c *httpx.Call, _ httpx.None) (api.Page[Finding], error) {
	// The address is taken by this very server.
	return api.All(slices.DeleteFunc(slices.Collect(a.Check(c)), func(f Finding) bool { return f.Part == "listen" })), nil
}
