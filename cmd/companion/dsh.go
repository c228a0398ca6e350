package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/dsh"
)

func (sh *shell) dshCommand() *cli.Command {
	profile := func() cli.Flag {
		return &cli.StringSliceFlag{Name: "profile", Usage: "change DSH's profile `NAME`; may be repeated"}
	}
	noStart := func() cli.Flag {
		return &cli.BoolFlag{Name: "no-start", Usage: "do not let the plugin start \"companion serve\""}
	}
	return &cli.Command{
		Name:  "dsh",
		Usage: "Set up DeepSeek Harness",
		Commands: []*cli.Command{
			{Name: "install", Usage: "Add the plugin to DSH, or update it", Action: sh.withConfig(sh.dshInstall),
				Flags: dshFlags(profile(),
					&cli.StringFlag{Name: "tarball", Usage: "only write the plugin to `FILE`, to add in DSH's plugin page", TakesFile: true, Validator: notBlank},
					noStart())},
			{Name: "connect", Usage: "Print how to reach and start the server; a plugin that was added from Git runs this",
				Action: sh.withConfig(sh.dshConnect)},
			sh.dshPetCommand(profile(), noStart()),
			{Name: "import", Usage: "Make the Markdown in a workspace's folder \"memories\" recallable", ArgsUsage: "[DIR]", Action: sh.withApp(sh.dshImport),
				Flags: []cli.Flag{&cli.BoolFlag{Name: "global", Usage: "put it in the global memory"}}},
			{Name: "uninstall", Usage: "Remove the plugin and the pet's settings; personas and memory stay", Action: sh.dshUninstall, Flags: dshFlags(profile())},
			{Name: "restore", Usage: "Put DSH's files back as they were before the last change, or before backup N", ArgsUsage: "[N]",
				Action: sh.dshRestore, Flags: dshFlags()},
			{Name: "workspace", Usage: `Set a workspace's default persona; "none" removes it`, ArgsUsage: "DIR PERSONA", Action: sh.takes(2, 2, sh.withApp(sh.dshWorkspace))},
		},
	}
}

// dshFlags returns the flags of a command that changes DSH's files.
func dshFlags(more ...cli.Flag) []cli.Flag {
	return append(more,
		&cli.StringFlag{Name: "home", Usage: "DSH keeps its settings in `DIR`", TakesFile: true, Validator: notBlank,
			DefaultText: `$DSH_HOME, else ".dsh" in your home folder`},
		&cli.BoolFlag{Name: "dry-run", Usage: "only show the changes"},
		&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask on a terminal"})
}

// dshHome finds DSH's home as DSH does.
func (sh *shell) dshHome(cmd *cli.Command) (dsh.Home, error) {
	dir := cmp.Or(cmd.String("home"), strings.TrimSpace(sh.env.Getenv("DSH_HOME")), "~/.dsh")
	if rest, ok := strings.CutPrefix(filepath.ToSlash(dir)+"/", "~/"); ok {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf(sh.text("%w; name DSH's folder with --home"), err)
		}
		dir = filepath.Join(user, rest)
	}
	dir, err := filepath.Abs(dir)
	return dsh.Home(dir), err
}

// dshApply shows a change and, unless the user declines, makes it. It passes on the error of planning it.
func (sh *shell) dshApply(cmd *cli.Command, change dsh.Change, err error) error {
	if err != nil {
		return err
	}
	if change.Empty() {
		sh.notef("%s", sh.text("Nothing to change."))
		return nil
	}
	if diff := change.Diff(); diff != "" {
		sh.printf("%s", strings.TrimSuffix(diff, "\n"))
	}
	if cmd.Bool("dry-run") || isTerminal(sh.stdin) && !cmd.Bool("yes") && !sh.confirm(sh.text("Make these changes?")) {
		sh.notef("%s", sh.text("Nothing was changed."))
		return nil
	}
	backup, err := change.Apply()
	if err != nil {
		return err
	} else if backup == "" { // none of DSH's files changed
		sh.notef("%s", sh.text("Done."))
		return nil
	}
	sh.notef(sh.text("Done; restart DSH. `companion dsh restore` undoes this, from %s."), backup)
	return nil
}

