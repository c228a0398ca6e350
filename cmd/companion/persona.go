package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/persona"
)

func (sh *shell) personaCommand() *cli.Command {
	text := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Name: name, Usage: usage, Validator: notBlank}
	}
	book := func() cli.Flag {
		return text("book", "act on the world book `BOOK`: that of NAME, or a shared one if NAME is left out")
	}
	return &cli.Command{
		Name:  "persona",
		Usage: "List, import, export and choose characters and their world books",
		Commands: []*cli.Command{
			{Name: "list", Usage: "List the personas; * marks the default", Action: sh.withShelf(0, 0, sh.personaList),
				Flags: []cli.Flag{jsonFlag(), &cli.BoolFlag{Name: "books", Usage: "list the world books that all personas share"}}},
			{Name: "show", Usage: "Print a persona, or the default one", ArgsUsage: "[NAME]", Action: sh.withShelf(0, 1, sh.personaShow),
				Flags: []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print every field, in a form that import reads"}}},
			{Name: "import", Usage: "Add character cards (JSON, PNG, CHARX) and world books", ArgsUsage: "FILE...",
				Action: sh.withShelf(1, many, sh.personaImport),
				Flags: []cli.Flag{
					jsonFlag(), text("name", "import it as `NAME`"), text("persona", "attach world books to `NAME` alone, not to all personas"),
					&cli.BoolFlag{Name: "overwrite", Usage: `replace what has the same name; "persona undo" takes that back`},
				}},
			{Name: "export", Usage: "Write a persona as a character card, or a book as World Info", ArgsUsage: "[NAME [FILE]]", Action: sh.withShelf(0, 2, sh.personaExport),
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "write to `FILE` instead of standard output", TakesFile: true},
					text("format", "`FORMAT` is v2, v3, png or charx; by default the file's ending decides, else v3"), book(),
				}},
			{Name: "use", Usage: "Choose the persona that speaks by default", ArgsUsage: "NAME", Action: sh.withShelf(1, 1, sh.personaUse),
				Flags: []cli.Flag{
					text("session", `choose for the session `+"`ID`"+` alone; NAME may be "none", or "" to remove the choice`),
					text("workspace", "choose likewise for the workspace `ID` alone"),
				}},
			{Name: "copy", Usage: "Make a new persona from another", ArgsUsage: "NAME [NEW]", Action: sh.withShelf(1, 2, sh.personaCopy), Flags: []cli.Flag{jsonFlag()}},
			{Name: "reset", Usage: "Return a persona to the card that was built in or imported", ArgsUsage: "NAME", Action: sh.withShelf(1, 1, sh.personaReset),
				Flags: []cli.Flag{jsonFlag()}},
			{Name: "undo", Usage: "Take back the last edit, overwrite or reset", ArgsUsage: "NAME", Action: sh.withShelf(0, 1, sh.personaUndo),
				Flags: []cli.Flag{jsonFlag(), book()}},
			{Name: "delete", Usage: "Delete a persona and its private memory, for good", ArgsUsage: "NAME", Action: sh.withShelf(0, 1, sh.personaDelete),
				Flags: []cli.Flag{book(), &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask"}}},
		},
	}
}

// withShelf returns an action that checks the number of arguments and runs do on the owner's personas.
func (sh *shell) withShelf(least, most int, do func(context.Context, *cli.Command, *catalog.Shelf) error) cli.ActionFunc {
	action := sh.withApp(func(ctx context.Context, cmd *cli.Command, a *app.App) error {
		err := do(ctx, cmd, a.Personas.For(a.Scope().Owner, a.Language()))
		if errors.Is(err, catalog.ErrNotFound) {
			return fmt.Errorf(sh.text("%w (see 'companion persona list')"), err)
		}
		return err
	})
	return sh.takes(least, most, func(ctx context.Context, cmd *cli.Command) error {
		if cmd.ArgsUsage == "NAME" && cmd.NArg() == 0 && !cmd.IsSet("book") { // only --book can stand for NAME
			return sh.wrongArgs(cmd)
		}
		return action(ctx, cmd)
	})
}

func (sh *shell) personaList(ctx context.Context, cmd *cli.Command, shelf *catalog.Shelf) error {
	if cmd.Bool("books") {
		books, err := shelf.Books(ctx)
		for _, book := range books {
			if sh.json {
				sh.printJSON(map[string]any{"name": book.Name, "entries": len(book.Entries)})
			} else {
				sh.printBook(book)
			}
		}
		return err
	}
	list, err := shelf.List(ctx)
	return showAll(sh, list, err, "", sh.printPersona)
}

