package app

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/internal/api"
	"github.com/companion-go/companion/memory"
)

// maxUpload is the limit on a file to import or restore, in bytes.
const maxUpload = 8 << 30

// scratchName is the folder, in the data folder, for files on their way in or out.
const scratchName = "transfers"

func (f *front) upkeepRoutes() []api.Route {
	a := f.app
	return []api.Route{
		api.Stream("POST /api/import", "Import a file of history; nothing is stored unless all of it can be", a.importFile).
			Query("file", "dry_run", "skip_bad", "fiction", "persona", "encoding", "dates", "me").MaxBody(maxUpload),
		api.File("GET /api/export", "Download all that the owner has: format is jsonl (the default) or markdown, a zip archive", "*/*", a.export).Query("format"),
		api.File("GET /api/backup", "Download the whole store, of every owner", "application/octet-stream", a.backup),
		api.JSON("POST /api/restore", "Replace the whole store by a backup; the server pauses meanwhile", f.restore).Storeless().MaxBody(maxUpload),
		api.JSON("POST /api/rebuild", "Make the store's indexes anew; writes wait meanwhile", f.rebuild).Storeless(),
		api.JSON("POST /api/compact", "Free the space of what was deleted", a.compact),
	}
}

// scratch runs do with a private folder, which it then removes: no forget could reach a copy left there.
func (a *App) scratch(do func(dir string) error) (err error) {
	parent := a.Config().Path(scratchName)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }() // a broken download ends in a panic
	return do(dir)
}

// received runs do with the path of the request's body.
func (a *App) received(c *api.Call, name string, do func(path string) error) error {
	return a.scratch(func(dir string) error {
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
			return api.Invalid("the file is empty: send its bytes as the body")
		}
		return api.Without(do(path), dir+string(filepath.Separator))
	})
}

func (a *App) importFile(c *api.Call, _ api.Upload, events *api.Events) (report importer.Report, err error) {
	opts := &importer.Options{Zone: a.Now().Location(), Progress: events.Progress, Me: c.Request.URL.Query()["me"],
		Persona: c.Text("persona"), Encoding: c.Text("encoding"), Dates: importer.DateOrder(c.Text("dates"))}
	var skipBad bool
	if err := errors.Join(c.Flag("dry_run", &opts.DryRun), c.Flag("fiction", &opts.Fiction), c.Flag("skip_bad", &skipBad)); err != nil {
		return report, err
	}
	if skipBad {
		opts.SkipBad = func(*importer.LineError) {} // the report counts them
	}
	err = a.received(c, c.FileName(), func(path string) (err error) {
		report, err = importer.Import(c, c.Store, c.View.Scope, []string{path}, opts)
		if _, bad := errors.AsType[*importer.LineError](err); bad {
			return api.Invalid("%v", err)
		}
		return err
	})
	return report, err
}

func (a *App) export(c *api.Call) error {
	name := "companion-" + a.Now().Format("20060102")
	switch c.Text("format") {
	case "", "jsonl":
		return c.Download(name+".jsonl", "application/jsonl", func(w io.Writer) error {
			return importer.Export(c, w, c.Store, c.View.Scope.Owner)
		})
	case "markdown":
		return a.scratch(func(dir string) error {
			opts := &importer.MarkdownOptions{Language: a.Language(), Zone: a.Now().Location()}
			if err := importer.ExportMarkdown(c, dir, c.Store, c.View.Scope.Owner, opts); err != nil {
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
	return api.Invalid("format must be jsonl or markdown")
}

func (a *App) backup(c *api.Call) error {
	return a.scratch(func(dir string) error {
		path := filepath.Join(dir, "companion-"+a.Now().Format("20060102-1504")+".backup")
		if err := c.Store.Admin().Backup(c, path); err != nil {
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

func (f *front) restore(c *api.Call, _ api.Upload) (restored memory.Restored, err error) {
	err = f.app.received(c, "backup", func(path string) error {
		return f.alone(c, func(ctx context.Context, config *Config) (err error) {
			restored, err = config.Restore(ctx, path)
			return err
		})
	})
	return restored, err
}

type upkeepRequest struct {
	Vectors bool `json:"vectors,omitempty" jsonschema:"Delete vectors too: all in a rebuild, and those of other embedding models in a compaction."`
}

type upkeepResult struct {
	Vectors int `json:"vectors" jsonschema:"How many were deleted."`
}

func (f *front) rebuild(c *api.Call, in upkeepRequest) (out upkeepResult, err error) {
	if c.Store != nil && !in.Vectors {
		return out, c.Store.Admin().Rebuild(c) // with the store still open, the exchanges that wait for it are then saved
	}
	err = f.alone(c, func(ctx context.Context, config *Config) error {
		return config.UseStore(ctx, true, func(store *memory.Store) (err error) {
			if err = store.Admin().Rebuild(ctx); err == nil && in.Vectors {
				out.Vectors, err = store.Index().DropVectors(ctx, "")
			}
			return err
		})
	})
	return out, err
}

func (a *App) compact(c *api.Call, in upkeepRequest) (out upkeepResult, err error) {
	if keep := a.Config().EmbedModel(); in.Vectors && keep == "" {
		return out, api.Invalid("no embedding model is set, so every vector would go; a rebuild does that")
	} else if in.Vectors {
		if out.Vectors, err = c.Store.Index().DropVectors(c, keep); err != nil {
			return out, err
		}
	}
	return out, c.Store.Admin().Compact(c)
}
