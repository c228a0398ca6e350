package app

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/companion-go/companion/companion/internal/settings"
)

// The files of the data folder.
const (
	configName = "config.json"
	tokenName  = "token.txt"
	storeName  = "companion.db"
	logName    = "companion.log"
)

// makeDir creates the data folder if it is missing.
func (c *Config) makeDir() error {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return fmt.Errorf(c.Text("cannot make the data folder (%w); name another with --data"), err)
	}
	return nil
}

// TokenPath returns the place of the file that holds the owner's bearer token.
func (c *Config) TokenPath() string { return c.Path(tokenName) }

// Token returns the owner's bearer token, and makes it if there is none.
func (c *Config) Token() (string, error) {
	if err := c.makeDir(); err != nil {
		return "", err
	}
	text, err := settings.ReadText(c.TokenPath())
	if err != nil { // it is missing or, on Windows, being made
		text, err = c.makeToken()
	}
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(text))
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf(c.Text("%s must hold one word of ASCII; delete it to get a new token"), c.TokenPath())
	}
	return token, nil
}

// makeToken makes the token under a lock, so that of two programs that start at once, both read the same one.
func (c *Config) makeToken() ([]byte, error) {
	if unlock, err := lockedfile.MutexAt(c.Path(".token.lock")).Lock(); err == nil { // some shares have no locks
		defer unlock()
	}
	text, err := settings.ReadText(c.TokenPath())
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(rand.Text() + "\n")
		err = settings.WritePrivate(c.TokenPath(), text)
	}
	return text, err
}
