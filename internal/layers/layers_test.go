// It runs the go command, which Wine does not have.
//go:build !windows

package layers_test

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"
)

const module = "github.com/companion-go/companion/"

// deps returns all that each package imports, directly or not. The module's own paths are relative.
func deps(t *testing.T) map[string][]string {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	is.New(t).NoErr(err)
	all := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		fields := strings.Fields(line)
		all[fields[0]] = fields[1:]
	}
	return all
}

func under(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") })
}

func public(pkg string) bool {
	return strings.HasPrefix(pkg, "./") && !slices.Contains(strings.Split(pkg, "/"), "internal")
}

func TestImportsPointOneWay(t *testing.T) {
	blocks := []string{"./memory", "./persona", "./recall", "./companion/model"}
	core := map[string][]string{
		"./memory":            nil,
		"./persona":           nil,
		"./companion/model":   nil,
		"./recall":            {"./memory"},
		"./companion/catalog": {"./memory", "./persona"},
		"./companion":         append([]string{"./companion/catalog"}, blocks...),
		"./companion/review":  blocks,
		"./companion/care":    append([]string{"./companion/catalog"}, blocks...),
	}
	heavy := []string{"github.com/jackc", "github.com/modelcontextprotocol", "github.com/tmc", "github.com/openai",
		"github.com/prometheus", "github.com/urfave"}

	all := deps(t)
	for pkg, allowed := range core {
		if all[pkg] == nil {
			t.Errorf("%s is missing", pkg)
		}
		for _, dep := range all[pkg] {
			if public(dep) && !slices.Contains(allowed, dep) || under(dep, heavy...) {
				t.Errorf("%s pulls in %s", pkg, dep)
			}
		}
	}
	for pkg, imported := range all {
		program := under(pkg, "./cmd", "./examples", "./internal/bench")
		for _, dep := range imported {
			wiring := dep == "./companion/app" || dep == "./dsh" && pkg != "./companion/app" && !under(pkg, "./dsh")
			// The command line needs ops, and cannot import from companion/internal.
			if dep == "./companion" && under(pkg, "./internal") && !program && pkg != "./internal/ops" {
				t.Errorf("%s stands on the engine, so it belongs in companion/internal", pkg)
			}
			if wiring && !program || strings.HasSuffix(path.Base(dep), "test") && under(dep, "./internal") && public(pkg) && !strings.HasSuffix(pkg, "test") {
				t.Errorf("%s pulls in %s", pkg, dep)
			}
		}
	}
}
