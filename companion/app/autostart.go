package app

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/companion-go/companion/companion/internal/autostart"
	"github.com/companion-go/companion/companion/internal/settings"
)

// An Autostart is the entry that starts `companion serve` when the user logs in. A user has at most one.
// It is a file in their own folders, so it needs no administrator. Its fields are the file's Path, and
// the commands that Start and Stop the server at once. Stop is empty on Windows, where the user closes its window.
type Autostart autostart.Entry

// NewAutostart returns the entry for a system, named as in [runtime.GOOS]: a script in
// the Startup folder on Windows, a launch agent on macOS, and a systemd user unit on Linux.
func NewAutostart(env Env, system string) (*Autostart, error) {
	variable := "HOME"
	if system == "windows" {
		variable = "APPDATA"
	}
	home := env.getenv(variable)
	if home == "" {
		return nil, fmt.Errorf(env.Text("%s is not set, so there is no place for the entry"), variable)
	}
	entry, ok := autostart.For(system, home, env.getenv("XDG_CONFIG_HOME"))
	if ok {
		return (*Autostart)(entry), nil
	}
	return nil, fmt.Errorf(env.Text("starting at log-in is not supported on %s"), system)
}

// Enable writes the entry, for program with the data folder and the owner of c. It starts nothing.
// It returns the environment variables that c rests on, which a log-in may lack. Their values are not copied.
func (s *Autostart) Enable(c *Config, program string) (variables []string, err error) {
	command := []string{program, "--data", c.Dir, "--scope", c.Owner, "serve"}
	for _, word := range command {
		if strings.ContainsFunc(word, func(r rune) bool { return r == '"' || unicode.IsControl(r) }) {
			return nil, fmt.Errorf(c.Text("%q holds a quotation mark or a control character, which an entry cannot"), word)
		}
	}
	if err := (*autostart.Entry)(s).Write(command); err != nil {
		return nil, err
	}
	return c.variablesInUse(), nil
}

// Disable removes the entry, if there is one. It stops nothing.
func (s *Autostart) Disable() error { return (*autostart.Entry)(s).Remove() }

// Enabled reports whether the entry is there.
func (s *Autostart) Enabled() bool { return (*autostart.Entry)(s).Exists() }

func (c *Config) variablesInUse() []string {
	names := slices.Collect(maps.Values(settings.EndpointVariables))
	for _, s := range c.List() {
		names = append(names, s.Variable)
		if name, ok := s.Value.(string); ok && strings.HasSuffix(s.Key, ".key_env") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return c.env.getenv(name) == "" })
}
