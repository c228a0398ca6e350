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
		return usagef(cmd, "%s", sh.pick("--name takes one file", "--name 只能用于一个文件"))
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
		kind := map[string]string{"persona": sh.pick("persona", "角色"), "book": sh.pick("world book", "世界书")}[result.Kind]
		sh.printf(map[catalog.Outcome]string{
			catalog.Added:     sh.pick("added %s %q", "已添加%s %q"),
			catalog.Replaced:  sh.pick("replaced %s %q; 'companion persona undo' takes that back", "已替换%s %q；可用 'companion persona undo' 撤销"),
			catalog.Unchanged: sh.pick("%s %q is unchanged", "%s %q 没有变化"),
			catalog.Kept:      sh.pick("%s %q keeps your edits; --overwrite replaces them", "%s %q 保留了你的修改；加 --overwrite 可覆盖"),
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
		err = fmt.Errorf(sh.pick("%s: %w; add --name NEW to keep both, or --overwrite", "%s：%w；加 --name 新名字 可两个都保留，加 --overwrite 可覆盖"), path, err)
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
		return usagef(cmd, "%s", sh.pick("--format is v2, v3, png or charx", "--format 只能是 v2、v3、png 或 charx"))
	case !isText && cmd.IsSet("book"):
		return usagef(cmd, "%s", sh.pick("a world book is written as JSON", "世界书只能导出为 JSON"))
	case !isText && out == "-" && isTerminal(sh.stdout):
		return usagef(cmd, "%s", sh.pick("name a file with --out", "请用 --out 指定文件"))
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
		sh.warnf(sh.pick("%d embedded files are left out; only CHARX holds them", "有 %d 个内嵌文件未导出；只有 CHARX 能保存它们"), n)
	}
	return p.Card.Export(format)
}