func (sh *shell) printPersona(info catalog.Info) {
	mark, notes := " ", []string{}
	if info.Default {
		mark = "*"
	}
	if info.Builtin {
		notes = append(notes, sh.text("built in"))
	}
	if info.Edited {
		notes = append(notes, sh.text("edited"))
	}
	sh.printf("%s", strings.TrimRight(fmt.Sprintf("%s %-12s  %s\t%s", mark, info.ID, info.Name, strings.Join(notes, ", ")), "\t"))
}

func (sh *shell) printBook(book persona.Book) {
	sh.printf(sh.text("world book %q: %d entries"), book.Name, len(book.Entries))
}

// namedPersona returns the persona of the first argument, or the default one.
func namedPersona(ctx context.Context, cmd *cli.Command, shelf *catalog.Shelf) (*catalog.Persona, error) {
	ref := cmd.Args().First()
	if cmd.NArg() == 0 {
		list, err := shelf.List(ctx)
		if err != nil {
			return nil, err
		}
		for _, info := range list {
			if info.Default {
				ref = info.ID
			}
		}
	}
	return shelf.Get(ctx, ref)
}

func (sh *shell) personaShow(ctx context.Context, cmd *cli.Command, shelf *catalog.Shelf) error {
	p, err := namedPersona(ctx, cmd, shelf)
	if err != nil {
		return err
	}
	if sh.json {
		sh.printJSON(p.Card)
		return nil
	}
	sh.printPersona(p.Info)
	for _, text := range []string{p.Renderer.Stable(persona.Env{}, "").System, p.Renderer.Greeting(persona.Env{})} {
		if text != "" {
			sh.printf("\n%s", text)
		}
	}
	if p.Card.Model != (persona.ModelSettings{}) {
		settings, _ := json.Marshal(p.Card.Model) // it was read from JSON
		sh.printf("\nmodel: %s", settings)
	}
	for _, book := range p.Card.Books {
		sh.printBook(book)
	}
	return nil
}

func (sh *shell) personaUse(ctx context.Context, cmd *cli.Command, shelf *catalog.Shelf) error {
	ref := cmd.Args().First()
	switch session, workspace := cmd.String("session"), cmd.String("workspace"); {
	case session != "" && workspace != "":
		return usagef(cmd, "%s", sh.text("give --session or --workspace, not both"))
	case session != "":
		return shelf.Select(ctx, session, ref)
	case workspace != "":
		return shelf.SetWorkspace(ctx, workspace, ref)
	}
	if err := shelf.Use(ctx, ref); err != nil {
		return err
	}
	return sh.showPersona(shelf.Get(ctx, ref))
}

// showPersona prints the persona that a change left, or returns the change's error.
func (sh *shell) showPersona(p *catalog.Persona, err error) error {
	if err != nil {
		return err
	}
	return show(sh, p.Info, nil, sh.printPersona)
}

func (sh *shell) personaCopy(ctx context.Context, cmd *cli.Command, shelf *catalog.Shelf) error {
	return sh.showPersona(shelf.Copy(ctx, cmd.Args().First(), cmd.Args().Get(1)))
}

func (sh *shell) personaReset(ctx context.Context, cmd *cli.Command, shelf *catalog.Shelf) error {
	return sh.showPersona(shelf.Reset(ctx, cmd.Args().First()))
}

func (sh *shell) personaUndo(ctx context.Context, cmd *cli.Command, shelf *catalog.Shelf) error {
	if cmd.NArg() == 0 {
		return shelf.UndoBook(ctx, cmd.String("book"))
	}
	return sh.showPersona(shelf.Undo(ctx, cmd.Args().First()))
}

func (sh *shell) personaDelete(ctx context.Context, cmd *cli.Command, shelf *catalog.Shelf) error {
	ref := cmd.Args().First()
	if cmd.IsSet("book") {
		return shelf.Detach(ctx, ref, cmd.String("book"))
	}
	question := fmt.Sprintf(sh.text("Delete %q and its private memory for good?"), ref)
	if isTerminal(sh.stdin) && !cmd.Bool("yes") && !sh.confirm(question) {
		return errors.New(sh.text("nothing was deleted"))
	}
	return shelf.Delete(ctx, ref)
}
