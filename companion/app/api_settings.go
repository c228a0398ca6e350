package app

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/internal/settings"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/problem"
)

func (a *App) settingsRoutes() []httpx.Route {
	return []httpx.Route{
		httpx.JSON("GET /api/settings", "List the settings", a.getSettings),
		httpx.JSON("PUT /api/settings", "Change settings; refused with 409 if config.json has changed since it was read",
			a.putSettings),
		httpx.JSON("GET /api/expiring", "Count the messages that a value of the setting retention would erase", a.expiring).Query("retention"),
	}
}

type settingsPage struct {
	Version string          `json:"version"`
	Items   []settingItem   `json:"items"`
	Keys    map[string]bool `json:"keys" jsonschema:"Which models have an API key. No route returns a key."`
	Problem string          `json:"problem,omitempty" jsonschema:"Why config.json is not in force."`
}

type settingItem struct {
	Setting
	Text    string   `json:"text" jsonschema:"The value as a change gives it."`
	Type    string   `json:"type" jsonschema:"One of text, number, bool, duration, list and json."`
	Choices []string `json:"choices,omitempty"`
	Locked  bool     `json:"locked" jsonschema:"A variable or a flag sets it, or it can be changed only in the file."`
	Restart bool     `json:"restart" jsonschema:"A change needs a restart."`
}

type settingsChange struct {
	Version string            `json:"version"`
	Values  map[string]string `json:"values" jsonschema:"By key. An empty text brings the default back."`
}

func (c *Config) item(f settings.Field) settingItem {
	item := settingItem{Setting: c.describe(f), Type: "json", Choices: f.Choices,
		Restart: slices.Contains([]string{"listen", "hosts", "origins", "store", "labels"}, f.Key)}
	// A page must not be able to have any file or variable of the machine sent out as a key.
	item.Locked = c.overridden(f.Key) || f.Key == "store" || strings.HasSuffix(f.Key,
		".key_env") || strings.HasSuffix(f.Key, ".key_file")
	item.Text = fmt.Sprint(item.Value)
	switch value := f.Value.Interface().(type) {
	case string:
		item.Type = "text"
	case int:
		item.Type = "number"
	case bool:
		item.Type = "bool"
	case time.Duration:
		item.Type = "duration"
	case []string:
		item.Type, item.Text = "list", strings.Join(value, ", ")
	default:
		text, _ := json.Marshal(value) // it was read from JSON
		item.Text = strings.TrimPrefix(string(text), "null")
	}
	return item
}

// overridden reports whether a variable or a flag sets key, so that the file has no say.
func (c *Config) overridden(key string) bool {
	return c.sources[key] != "" && c.sources[key] != configName
}

func (c *Config) fileVersion() string {
	text, _ := settings.ReadText(c.Path(configName)) // a missing file is a version too
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

func (a *App) getSettings(*httpx.Call, httpx.None) (settingsPage, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.settingsPage(), nil
}

// settingsPage needs a.mu. The version is read before the values, so a save on values that are behind it is stale.
func (a *App) settingsPage() settingsPage {
	page := settingsPage{Version: a.Config().fileVersion(), Keys: map[string]bool{}}
	if err := a.reload(false); err != nil {
		page.Problem = err.Error()
	}
	c := a.Config()
	page.Items = lists.Map(c.fields(), c.item)
	for group, e := range c.endpoints() {
		key, _ := c.key(group, e) // /health says why there is none
		page.Keys[group] = key != ""
	}
	return page
}

func (a *App) putSettings(call *httpx.Call, change settingsChange) (settingsPage, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if change.Version != a.settingsPage().Version {
		return settingsPage{}, httpx.Refuse(http.StatusConflict, "conflict", "%s", a.Config().Text("the settings were changed elsewhere since they were read; nothing was saved"))
	}
	c, values := a.Config(), map[string]string{}
	for key, text := range change.Values {
		f, err := c.fields().Find(key, c.lang)
		if err != nil {
			return settingsPage{}, httpx.Invalid("%v", err)
		}
		switch item := c.item(f); {
		case text == item.Text: // which may be masked
		case item.Locked:
			return settingsPage{}, c.errLocked(f.Key)
		default:
			if values[f.Key], err = unmasked(f, text); err != nil {
				return settingsPage{}, err
			}
		}
	}
	if err := a.canListen(call, values["listen"]); err != nil {
		return settingsPage{}, err
	}
	return a.save(values, nil)
}

// unmasked puts back what [withoutSecrets] hid of an address that was then edited. It goes to no other host.
func unmasked(f settings.Field, text string) (string, error) {
	edited, err := url.Parse(strings.TrimSpace(text))
	if err != nil || edited.Host == "" {
		return text, nil //nolint:nilerr // it is no address
	}
	password, _ := edited.User.Password()
	if password != mask && !strings.HasPrefix(edited.RawQuery, mask) {
		return text, nil
	}
	stored, err := url.Parse(fmt.Sprint(f.Get()))
	if err != nil || stored.Scheme != edited.Scheme || !strings.EqualFold(stored.Host, edited.Host) {
		return "", problem.Want(httpx.Invalid("%s: %s stands for a secret of the old host; write the whole address", f.Key, mask), f.Key, "unmasked")
	}
	if password == mask {
		password, _ = stored.User.Password()
		edited.User = url.UserPassword(edited.User.Username(), password)
	}
	if added, ok := strings.CutPrefix(edited.RawQuery, mask); ok {
		edited.RawQuery = stored.RawQuery + added
	}
	return edited.String(), nil
}

type expiring struct {
	Messages int `json:"messages" jsonschema:"Of every owner."`
}

func (a *App) expiring(call *httpx.Call, _ httpx.None) (out expiring, err error) {
	next, err := a.Config().with(map[string]string{"retention": call.Text("retention")})
	if err != nil || next.Retention == 0 {
		return out, err
	}
	store := a.current().store
	if store == nil {
		return out, httpx.ErrNoMemory
	}
	out.Messages, err = store.Admin().Expiring(call, a.Now().Add(-next.Retention))
	return out, err
}

// canListen refuses an address on which the next start would fail.
func (a *App) canListen(ctx context.Context, address string) error {
	host, port, err := net.SplitHostPort(strings.TrimSpace(address))
	if err != nil {
		return nil //nolint:nilerr // the setting's own rule says what is wrong with it
	}
	if s := a.site.Load(); s != nil && strings.HasSuffix(s.address, ":"+port) {
		port = "0" // this server has it, and will have let go
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return problem.Mark(httpx.Invalid("listen: %v", err), problem.CannotBind, "listen", nil)
	}
	return listener.Close()
}

func (c *Config) errLocked(key string) error {
	if c.overridden(key) {
		return problem.Mark(httpx.Refuse(http.StatusConflict, "locked", c.Text("%s is set by %s: change it there"),
			key, c.sources[key]), problem.Locked, key, problem.Params{"by": c.sources[key]})
	}
	return httpx.Refuse(http.StatusConflict, "locked", c.Text("%s can be changed only with `companion config set`"), key)
}
