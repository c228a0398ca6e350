package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/internal/lists"
)

// version is set by the linker in a release.
var version string

// commands lists the commands in the order of the help text.
func (sh *shell) commands() []*cli.Command {
	return slices.Concat([]*cli.Command{
		sh.serveCommand(),
		sh.panelCommand(),
		sh.chatCommand(),
		sh.importCommand(),
		sh.exportCommand(),
		sh.recallCommand(),
		sh.memoryCommand(),
		sh.reviewCommand(),
		sh.personaCommand(),
		sh.diaryCommand(),
		sh.careCommand(),
		sh.remindCommand(),
		sh.traceCommand(),
		sh.usageCommand(),
		sh.scopeCommand(),
		sh.tokenCommand(),
	}, sh.storeCommands(), []*cli.Command{
		sh.doctorCommand(),
		sh.configCommand(),
		sh.autostartCommand(),
		sh.mcpCommand(),
		sh.dshCommand(),
	})
}

// root returns the command that holds all others.
func (sh *shell) root() *cli.Command {
	root := &cli.Command{
		Name:    "companion",
		Usage:   "a lasting character and a memory you can trust, for chat bots",
		Version: buildVersion(),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "data", Usage: "keep settings and memory in `DIR`", TakesFile: true, Validator: notBlank,
				DefaultText: `$COMPANION_DATA, else "companion" in your config folder`},
			&cli.StringFlag{Name: "scope", Usage: "work on the data of the owner `NAME`", Value: app.DefaultOwner, Validator: notBlank},
		},
		Commands:              sh.commands(),
		EnableShellCompletion: true,
		ConfigureShellCompletionCommand: func(cmd *cli.Command) {
			cmd.Hidden, cmd.Usage = false, sh.text("Print a completion script for bash, zsh, fish or pwsh")
			sh.frame(cmd)
		},
		Reader: sh.stdin, ErrWriter: sh.stderr,
		ExitErrHandler: func(context.Context, *cli.Command, error) {}, // the library would exit by itself
	}
	sh.frame(root)
	return root
}

// run runs a command line and returns the exit status: 0 done, 1 failed, 2 wrong usage.
func (sh *shell) run(ctx context.Context, args []string) int {
	var printed strings.Builder // by the library
	root := sh.root()
	root.Writer = &printed
	sh.prepareHelp(root, args)
	err := root.Run(ctx, args)
	if printed.Len() > 0 {
		sh.printf("%s", strings.TrimSuffix(sh.finishHelp(printed.String()), "\n"))
	}
	err = cmp.Or(err, sh.writeErr)
	var usage *usageError
	var fromLibrary cli.ExitCoder
	switch {
	case err == nil:
		return 0
	case errors.As(err, &usage):
		sh.notef("companion: %v\n"+sh.text("Run '%s --help' for usage."), err, usage.command)
		return 2
	case errors.As(err, &fromLibrary) && fromLibrary.Error() == err.Error() && fromLibrary.ExitCode() == 3: // help on no such command
		sh.notef("companion: %v", err)
		return 2
	case errors.Is(err, context.Canceled):
		sh.notef("companion: %s", sh.text("interrupted"))
	default:
		sh.notef("companion: %v", err)
	}
	return 1
}

// frame gives cmd and those below it what all commands share.
// Only a command with an ArgsUsage takes arguments.
func (sh *shell) frame(cmd *cli.Command) {
	cmd.OnUsageError = func(_ context.Context, cmd *cli.Command, err error, _ bool) error { return usagef(cmd, "%w", err) }
	action := cmd.Action
	if action == nil {
		action = sh.needCommand
	}
	isLeaf := len(cmd.Commands) == 0
	cmd.HideHelpCommand = isLeaf // "help" is a word that people search for and say
	cmd.Action = func(ctx context.Context, cmd *cli.Command) error {
		if isLeaf && cmd.ArgsUsage == "" && cmd.NArg() > 0 {
			return usagef(cmd, sh.text("unexpected argument %.40q"), cmd.Args().First())
		}
		sh.env.Data, sh.env.Scope = cmd.Root().String("data"), cmd.Root().String("scope")
		sh.json = cmd.Bool("json")
		return action(ctx, cmd)
	}
	for _, sub := range cmd.Commands {
		sh.frame(sub)
	}
}

// needCommand is the action of a command that only groups others.
func (sh *shell) needCommand(_ context.Context, cmd *cli.Command) error {
	choices := strings.Join(lists.Map(cmd.VisibleCommands(), func(sub *cli.Command) string { return sub.Name }), ", ")
	if cmd.NArg() == 0 {
		return usagef(cmd, sh.text("name a command: %s"), choices)
	}
	return usagef(cmd, sh.text("unknown command %.40q; there are: %s"), cmd.Args().First(), choices)
}

// A usageError is a mistake in the command line.
type usageError struct {
	error
	command string
}

// usagef returns an error that ends the program with status 2.
func usagef(cmd *cli.Command, format string, args ...any) error {
	return &usageError{fmt.Errorf(format, args...), cmd.FullName()}
}

// wrongArgs returns a usage error that shows what cmd takes.
func (sh *shell) wrongArgs(cmd *cli.Command) error {
	return usagef(cmd, sh.text("expected: %s %s"), cmd.FullName(), cmd.ArgsUsage)
}

// notBlank refuses an empty flag value, such as an unset shell variable, which must not fall back on the default.
func notBlank(value string) error {
	if strings.TrimSpace(value) == "" {
		return errors.New("it is empty")
	}
	return nil
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version, "(devel)")
	}
	return cmp.Or(version, "(devel)")
}
