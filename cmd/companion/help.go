package main

import (
	"reflect"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// libraryPhrases are those that the flag library writes into help by itself.
var libraryPhrases = []string{"NAME:", "USAGE:", "VERSION:", "DESCRIPTION:", "COMMANDS:", "GLOBAL OPTIONS:", "OPTIONS:", "(default:",
	"show help", "print the version", "Shows a list of commands or help for one command",
	"[global options]", "[command [command options]]", "[options]"}

// prepareHelp puts the help of root in the user's language, if args may ask for it.
func (sh *shell) prepareHelp(root *cli.Command, args []string) {
	if !slices.ContainsFunc(args, func(arg string) bool { return arg == "-h" || arg == "h" || strings.TrimLeft(arg, "-") == "help" }) {
		return
	}
	// Help is printed before any flag reaches us, and the language is a setting.
	for i, arg := range args {
		if dir, ok := strings.CutPrefix(arg, "--data="); ok {
			sh.env.Data = dir
		} else if arg == "--data" && i+1 < len(args) {
			sh.env.Data = args[i+1]
		}
	}
	_, _ = sh.load() // with bad settings, the locale decides
	eachHelpText(root, func(text *string) { *text = sh.text(*text) })
}

// eachHelpText visits the texts of cmd, of its flags and of the commands below it.
func eachHelpText(cmd *cli.Command, visit func(*string)) {
	visit(&cmd.Usage)
	visit(&cmd.Description)
	for _, flag := range cmd.Flags {
		for _, name := range []string{"Usage", "DefaultText"} { // each type of flag has these fields, and no setter
			visit(reflect.ValueOf(flag).Elem().FieldByName(name).Addr().Interface().(*string))
		}
	}
	for _, sub := range cmd.Commands {
		eachHelpText(sub, visit)
	}
}

// finishHelp translates the library's own phrases in what it has printed.
func (sh *shell) finishHelp(printed string) string {
	if !strings.HasPrefix(printed, "NAME:") { // a version or a completion script
		return printed
	}
	var pairs []string
	for _, phrase := range libraryPhrases {
		pairs = append(pairs, phrase, sh.text(phrase))
	}
	return strings.NewReplacer(pairs...).Replace(printed)
}
