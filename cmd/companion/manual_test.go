package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"
	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
)

var updateManual = flag.Bool("update-manual", false, "rewrite the parts of the manual that come from the code")

const projectRoot = "../.."

func manualPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"README*.md", "docs/*.md", "docs/zh/*.md"} {
		paths, err := filepath.Glob(filepath.Join(projectRoot, pattern))
		is.New(t).True(err == nil && len(paths) > 0)
		for _, path := range paths {
			pages[path] = textOf(t, path)
		}
	}
	return pages
}

func textOf(t *testing.T, path ...string) string {
	data, err := os.ReadFile(filepath.Join(path...))
	is.New(t).NoErr(err)
	return string(data)
}

// A part between <!-- from NAME --> and <!-- end --> comes from the code. NAME is a reference, or the path of a program.
func TestTheManualFollowsTheCode(t *testing.T) {
	part := regexp.MustCompile(`(?s)<!-- from (\S+) -->\n.*?<!-- end -->`)
	references := map[string]func(*testing.T) string{"commands": commandReference, "settings": settingReference, "routes": routeReference}
	for path, page := range manualPages(t) {
		want := part.ReplaceAllStringFunc(page, func(old string) string {
			name := part.FindStringSubmatch(old)[1]
			if write := references[name]; write != nil {
				return "<!-- from " + name + " -->\n" + write(t) + "<!-- end -->"
			}
			_, program, _ := strings.Cut(textOf(t, projectRoot, name), "\npackage ")
			return "<!-- from " + name + " -->\n```go\npackage " + program + "```\n<!-- end -->"
		})
		if *updateManual {
			is.New(t).NoErr(os.WriteFile(path, []byte(want), 0o600))
		} else if want != page {
			t.Errorf("%s is out of date; run: go test ./cmd/companion -run Manual -update-manual", path)
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation, pages := regexp.MustCompile(`[^\pL\pN _-]`), manualPages(t)
	for path, page := range pages {
		for _, m := range link.FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(m[1], filepath.Base(path)))
			_, err := os.Stat(target)
			if err != nil || m[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(h []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == m[2]
			}) {
				t.Errorf("%s: %s leads nowhere", path, m[0])
			}
		}
	}
}

// commandReference lists each command with the names of its flags, which --help explains.
func commandReference(*testing.T) string {
	var out strings.Builder
	var list func(name string, cmd *cli.Command)
	list = func(name string, cmd *cli.Command) {
		for _, sub := range cmd.VisibleCommands() {
			list(name+" "+sub.Name, sub)
		}
		if len(cmd.Commands) > 0 {
			return
		}
		var flags []string
		for _, f := range cmd.Flags {
			flags = append(flags, "`--"+f.Names()[0]+"`")
		}
		usage := strings.ReplaceAll(strings.TrimSpace(name+" "+cmd.ArgsUsage), "|", `\|`)
		fmt.Fprintf(&out, "| `%s` | %s | %s |\n", usage, cmd.Usage, strings.Join(flags, " "))
	}
	out.WriteString("| Command | What it does | Flags |\n|---|---|---|\n")
	list("", new(shell).root())
	return out.String()
}

// settingReference takes each setting's meaning from the comment on its field.
func settingReference(t *testing.T) string {
	is, structs := is.New(t), map[string]*ast.StructType{}
	paths, _ := filepath.Glob(projectRoot + "/companion/app/*.go")
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		is.NoErr(err)
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				structs[spec.Name.Name], _ = spec.Type.(*ast.StructType)
			}
		}
	}
	config, err := app.Load(app.Env{Data: t.TempDir()})
	is.NoErr(err)
	code := func(value any) string {
		if text := fmt.Sprint(value); text != "" && text != "[]" && value != nil {
			return "`" + text + "`"
		}
		return ""
	}
	var models, others strings.Builder
	var list func(out *strings.Builder, prefix, typeName string)
	list = func(out *strings.Builder, prefix, typeName string) {
		for _, field := range structs[typeName].Fields.List {
			tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
			key, kind, meaning := prefix+tag.Get("json"), fmt.Sprint(field.Type), strings.TrimSpace(field.Comment.Text())
			if structs[kind] != nil && kind != "Endpoint" {
				list(out, key+".", kind)
				continue
			}
			if meaning == "" {
				t.Errorf("the field of the setting %s needs a comment", key)
			}
			if choices := strings.Fields(tag.Get("oneof")); len(choices) > 0 {
				meaning += ": `" + strings.Join(choices, "`, `") + "`"
			}
			if kind == "Endpoint" {
				url, _ := config.Get(key + ".url")
				name, _ := config.Get(key + ".name")
				fmt.Fprintf(&models, "| `%s` | %s | `%s`, `%s` |\n", key, meaning, url.Variable, name.Variable)
				continue
			}
			setting, err := config.Get(key)
			if typeName == "Endpoint" { // each model has its own variables, and not every field
				setting.Variable, err = "", nil
			}
			is.NoErr(err)
			fmt.Fprintf(out, "| `%s` | %s | %s | %s |\n", key, meaning, code(setting.Value), code(setting.Variable))
		}
	}
	list(&others, "MODEL.", "Endpoint")
	list(&others, "", "Settings")
	return "| MODEL | What it is | Variables for its URL and name |\n|---|---|---|\n" + models.String() +
		"\n| Setting | Meaning | Default | Variable |\n|---|---|---|---|\n" + others.String()
}

// routeReference lists the routes of the OpenAPI document, which another test holds to the server.
func routeReference(t *testing.T) string {
	var document struct {
		Paths map[string]map[string]struct{ Summary string }
	}
	is.New(t).NoErr(json.Unmarshal([]byte(textOf(t, projectRoot, "docs/openapi.json")), &document))
	var out strings.Builder
	out.WriteString("| Route | What it does |\n|---|---|\n")
	for _, path := range slices.Sorted(maps.Keys(document.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(document.Paths[path])) {
			fmt.Fprintf(&out, "| `%s %s` | %s |\n", strings.ToUpper(method), path, document.Paths[path][method].Summary)
		}
	}
	return out.String()
}
