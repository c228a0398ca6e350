package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

func (sh *shell) tokenCommand() *cli.Command {
	return &cli.Command{
		Name:  "token",
		Usage: "Give other programs limited access to the server",
		Commands: []*cli.Command{
			{Name: "create", Usage: "Issue a token and print it, once", ArgsUsage: "NAME",
				Action: sh.takes(1, 1, sh.withApp(sh.tokenCreate)), Flags: []cli.Flag{
					&cli.BoolFlag{Name: "pet", Usage: "see the owner's chats, but nothing sensitive, no work and no groups"},
					&cli.StringFlag{Name: "pool", Usage: "read and write the pool `NAME` instead of the default one"},
					&cli.StringSliceFlag{Name: "read-pool", Usage: "also read the pool `NAME`"},
					&cli.StringFlag{Name: "scene", Usage: "speak in the scene `NAME`"},
					&cli.StringSliceFlag{Name: "read-scene", Usage: "read only the scene `NAME`, and that of --scene"},
					&cli.StringSliceFlag{Name: "deny", Usage: "hide what has the `LABEL` sensitive or work"},
					&cli.BoolFlag{Name: "unreviewed", Usage: "with --deny, still see other scenes' messages that review has yet to label"},
					&cli.BoolFlag{Name: "many-users", Usage: `let each request name its user, in the field "user" or a header`},
					&cli.StringFlag{Name: "prefix", Usage: "with --many-users, start each user's scope with `TEXT`", Value: "user:", Validator: notBlank},
					&cli.UintFlag{Name: "rate", Usage: "allow `N` requests a minute", DefaultText: "no limit"},
					jsonFlag(),
				}},
			{Name: "list", Usage: "List the tokens and what they may see", Flags: []cli.Flag{jsonFlag()}, Action: sh.withApp(sh.tokenList)},
			{Name: "revoke", Usage: "End a token at once", ArgsUsage: "ID|NAME",
				Action: sh.takes(1, 1, sh.withApp(sh.tokenRevoke))},
		},
	}
}

func (sh *shell) tokenCreate(ctx context.Context, cmd *cli.Command, a *app.App) error {
	deny, err := memory.ParseLabels(cmd.StringSlice("deny")...)
	if err != nil {
		return usagef(cmd, "--deny: %v", err)
	}
	req := ops.TokenRequest{Name: cmd.Args().First(), Pet: cmd.Bool("pet"), PerMinute: int(cmd.Uint("rate")),
		Pool: cmd.String("pool"), Pools: cmd.StringSlice("read-pool"), Deny: deny, Unreviewed: cmd.Bool("unreviewed"),
		Scene: cmd.String("scene"), Scenes: cmd.StringSlice("read-scene")}
	if cmd.Bool("many-users") {
		req.Users = cmd.String("prefix")
	}
	issued, err := ops.IssueToken(ctx, a.Store, a.Scope().Owner, req)
	return show(sh, issued, err, func(t ops.IssuedToken) {
		sh.printf("%s", t.Token)
		sh.notef(sh.text("Token %s is shown only this once."), t.ID)
	})
}

func (sh *shell) tokenList(ctx context.Context, cmd *cli.Command, a *app.App) error {
	grants, err := token.New(a.Store).List(ctx, a.Scope().Owner)
	return showAll(sh, grants, err, "", func(g token.Grant) {
		sh.printf("%s\t%s\t%s\t%s\t%s", g.ID, plain.OneLine(g.Name), g.Created.In(a.Now().Location()).Format(time.DateOnly),
			grantFlags(g), sh.tokenReads(g.Reads))
	})
}

func (sh *shell) tokenReads(r token.Reads) string {
	all := sh.text("all")
	pools, scenes := lists.Map(r.Pools, func(pool string) string { return cmp.Or(pool, sh.text("default")) }), r.Scenes
	if r.EveryPool {
		pools = []string{all}
	} else if r.PersonaPools {
		pools = append(pools, memory.PersonaPool("*"))
	}
	if r.EveryScene {
		scenes = []string{all}
	}
	return fmt.Sprintf(sh.text("reads pools: %s; scenes: %s"), strings.Join(pools, ", "), strings.Join(scenes, ", "))
}

// grantFlags describes a grant by the flags that would make it.
func grantFlags(g token.Grant) string {
	var flags []string
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				flags = append(flags, fmt.Sprintf("--%s %s", flag, value))
			}
		}
	}
	add("pool", g.View.Scope.Pool)
	add("read-pool", g.View.Pools...)
	add("scene", g.View.Scene)
	add("read-scene", g.View.Scenes...)
	add("deny", g.View.Deny.Names()...)
	add("many-users --prefix", g.Users)
	if g.View.Unreviewed {
		flags = append(flags, "--unreviewed")
	}
	if g.PerMinute > 0 {
		add("rate", fmt.Sprint(g.PerMinute))
	}
	return strings.Join(flags, " ")
}

func (sh *shell) tokenRevoke(ctx context.Context, cmd *cli.Command, a *app.App) error {
	return token.New(a.Store).Revoke(ctx, a.Scope().Owner, cmd.Args().First())
}
