package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/persona"
)

// importedCard is what "persona import --json" prints for a file.
type importedCard struct {
	File string `json:"file"`
	ops.ImportedCard
	Warnings []string `json:"warnings,omitempty"`
}

// personaImport takes each file alone, so that one bad card does not hold up a folder of them.
func (sh *shell) personaImport(ctx context.Context, cmd *cli.Command, shelf *catalog.Shelf) error {
	paths, err := sh.files(cmd)
	if err != nil {
		return err
	}
	if len(paths) > 1 && cmd.IsSet("name") {
		return usagef(cmd, "%s", sh.text("--name takes one file"))
	}
	var failures []error
	for _, path := range paths {
		result, err := sh.importCard(ctx, cmd, shelf, path)
		if err != nil {
			if failures = append(failures, err); ctx.Err() != nil {
				break
			}
			continue
		}
		for _, warning := range result.Warnings {
			sh.warnf("%s: %s", path, warning)
		}
		if sh.json {
			sh.printJSON(result)
			continue
		}
		kind := map[string]string{"persona": sh.text("persona"), "book": sh.text("world book")}[result.Kind]
		sh.printf(map[catalog.Outcome]string{
			catalog.Added:     sh.text("added %s %q"),
			catalog.Replaced:  sh.text("replaced %s %q; 'companion persona undo' takes that back"),
			catalog.Unchanged: sh.text("%s %q is unchanged"),
			catalog.Kept:      sh.text("%s %q keeps your edits; --overwrite replaces them"),
		}[result.Outcome], kind, result.Name)
	}
	return errors.Join(failures...)
}

func (sh *shell) importCard(ctx context.Context, cmd *cli.Command, shelf *catalog.Shelf, path string) (result importedCard, err error) {
	var file *persona.File
	if path == "-" {
		file, err = persona.Read(sh.stdin)
	} else {
		file, err = persona.Load(path)
	}
	if err != nil {
		return result, err
	}
	opts := ops.CardOptions{Name: cmd.String("name"), Persona: cmd.String("persona"), Overwrite: cmd.Bool("overwrite")}
	result = importedCard{File: path, Warnings: file.Warnings}
	result.ImportedCard, err = ops.ImportCard(ctx, shelf, file, opts)
	switch {
	case errors.Is(err, catalog.ErrExists):
		err = fmt.Errorf(sh.text("%s: %w; add --name NEW to keep both, or --overwrite"), path, err)
	case err != nil:
		err = fmt.Errorf("%s: %w", path, err)
	}
	return result, err
}

func (sh *shell) personaExport(ctx context.Context, cmd *cli.Command, shelf *catalog.Shelf) error {
	out := cmp.Or(cmd.String("out"), cmd.Args().Get(1), "-")
	format := persona.Format(strings.ToLower(cmd.String("format")))
	ending := persona.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(out), ".")))
	switch {
	case format == "" && (ending == persona.PNG || ending == persona.CHARX):
		format = ending
	case format == "" || format == "json":
		format = persona.V3
	}
	isText := format == persona.V2 || format == persona.V3
	switch {
	case !slices.Contains([]persona.Format{persona.V2, persona.V3, persona.PNG, persona.CHARX}, format):
		return usagef(cmd, "%s", sh.text("--format is v2, v3, png or charx"))
	case !isText && cmd.IsSet("book"):
		return usagef(cmd, "%s", sh.text("a world book is written as JSON"))
	case !isText && out == "-" && isTerminal(sh.stdout):
		return usagef(cmd, "%s", sh.text("name a file with --out"))
	}
	data, err := sh.exportCard(ctx, cmd, shelf, format)
	if err != nil {
		return err
	}
	if out == "-" {
		sh.write(string(data))
		return nil
	}
	return sh.writeWhole(out, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func (sh *shell) exportCard(ctx context.Context, cmd *cli.Command, shelf *catalog.Shelf, format persona.Format) ([]byte, error) {
	if cmd.IsSet("book") {
		book, err := shelf.Book(ctx, cmd.Args().First(), cmd.String("book"))
		if err != nil {
			return nil, err
		}
		return book.Export()
	}
	p, err := namedPersona(ctx, cmd, shelf)
	if err != nil {
		return nil, err
	}
	if n := len(p.Card.Files); n > 0 && format != persona.CHARX {
		sh.warnf(sh.text("%d embedded files are left out; only CHARX holds them"), n)
	}
	return p.Card.Export(format)
}
