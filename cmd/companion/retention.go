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
		sh.warnf(sh.pick("the messages could not be counted: %v", "无法统计消息数量：%v"), err)
	} else {
		sh.notef(sh.pick("Messages will be erased for good after %s. Already that old: %d.", "消息将在 %s后被永久抹去。已超过期限的有 %d 条。"),
			sh.inWords(config.Retention), n)
	}
	if isTerminal(sh.stdin) && !sh.confirm(sh.pick("Keep messages for only that long?", "确定只保留这么久吗？")) {
		return errors.New(sh.pick("nothing was changed", "没有做任何改动"))
	}
	return nil
}

// inWords names the unit, for "6m" is often meant as months.
func (sh *shell) inWords(d time.Duration) string {
	switch {
	case d >= 24*time.Hour:
		return fmt.Sprintf(sh.pick("%.6g days", "%.6g 天"), d.Hours()/24)
	case d >= time.Hour:
		return fmt.Sprintf(sh.pick("%.6g hours", "%.6g 小时"), d.Hours())
	}
	return fmt.Sprintf(sh.pick("%.6g minutes", "%.6g 分钟"), d.Minutes())
}
