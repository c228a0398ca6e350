package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

// chatSync is how long a chat waits for missing vectors before it starts without them.
const chatSync = 3 * time.Second

func (sh *shell) chatCommand() *cli.Command {
	return &cli.Command{
		Name:        "chat",
		Usage:       "Talk to the companion",
		ArgsUsage:   "[TEXT]",
		Description: "With TEXT, prints one reply. Without, answers each line of standard input until its end, or /exit.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "persona", Usage: "talk to the persona `NAME`", DefaultText: "the one in use"},
			&cli.StringFlag{Name: "session", Usage: "start or continue the conversation `NAME`", DefaultText: "the persona's running one"},
			&cli.BoolFlag{Name: "dry-run", Usage: "print the prompt instead of sending it, and store nothing"},
			jsonFlag(),
		},
		Action: sh.withOptions(&app.Options{Degraded: true}, sh.chat),
	}
}

func (sh *shell) chat(ctx context.Context, cmd *cli.Command, a *app.App) error {
	in := companion.Input{Scope: a.Scope(), Session: cmd.String("session"), PersonaName: cmd.String("persona"), Text: strings.Join(cmd.Args().Slice(), " ")}
	if cmd.NArg() > 0 && strings.TrimSpace(in.Text) == "" {
		return usagef(cmd, "%s", sh.text("the text is empty"))
	}
	if err := a.NeedModel(); err != nil && !cmd.Bool("dry-run") {
		return err
	}
	if err := a.NeedStore(); err != nil {
		sh.warnf(sh.text("nothing is recalled or remembered: %v"), err)
	}
	sh.saveIndex(ctx, a)
	syncing, cancel := context.WithTimeout(ctx, chatSync)
	if err := a.SyncRecall(syncing); err != nil && syncing.Err() == nil {
		sh.warnDegraded(err.Error())
	}
	cancel()
	if cmd.NArg() > 0 {
		return sh.loneTurn(ctx, cmd, a, in)
	}
	return sh.converse(ctx, cmd, a, in)
}

// loneTurn is a turn with no review running beside it, which would see to a plain "forget that".
func (sh *shell) loneTurn(ctx context.Context, cmd *cli.Command, a *app.App, in companion.Input) error {
	if err := sh.turn(ctx, cmd, a, in); err != nil || cmd.Bool("dry-run") || a.Store == nil {
		return err
	}
	if err := review.New(a.Store, nil, nil).Obey(ctx, in.Scope.Owner); err != nil {
		sh.warnf(sh.text("a request to forget is not carried out yet: %v"), err)
	}
	return nil
}

// converse answers each line of stdin. On a terminal, a failed turn does not end the talk, and review runs meanwhile.
func (sh *shell) converse(ctx context.Context, cmd *cli.Command, a *app.App, in companion.Input) error {
	var working sync.WaitGroup
	defer working.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	interactive, turn := isTerminal(sh.stdin), sh.loneTurn
	if interactive && !cmd.Bool("dry-run") {
		turn = sh.turn
		working.Go(func() { a.Work(ctx) })
		working.Go(func() { sh.showMessages(ctx, a) })
		greeting, err := a.Engine().Greet(ctx, in)
		if err != nil {
			return err
		}
		sh.notef("%s", sh.text("Type a message. /exit or Ctrl-C ends the chat."))
		if greeting != "" {
			sh.printf("%s", greeting)
		}
	}
	lines := bufio.NewScanner(plain.Reader(sh.stdin))
	if interactive { // looking for a mark would hold back a short first line
		lines = bufio.NewScanner(sh.stdin)
	}
	lines.Buffer(nil, memory.MaxText)
	for {
		if interactive {
			fmt.Fprint(sh.stderr, "> ")
		}
		more := make(chan bool, 1)
		go func() { more <- lines.Scan() }() // a read cannot be cancelled; it ends with the program
		select {
		case <-ctx.Done():
			return nil
		case ok := <-more:
			if in.Text = strings.TrimSpace(lines.Text()); !ok || in.Text == "/exit" || in.Text == "/quit" {
				return lines.Err()
			}
		}
		if in.Text == "" {
			continue
		}
		if err := turn(ctx, cmd, a, in); err != nil && (!interactive || ctx.Err() != nil) {
			return err
		} else if err != nil {
			sh.notef("companion: %v", err)
		}
	}
}

func (sh *shell) turn(ctx context.Context, cmd *cli.Command, a *app.App, in companion.Input) error {
	if !utf8.ValidString(in.Text) {
		return errors.New(sh.text("the text is not UTF-8 (perhaps it is GBK), and was not sent; save it as UTF-8, or on Windows run chcp 65001 first"))
	}
	if cmd.Bool("dry-run") {
		return sh.showPrompt(ctx, cmd, a, in)
	}
	var emit func(model.Delta) error
	printed := false
	if !sh.json {
		emit = func(d model.Delta) error {
			printed = printed || d.Text != ""
			sh.write(printable(d.Text))
			return sh.writeErr
		}
	}
	reply, err := a.Engine().Chat(ctx, in, emit)
	if printed {
		sh.write("\n")
	}
	if errors.Is(err, companion.ErrNoModel) {
		return cmp.Or(a.NeedModel(), err)
	} else if err != nil {
		return a.WithFix(err)
	}
	if sh.json {
		sh.printJSON(reply)
	} else if notices := strings.TrimSpace(reply.AINotice + " " + reply.BreakReminder); notices != "" {
		sh.notef("%s", notices)
	}
	if err := a.Flush(ctx); reply.Lost {
		sh.warnf("%s", sh.text("this exchange could not be saved; `companion trace last` says why"))
	} else if err != nil && reply.Unsaved {
		sh.warnf(sh.text("this exchange is not saved yet: %v"), err)
	}
	return nil
}

func (sh *shell) showPrompt(ctx context.Context, cmd *cli.Command, a *app.App, in companion.Input) error {
	turn, err := a.Engine().Prepare(ctx, in)
	if err != nil {
		return err
	}
	if sh.json {
		sh.printJSON(turn)
		return nil
	}
	for _, m := range turn.Request.Messages {
		sh.printf("--- %s\n%s", m.Role, m.Content())
	}
	for _, tool := range turn.Request.Tools {
		sh.printf("--- tool: %s", tool.Name)
	}
	return nil
}
