package api

import (
	"context"
	"errors"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/internal/httpx"
)

var errStopped = errors.New("the import was stopped")

type importResult struct {
	importer.Report
	Stopped bool `json:"stopped,omitempty" jsonschema:"It was stopped, and the counts are of what had been stored by then."`
}

func (b *Backend) importFile(c *httpx.Call, _ httpx.Upload, events *httpx.Events) (out importResult, err error) {
	opts := &importer.Options{Zone: b.Now().Location(), Progress: events.Progress, Me: c.Request.URL.Query()["me"],
		Persona: c.Text("persona"), Encoding: c.Text("encoding"), Dates: importer.DateOrder(c.Text("dates"))}
	var skipBad bool
	if err := errors.Join(c.Flag("dry_run", &opts.DryRun), c.Flag("fiction", &opts.Fiction), c.Flag("skip_bad", &skipBad)); err != nil {
		return out, err
	}
	if skipBad {
		opts.SkipBad = func(*importer.LineError) {} // the report counts them
	}
	ctx, stop := context.WithCancelCause(c)
	defer stop(nil)
	b.imports.Store(c, stop)
	defer b.imports.Delete(c)
	err = b.received(c, c.FileName(), func(path string) (err error) {
		out.Report, err = importer.Import(ctx, b.Store, c.View.Scope, []string{path}, opts)
		if out.Stopped = err != nil && errors.Is(context.Cause(ctx), errStopped); out.Stopped {
			return nil
		} else if _, bad := errors.AsType[*importer.LineError](err); bad {
			return httpx.Rejected(err)
		}
		return err
	})
	return out, err
}

// stopImports lets each import say what it has stored, which a client that hangs up never learns.
func (b *Backend) stopImports(*httpx.Call, httpx.None) (httpx.None, error) {
	for _, stop := range b.imports.Range {
		stop.(context.CancelCauseFunc)(errStopped)
	}
	return httpx.None{}, nil
}
