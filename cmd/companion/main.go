// Companion gives a chat bot a lasting character and a memory that its user can trust.
// Run "companion --help" for the commands; docs/cli.md describes them.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/jeandeaual/go-locale"

	"github.com/companion-go/companion/companion/app"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	tag, _ := locale.GetLocale() // English, if it cannot be told
	sh := &shell{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, env: app.Env{Getenv: os.Getenv, Locale: tag}}
	os.Exit(sh.run(ctx, os.Args))
}
