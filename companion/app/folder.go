package app

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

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
		return fmt.Errorf(c.Pick("cannot make the data folder (%w); name another with --data",
			"无法创建数据目录（%w）；请用 --data 另选一个"), err)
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
	if errors.Is(err, fs.ErrNotExist) {
		if err = c.makeToken(); err == nil {
			text, err = settings.ReadText(c.TokenPath())
		}
	}
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(text))
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf(c.Pick("%s must hold one word of ASCII; delete it to get a new token",
			"%s 的内容必须是一串不含空格的 ASCII 字符；删除该文件即可生成新令牌"), c.TokenPath())
	}
	return token, nil
}

// makeToken links a finished file into place, so that of two programs that start at
// once, both read the same whole token.
func (c *Config) makeToken() error {
	f, err := os.CreateTemp(c.Dir, tokenName+".*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.WriteString(rand.Text() + "\n")
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Link(f.Name(), c.TokenPath()); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(f.Name(), c.TokenPath()) // FAT and some shares have no links
}
