package app

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/internal/settings"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/texts"
)

// DefaultOwner is the owner whose data is used when no scope is named.
const DefaultOwner = "owner"

// Env is what the program learns from the way it was started.
type Env struct {
	Data   string              // the data folder; if empty, COMPANION_DATA, else "companion" in the user's config folder
	Scope  string              // the owner; if empty, [DefaultOwner]
	Flags  map[string]string   // settings given on the command line, by key
	Getenv func(string) string // if nil, no variable is set
	Locale string              // the system's, such as "zh-CN"
	// Logger gets the warnings of a store that is opened with no logger of its own. If nil, they are dropped.
	Logger *slog.Logger
}

// getenv reads a variable. Quotes around the value are dropped: cmd.exe's SET keeps them.
func (e Env) getenv(name string) string {
	if e.Getenv == nil || name == "" {
		return ""
	}
	return strings.Trim(e.Getenv(name), "\" \t\r\n")
}

func (e Env) lang() lang.Lang { return lang.FromTag(cmp.Or(e.getenv("COMPANION_LANG"), e.Locale)) }

// Text returns one of the program's English texts in the language of the locale. Prefer [Config.Text] once settings are loaded.
func (e Env) Text(english string) string { return texts.In(e.lang(), english) }

// Pick returns the one of two wordings of your own that fits the locale. Prefer [Config.Pick] once settings are loaded.
func (e Env) Pick(english, chinese string) string { return e.lang().Pick(english, chinese) }

// Dir returns the absolute path of the data folder.
func (e Env) Dir() (string, error) {
	dir := cmp.Or(e.Data, e.getenv("COMPANION_DATA"))
	if dir == "" {
		base, err := os.UserConfigDir()
		if err != nil {
			return "", fmt.Errorf(e.Text("no data folder (%w); name one with --data"), err)
		}
		dir = filepath.Join(base, "companion")
	}
	// Neither cmd.exe nor PowerShell expands a tilde for us.
	if rest, ok := strings.CutPrefix(filepath.ToSlash(dir), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			dir = filepath.Join(home, rest)
		}
	}
	return filepath.Abs(dir)
}

// A Config is the settings in force. It does not change once loaded.
type Config struct {
	Settings
	Dir      string         // the data folder
	Owner    string         // whose data the commands work on
	Location *time.Location // the zone that Settings.Zone names, else the system's

	env     Env
	lang    lang.Lang
	sources map[string]string // by key: a flag, a variable's name or the file's
}

// A FlagError is a bad value in [Env.Flags].
type FlagError struct{ error }

// Load reads the settings: flags win over the environment, and that over config.json.
// The error names every unknown key and bad value, in the language of env.Locale.
func Load(env Env) (*Config, error) {
	file, err := readConfigFile(env)
	if err != nil {
		return nil, err
	}
	c := &Config{Settings: defaults(), Dir: filepath.Dir(file.Path), Owner: cmp.Or(env.Scope, DefaultOwner),
		env: env, lang: env.lang(), sources: map[string]string{}}
	var problems []error
	apply := func(key, text, source, place string) {
		f, err := c.fields().Find(key, c.lang)
		if err == nil && text != "" {
			c.sources[f.Key] = source
			if err = f.Set(text, c.lang); err != nil {
				err = fmt.Errorf("%s: %w", f.Key, err)
			}
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", place, err))
		}
	}
	for _, e := range file.Entries() {
		apply(e.Key, e.Text, configName, fmt.Sprintf("%s:%d", file.Path, e.Line))
	}
	for _, f := range c.fields() {
		apply(f.Key, env.getenv(f.Env), f.Env, f.Env)
	}
	for _, key := range slices.Sorted(maps.Keys(env.Flags)) {
		before := len(problems)
		if apply(key, env.Flags[key], "--"+key, "--"+key); len(problems) > before {
			return nil, &FlagError{problems[before]}
		}
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	if c.Language != "" {
		c.lang = lang.FromTag(c.Language)
	}
	c.Location, err = ParseZone(c.Zone)
	return c, err
}

// Text returns one of the program's English texts in the user's language.
func (c *Config) Text(english string) string { return texts.In(c.lang, english) }

// Pick returns the one of two wordings of your own that fits the user's language.
func (c *Config) Pick(english, chinese string) string { return c.lang.Pick(english, chinese) }

// Path returns the place of a file in the data folder. An absolute name stays as it is.
func (c *Config) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.Dir, name)
}

// A Setting is one value in force, and where it came from.
type Setting struct {
	Key      string `json:"key"`
	Value    any    `json:"value"`              // a password in a URL is masked
	Source   string `json:"source"`             // "default", "config.json", a variable's name or a flag
	Variable string `json:"variable,omitempty"` // the environment variable that sets it, if there is one
}

// List returns every setting.
func (c *Config) List() []Setting { return lists.Map(c.fields(), c.describe) }

// Get returns the setting with the given key, in any letter case.
func (c *Config) Get(key string) (Setting, error) {
	f, err := c.fields().Find(key, c.lang)
	if err != nil {
		return Setting{}, err
	}
	return c.describe(f), nil
}

func (c *Config) describe(f settings.Field) Setting {
	value := f.Get()
	if text, ok := value.(string); ok && strings.Contains(text, "://") && !settings.HoldsObject(f.Key) {
		value = withoutSecrets(text)
	}
	return Setting{Key: f.Key, Value: value, Source: cmp.Or(c.sources[f.Key], "default"), Variable: f.Env}
}

// mask is what [url.URL.Redacted] writes too.
const mask = "xxxxx"

// withoutSecrets masks the parts of a URL that can hold a secret.
func withoutSecrets(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return mask
	}
	if u.RawQuery != "" {
		u.RawQuery = mask
	}
	return u.Redacted()
}

// key returns the API key of the endpoint in the named group. The group's own
// variable wins over the places that the settings name.
func (c *Config) key(group string, e Endpoint) (string, error) {
	if key := cmp.Or(c.env.getenv(settings.EndpointVariables[group]), c.env.getenv(e.KeyEnv)); key != "" {
		return key, nil
	}
	if e.KeyFile != "" {
		key, err := settings.ReadText(c.Path(e.KeyFile))
		if err != nil {
			return "", fmt.Errorf("%s.key_file: %w", group, err)
		}
		return strings.TrimSpace(string(key)), nil
	}
	if e.KeyEnv != "" {
		return "", fmt.Errorf(c.Text("%s.key_env names an environment variable that is not set; set it, then start companion again"), group)
	}
	return "", nil
}

func readConfigFile(env Env) (*settings.File, error) {
	dir, err := env.Dir()
	if err != nil {
		return nil, err
	}
	return settings.Read(filepath.Join(dir, configName), env.lang())
}

// Set writes settings to config.json, by key. An empty value removes a setting, an
// unknown one too. Comments in the file are kept. If one value is bad, none is written.
func Set(env Env, values map[string]string) error {
	file, err := readConfigFile(env)
	if err != nil {
		return err
	}
	return file.Write(settings.Of(new(defaults())), values, env.lang())
}

// ParseZone reads a time zone's name, such as "Asia/Shanghai", or an offset, such
// as "+08:00" or "UTC+8". The empty name is the system's zone.
func ParseZone(name string) (*time.Location, error) { return settings.ParseZone(name) }
