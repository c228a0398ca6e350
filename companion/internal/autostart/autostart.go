// Package autostart writes the file by which a system starts a program when the user logs in.
package autostart

import (
	"cmp"
	"errors"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/companion-go/companion/companion/internal/settings"
)

// An Entry is that file on one system.
type Entry struct {
	Path  string
	Start string // a command that starts the program at once
	Stop  string // a command that stops it, if there is one

	link  string // if not empty, a link to Path that enables it
	words func(command []string) string
}

// For returns the entry for a system, named as in runtime.GOOS, or false. Home is APPDATA on Windows.
// ConfigHome is XDG_CONFIG_HOME, and may be empty.
func For(system, home, configHome string) (*Entry, bool) {
	switch system {
	case "windows":
		path := filepath.Join(home, "Microsoft", "Windows", "Start Menu", "Programs", "Startup", "companion.cmd")
		return &Entry{Path: path, Start: `explorer "` + path + `"`, words: startupScript}, true
	case "darwin":
		return &Entry{Path: filepath.Join(home, "Library", "LaunchAgents", launchLabel+".plist"), words: launchAgent,
			Start: "launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/" + launchLabel + ".plist",
			Stop:  "launchctl bootout gui/$(id -u)/" + launchLabel}, true
	case "linux":
		dir := filepath.Join(cmp.Or(configHome, filepath.Join(home, ".config")), "systemd", "user")
		return &Entry{Path: filepath.Join(dir, "companion.service"),
			link:  filepath.Join(dir, "default.target.wants", "companion.service"),
			Start: "systemctl --user daemon-reload && systemctl --user restart companion", Stop: "systemctl --user stop companion",
			words: systemdUnit}, true
	}
	return nil, false
}

// Write makes the entry start command, whose words must hold no quotation mark or control character.
func (e *Entry) Write(command []string) error {
	if err := settings.WritePrivate(e.Path, []byte(e.words(command))); err != nil || e.link == "" {
		return err
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(e.link), 0o700), removeIfThere(e.link), os.Symlink(e.Path, e.link))
}

// Remove removes the entry, if there is one.
func (e *Entry) Remove() error { return errors.Join(removeIfThere(e.link), removeIfThere(e.Path)) }

// Exists reports whether the entry is there.
func (e *Entry) Exists() bool {
	_, err := os.Stat(cmp.Or(e.link, e.Path))
	return err == nil
}

const launchLabel = "io.github.companion-go.companion"

func removeIfThere(path string) error {
	if err := os.Remove(path); path != "" && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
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
