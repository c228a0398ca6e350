package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
)

func (sh *shell) configCommand() *cli.Command {
	return &cli.Command{
		Name:  "config",
		Usage: "Show and change the settings",
		Commands: []*cli.Command{
			{Name: "get", Aliases: []string{"list"}, Usage: "Print a setting, or all with their sources", ArgsUsage: "[KEY]",
				Flags: []cli.Flag{jsonFlag()}, Action: sh.takes(0, 1, sh.withConfig(sh.configGet))},
			{Name: "set", Usage: "Write a setting to config.json", ArgsUsage: "KEY VALUE", Action: sh.takes(2, 2, sh.configSet)},
			{Name: "unset", Usage: "Remove a setting from config.json", ArgsUsage: "KEY", Action: sh.takes(1, 1, sh.configSet)},
			{Name: "path", Usage: "Print the path of the data folder", Action: sh.configPath},
		},
	}
}

func (sh *shell) configGet(_ context.Context, cmd *cli.Command, config *app.Config) error {
	if cmd.NArg() == 1 {
		setting, err := config.Get(cmd.Args().First())
		return show(sh, setting, err, func(s app.Setting) { sh.printf("%s", settingText(s)) })
	}
	return showAll(sh, config.List(), nil, "", func(s app.Setting) {
		if line := fmt.Sprintf("%-20s %s", s.Key, settingText(s)); s.Source == "default" {
			sh.printf("%s", strings.TrimSpace(line))
		} else {
			sh.printf("%s  (%s)", line, s.Source)
		}
	})
}

// settingText writes a value as "config set" takes it.
func settingText(s app.Setting) string {
	if text, ok := s.Value.(string); ok {
		return text
	}
	text, _ := json.Marshal(s.Value) // it was read from JSON
	return strings.TrimPrefix(string(text), "null")
}

// configSet writes a setting or, with no value, removes it.
func (sh *shell) configSet(ctx context.Context, cmd *cli.Command) error {
	key, value := cmd.Args().Get(0), cmd.Args().Get(1)
	if strings.EqualFold(strings.Trim(key, "_- "), "retention") {
		if err := sh.agreeToRetention(ctx, value); err != nil {
			return err
		}
	}
	if err := app.Set(sh.env, map[string]string{key: value}); err != nil {
		return err
	}
	config, err := sh.load()
	if err != nil {
		sh.warnf("%v", err)
	} else if s, err := config.Get(key); err == nil && s.Source == s.Variable {
		sh.warnf(sh.text("%s is set, and wins over config.json"), s.Variable)
	}
	return nil
}

func (sh *shell) configPath(context.Context, *cli.Command) error {
	dir, err := sh.env.Dir()
	if err == nil {
		sh.printf("%s", dir)
	}
	return err
}
