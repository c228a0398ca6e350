// Companion gives a chat bot a lasting character and a memory that its user can trust.
// Run "companion --help" for the commands; docs/commands.md describes them.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/inconshreveable/mousetrap"
	"github.com/jeandeaual/go-locale"
	"github.com/pkg/browser"

	"github.com/companion-go/companion/companion/app"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	tag, _ := locale.GetLocale() // English, if it cannot be told
	sh := &shell{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, browse: browser.OpenURL, env: app.Env{Getenv: os.Getenv, Locale: tag}}
	if len(os.Args) == 1 && mousetrap.StartedByExplorer() {
		os.Exit(sh.doubleClick(ctx))
	}
	os.Exit(sh.run(ctx, os.Args))
}
