package api

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/internal/backend/sqlite"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/internal/problem"
	"github.com/companion-go/companion/memory"
)

// maxUpload is the limit on a file to import or restore, in bytes.
const maxUpload = 8 << 30

func (b *Backend) upkeepRoutes() []httpx.Route {
	return []httpx.Route{
		httpx.Stream("POST /api/import", "Import a file of history; nothing is stored unless all of it can be", b.importFile).
			Query("file", "dry_run", "skip_bad", "fiction", "persona", "encoding", "dates", "me").MaxBody(maxUpload),
		httpx.JSON("POST /api/import/stop", "Stop the imports under way; each then answers with what it has stored", b.stopImports),
		httpx.File("GET /api/export", "Download all that the owner has: format is jsonl (the default) or markdown, a zip archive", "*/*", b.export).Query("format"),
		httpx.File("GET /api/backup", "Download the whole store, of every owner", "application/octet-stream", b.backup),
		httpx.JSON("POST /api/compact", "Free the space of what was deleted", b.compact),
	}
}

// scratch runs do with a private folder, which it then removes. After a crash, the next forget or start does.
func (b *Backend) scratch(do func(dir string) error) error { return sqlite.Scratch(b.Scratch, do) }

// received runs do with the path of the request's body.
func (b *Backend) received(c *httpx.Call, name string, do func(path string) error) error {
	return b.scratch(func(dir string) error {
		path := filepath.Join(dir, name)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		n, err := io.Copy(file, c.Body())
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
		if n == 0 {
			return problem.Mark(httpx.Invalid("the file is empty: send its bytes as the body"), problem.EmptyFile, "", nil)
		}
		return c.Without(do(path), dir+string(filepath.Separator))
	})
}

func (b *Backend) export(c *httpx.Call) error {
	name := "companion-" + b.Now().Format("20060102")
	switch c.Text("format") {
	case "", "jsonl":
		return c.Download(name+".jsonl", "application/jsonl", func(w io.Writer) error {
			return importer.Export(c, w, b.Store, c.View.Scope.Owner)
		})
	case "markdown":
		return b.scratch(func(dir string) error {
			opts := &importer.MarkdownOptions{Language: b.Language, Zone: b.Now().Location()}
			if err := importer.ExportMarkdown(c, dir, b.Store, c.View.Scope.Owner, opts); err != nil {
				return err
			}
			return c.Download(name+".zip", "application/zip", func(w io.Writer) error {
				archive := zip.NewWriter(w)
				if err := archive.AddFS(os.DirFS(dir)); err != nil {
					return err
				}
				return archive.Close()
			})
		})
	}
	return httpx.Invalid("format must be jsonl or markdown")
}

func (b *Backend) backup(c *httpx.Call) error {
	return b.scratch(func(dir string) error {
		path := filepath.Join(dir, "companion-"+b.Now().Format("20060102-1504")+".backup")
		if err := b.Store.Admin().Backup(c, path); err != nil {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return c.Download(filepath.Base(path), "application/octet-stream", func(w io.Writer) error {
			_, err := io.Copy(w, file)
			return err
		})
	})
}

func (b *Backend) restore(c *httpx.Call, _ httpx.Upload) (restored memory.Restored, err error) {
	err = b.received(c, "backup", func(path string) (err error) {
		restored, err = b.Restore(c, path)
		if errors.Is(err, memory.ErrInvalid) || errors.Is(err, memory.ErrDamaged) {
			return problem.Mark(err, problem.NoBackup, "", nil)
		}
		return err
	})
	return restored, err
}

type upkeepRequest struct {
	Vectors bool `json:"vectors,omitempty" jsonschema:"Delete vectors too: all in a rebuild, and those of other embedding models in a compaction."`
}

type upkeepResult struct {
	Vectors int `json:"vectors" jsonschema:"How many were deleted."`
}

func (b *Backend) rebuild(c *httpx.Call, in upkeepRequest) (out upkeepResult, err error) {
	if b.Store != nil && !in.Vectors {
		return out, b.Store.Admin().Rebuild(c) // with the store still open, the exchanges that wait for it are then saved
	}
	err = b.Exclusively(c, func(ctx context.Context, store *memory.Store) (err error) {
		out.Vectors, err = ops.Rebuild(ctx, store, in.Vectors)
		return err
	})
	return out, err
}

func (b *Backend) compact(c *httpx.Call, in upkeepRequest) (upkeepResult, error) {
	deleted, err := ops.Compact(c, b.Store, in.Vectors, b.EmbedModel)
	return upkeepResult{deleted}, err
}
