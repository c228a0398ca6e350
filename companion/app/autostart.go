package app

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const launchLabel = "io.github.companion-go.companion"

// An Autostart is the entry that starts `companion serve` when the user logs in. A user has at most one.
// It is a file in their own folders, so it needs no administrator.
type Autostart struct {
	Path  string // of the entry
	Start string // a command that starts the server at once
	Stop  string // a command that stops it; empty on Windows, where the user closes its window

	link  string // if not empty, a link to Path that enables it
	words func(command []string) string
}

// NewAutostart returns the entry for a system, named as in [runtime.GOOS]: a script in
// the Startup folder on Windows, a launch agent on macOS, and a systemd user unit on Linux.
func NewAutostart(env Env, system string) (*Autostart, error) {
	variable := "HOME"
	if system == "windows" {
		variable = "APPDATA"
	}
	home := env.getenv(variable)
	if home == "" {
		return nil, fmt.Errorf(env.Pick("%s is not set, so there is no place for the entry", "没有设置 %s，不知道启动项该放在哪里"), variable)
	}
	switch system {
	case "windows":
		path := filepath.Join(home, "Microsoft", "Windows", "Start Menu", "Programs", "Startup", "companion.cmd")
		return &Autostart{Path: path, Start: `explorer "` + path + `"`, words: startupScript}, nil
	case "darwin":
		return &Autostart{Path: filepath.Join(home, "Library", "LaunchAgents", launchLabel+".plist"), words: launchAgent,
			Start: "launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/" + launchLabel + ".plist",
			Stop:  "launchctl bootout gui/$(id -u)/" + launchLabel}, nil
	case "linux":
		dir := filepath.Join(cmp.Or(env.getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "systemd", "user")
		return &Autostart{Path: filepath.Join(dir, "companion.service"), link: filepath.Join(dir, "default.target.wants", "companion.service"),
			Start: "systemctl --user daemon-reload && systemctl --user restart companion", Stop: "systemctl --user stop companion",
			words: systemdUnit}, nil
	}
	return nil, fmt.Errorf(env.Pick("starting at log-in is not supported on %s", "不支持在 %s 上登录时启动"), system)
}

// Enable writes the entry, for program with the data folder and the owner of c. It starts nothing.
// It returns the environment variables that c rests on, which a log-in may lack. Their values are not copied.
func (s *Autostart) Enable(c *Config, program string) (variables []string, err error) {
	command := []string{program, "--data", c.Dir, "--scope", c.Owner, "serve"}
	for _, word := range command {
		if strings.ContainsFunc(word, func(r rune) bool { return r == '"' || unicode.IsControl(r) }) {
			return nil, fmt.Errorf(c.Pick("%q holds a quotation mark or a control character, which an entry cannot",
				"%q 含有引号或控制字符，无法写入启动项"), word)
		}
	}
	if err := writePrivate(s.Path, []byte(s.words(command))); err != nil {
		return nil, err
	}
	if s.link != "" {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(s.link), 0o700), removeIfThere(s.link), os.Symlink(s.Path, s.link)); err != nil {
			return nil, err
		}
	}
	return c.variablesInUse(), nil
}

// Disable removes the entry, if there is one. It stops nothing.
func (s *Autostart) Disable() error { return errors.Join(removeIfThere(s.link), removeIfThere(s.Path)) }

// Enabled reports whether the entry is there.
func (s *Autostart) Enabled() bool {
	_, err := os.Stat(cmp.Or(s.link, s.Path))
	return err == nil
}

func removeIfThere(path string) error {
	if err := os.Remove(path); path != "" && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (c *Config) variablesInUse() []string {
	names := slices.Collect(maps.Values(endpointVariables))
	for _, s := range c.List() {
		names = append(names, s.Variable)
		if name, ok := s.Value.(string); ok && strings.HasSuffix(s.Key, ".key_env") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return c.env.getenv(name) == "" })
}

// each returns the words of command, each escaped and put between before and after.
func each(command []string, before, after string, escape func(string) string) string {
	var text strings.Builder
	for _, word := range command {
		text.WriteString(before + escape(word) + after)
	}
	return text.String()
}

// startupScript switches to UTF-8 before the line that may hold a Chinese path.
func startupScript(command []string) string {
	words := each(command, ` "`, `"`, func(word string) string {
		// Backslashes before the closing quotation mark, as in D:\, would escape it.
		return strings.ReplaceAll(word, "%", "%%") + word[len(strings.TrimRight(word, `\`)):]
	})
	return "@echo off\r\nchcp 65001 >nul\r\nstart \"companion\" /min" + words + "\r\n"
}

func launchAgent(command []string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
	<key>Label</key><string>` + launchLabel + `</string>
	<key>ProgramArguments</key>
	<array>
` + each(command, "\t\t<string>", "</string>\n", html.EscapeString) + `	</array>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`
}

// systemdUnit turns off the expansion of $ with the ":" prefix.
func systemdUnit(command []string) string {
	words := each(command, `"`, `" `, strings.NewReplacer(`\`, `\\`, "%", "%%").Replace)
	return `[Unit]
Description=companion

[Service]
ExecStart=":` + strings.TrimSpace(words[1:]) + `
Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
`
}
