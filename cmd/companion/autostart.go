package main

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
)

func (sh *shell) autostartCommand() *cli.Command {
	with := func(do func(*app.Autostart) error) cli.ActionFunc {
		return func(context.Context, *cli.Command) error {
			entry, err := app.NewAutostart(sh.env, runtime.GOOS)
			if err != nil {
				return err
			}
			return do(entry)
		}
	}
	return &cli.Command{
		Name:  "autostart",
		Usage: "Start the server when you log in",
		Commands: []*cli.Command{
			{Name: "on", Usage: "Start this program at each log-in, with this data folder and scope", Action: with(sh.autostartOn)},
			{Name: "off", Usage: "Remove the entry", Action: with(sh.autostartOff)},
			{Name: "status", Usage: "Print on or off, and the entry's place", Action: with(sh.autostartStatus)},
		},
	}
}

func (sh *shell) autostartOn(entry *app.Autostart) error {
	config, err := sh.load()
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	variables, err := entry.Enable(config, program)
	if err != nil {
		return err
	}
	sh.printf(sh.pick("Wrote %s\nThe server starts at your next log-in. To start it now: %s",
		"已写入 %s\n下次登录时服务会自动启动。现在就启动：%s"), entry.Path, entry.Start)
	if len(variables) > 0 {
		sh.warnf(sh.pick("a log-in may lack these variables: %s. Put them in the settings with `companion config set`; for a key, use model.key_file or its like",
			"登录时可能没有这些环境变量：%s。请用 `companion config set` 写进设置；密钥请用 model.key_file 等"), strings.Join(variables, ", "))
	}
	return nil
}

func (sh *shell) autostartOff(entry *app.Autostart) error {
	if err := entry.Disable(); err != nil {
		return err
	}
	stop := cmp.Or(entry.Stop, sh.pick("close its window", "关闭它的窗口"))
	sh.printf(sh.pick("The server no longer starts at log-in. To stop one that runs: %s", "登录时不再启动服务。要停止正在运行的：%s"), stop)
	return nil
}

func (sh *shell) autostartStatus(entry *app.Autostart) error {
	state := "off"
	if entry.Enabled() {
		state = "on"
	}
	sh.printf("%s\t%s", state, entry.Path)
	return nil
}
