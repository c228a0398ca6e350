package texts_test

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/texts"
)

// constant returns the value of a string literal, or of a sum of them.
func constant(node ast.Node) (text string, ok bool) {
	switch node := node.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(node.Value)
		return text, err == nil
	case *ast.BinaryExpr:
		x, okX := constant(node.X)
		y, okY := constant(node.Y)
		return x + y, okX && okY
	}
	return "", false
}

func TestTheCataloguesMatchTheCode(t *testing.T) {
	is, written := is.New(t), map[string]bool{}
	for _, dir := range []string{"cmd/companion", "companion/app", "companion/internal/settings"} {
		paths, _ := filepath.Glob("../../" + dir + "/*.go")
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			is.NoErr(err)
			for node := range ast.Preorder(file) {
				if text, ok := constant(node); ok {
					written[text] = true
				}
				if call, ok := node.(*ast.CallExpr); ok && len(call.Args) > 0 {
					method, _ := call.Fun.(*ast.SelectorExpr)
					text, ok := constant(call.Args[len(call.Args)-1])
					// call.Text reads a request's parameter.
					if ok && method != nil && fmt.Sprint(method.X) != "call" &&
						slices.Contains([]string{"text", "Text", "In"}, method.Sel.Name) && texts.In(lang.Chinese, text) == text {
						t.Errorf("%s: no catalogue has %q", path, text)
					}
				}
			}
		}
	}
	verb := regexp.MustCompile(`%[-+#.\d\[\]]*([a-z])`)
	verbs := func(text string) string {
		return fmt.Sprint(slices.Sorted(slices.Values(regexp.MustCompile(`%[a-z]`).FindAllString(verb.ReplaceAllString(text, "%$1"), -1))))
	}
	paths, _ := filepath.Glob("zh/*.json")
	is.True(len(paths) > 0)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		is.NoErr(err)
		var catalogue map[string]string
		is.NoErr(json.Unmarshal(data, &catalogue))
		for english, chinese := range catalogue {
			if !written[english] || verbs(english) != verbs(chinese) || texts.In(lang.Chinese, english) != chinese {
				t.Errorf("%s: %q is not in the code, has other verbs in Chinese, or is in two catalogues", path, english)
			}
		}
	}
}
