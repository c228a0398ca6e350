package importer_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/memory"
)

var (
	owner    = memory.Scope{Owner: "小林"}
	shanghai = time.FixedZone("CST", 8*3600)
	today    = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
)

// A home is a store, and a folder of files to import into it.
type home struct {
	t     testing.TB
	store *memory.Store
	dir   string
	opts  importer.Options
}

func newHome(t testing.TB) *home {
	t.Helper()
	store, err := memory.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"), &memory.Options{Now: func() time.Time { return today }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return &home{t, store, t.TempDir(), importer.Options{Zone: shanghai}}
}

func (h *home) file(name, content string) string {
	h.t.Helper()
	path := filepath.Join(h.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		h.t.Fatal(err)
	}
	return path
}

func (h *home) try(paths ...string) (importer.Report, error) {
	return importer.Import(h.t.Context(), h.store, owner, paths, &h.opts)
}

func (h *home) load(paths ...string) importer.Report {
	h.t.Helper()
	report, err := h.try(paths...)
	if err != nil {
		h.t.Fatal(err)
	}
	return report
}

// refuses checks that an import fails at a line, for a reason, and changes nothing.
func (h *home) refuses(line int, reason string, paths ...string) {
	h.t.Helper()
	before := h.export()
	_, err := h.try(paths...)
	var bad *importer.LineError
	if !errors.As(err, &bad) || bad.File != paths[len(paths)-1] || bad.Line != line || !strings.Contains(err.Error(), reason) {
		h.t.Errorf("got %v, want line %d: %s", err, line, reason)
	}
	if h.export() != before {
		h.t.Error("a refused import changed the store")
	}
}

func (h *home) messages() (all []memory.Message) {
	h.t.Helper()
	for m, err := range h.store.Messages(h.t.Context(), owner.Everything(), memory.MessageQuery{}) {
		if err != nil {
			h.t.Fatal(err)
		}
		all = append(all, m)
	}
	return all
}

// said lists the stored messages as "role: text".
func (h *home) said() (lines []string) {
	for _, m := range h.messages() {
		lines = append(lines, fmt.Sprintf("%s: %s", m.Role, m.Text))
	}
	return lines
}

func (h *home) export() string {
	h.t.Helper()
	var out strings.Builder
	if err := importer.Export(h.t.Context(), &out, h.store, owner.Owner); err != nil {
		h.t.Fatal(err)
	}
	return out.String()
}