// dshTarget returns DSH's home, and the plugin to put there.
func (sh *shell) dshTarget(cmd *cli.Command, config *app.Config) (home dsh.Home, plugin dsh.Plugin, err error) {
	if home, err = sh.dshHome(cmd); err != nil {
		return home, plugin, err
	}
	plugin.Data = config.Dir
	if plugin.URL, err = config.LocalURL(); err != nil || cmd.Bool("no-start") {
		return home, plugin, err
	}
	program, err := os.Executable()
	plugin.Command = []string{program, "--data", config.Dir, "--scope", config.Owner, "serve", "--listen", config.Listen}
	return home, plugin, err
}

func (sh *shell) dshInstall(_ context.Context, cmd *cli.Command, config *app.Config) error {
	home, plugin, err := sh.dshTarget(cmd, config)
	if err != nil {
		return err
	}
	if err := sh.addPlugin(cmd, config, home, plugin); err != nil || cmd.Bool("dry-run") || config.DSH.Home != "" && !home.HasPlugin() {
		return err
	}
	return app.Set(sh.env, map[string]string{"dsh.home": string(home)}) // where doctor looks for the plugin
}

func (sh *shell) dshConnect(_ context.Context, cmd *cli.Command, config *app.Config) error {
	home, plugin, err := sh.dshTarget(cmd, config)
	if err == nil && config.DSH.Home == "" && home.HasPlugin() {
		err = app.Set(sh.env, map[string]string{"dsh.home": string(home)})
	}
	if err == nil {
		sh.printJSON(plugin)
	}
	return err
}

func (sh *shell) addPlugin(cmd *cli.Command, config *app.Config, home dsh.Home, plugin dsh.Plugin) error {
	if file := cmd.String("tarball"); file != "" {
		return sh.dshTarball(cmd, plugin, file)
	}
	found, err := home.Profiles()
	if err != nil {
		return err
	}
	profiles := cmd.StringSlice("profile")
	if len(found) == 0 && len(profiles) == 0 {
		sh.notef(sh.text("%s has no DSH profile. Start DSH once and try again, name its folder with --home, or use the file below."), home)
		return sh.dshTarball(cmd, plugin, config.Path("dsh-companion.tgz"))
	}
	sh.notef(sh.text("Profiles in %s: %s"), home, strings.Join(found, ", "))
	if len(profiles) == 0 {
		if profiles = found; len(found) > 1 {
			profiles = slices.DeleteFunc(found, func(name string) bool { return name != "web" && name != "desktop" })
		}
		if len(profiles) == 0 {
			return usagef(cmd, "%s", sh.text("choose one with --profile"))
		}
	}
	change, err := home.Install(plugin, profiles...)
	return sh.dshApply(cmd, change, err)
}

func (sh *shell) dshTarball(cmd *cli.Command, plugin dsh.Plugin, file string) error {
	var tarball bytes.Buffer
	if err := plugin.WriteTarball(&tarball); err != nil || cmd.Bool("dry-run") {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(file, tarball.Bytes(), 0o600); err != nil {
		return err
	}
	sh.notef("%s", sh.text("Add this file in DSH's plugin page, then restart DSH:"))
	sh.printf("%s", file)
	return nil
}

func (sh *shell) dshUninstall(_ context.Context, cmd *cli.Command) error {
	home, err := sh.dshHome(cmd)
	if err != nil {
		return err
	}
	change, err := home.Uninstall(cmd.StringSlice("profile")...)
	return sh.dshApply(cmd, change, err)
}

func (sh *shell) dshRestore(_ context.Context, cmd *cli.Command) error {
	backup, err := strconv.Atoi(cmp.Or(cmd.Args().First(), "0"))
	if err != nil || cmd.NArg() > 1 {
		return usagef(cmd, "%s", sh.text("expected the number of one backup"))
	}
	home, err := sh.dshHome(cmd)
	if err != nil {
		return err
	}
	change, err := home.Restore(backup)
	return sh.dshApply(cmd, change, err)
}

func (sh *shell) dshWorkspace(ctx context.Context, cmd *cli.Command, a *app.App) error {
	dir := cmd.Args().First()
	if _, err := os.Stat(dir); err != nil {
		return err
	}
	return a.Personas.For(a.Config().Owner, a.Language()).SetWorkspace(ctx, dsh.WorkspaceID(dir), cmd.Args().Get(1))
}
