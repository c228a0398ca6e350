package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/memory"
)

// agreeToRetention says what keeping messages for so long would erase, and asks on a terminal.
func (sh *shell) agreeToRetention(ctx context.Context, value string) error {
	env := sh.env
	env.Flags = map[string]string{"retention": value}
	config, err := app.Load(env)
	if err != nil || config.Retention == 0 || strings.TrimSpace(value) == "" {
		return nil //nolint:nilerr // the write says what is wrong
	}
	n := 0
	if _, err = os.Stat(config.Dir); err == nil {
		err = config.UseStore(ctx, false, func(store *memory.Store) (err error) {
			n, err = store.Admin().Expiring(ctx, time.Now().Add(-config.Retention))
			return err
		})
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		sh.warnf(sh.text("the messages could not be counted: %v"), err)
	} else {
		sh.notef(sh.text("Messages will be erased for good after %s. Already that old: %d."),
			sh.inWords(config.Retention), n)
	}
	if isTerminal(sh.stdin) && !sh.confirm(sh.text("Keep messages for only that long?")) {
		return errors.New(sh.text("nothing was changed"))
	}
	return nil
}

// inWords names the unit, for "6m" is often meant as months.
func (sh *shell) inWords(d time.Duration) string {
	switch {
	case d >= 24*time.Hour:
		return fmt.Sprintf(sh.text("%.6g days"), d.Hours()/24)
	case d >= time.Hour:
		return fmt.Sprintf(sh.text("%.6g hours"), d.Hours())
	}
	return fmt.Sprintf(sh.text("%.6g minutes"), d.Minutes())
}
