package panel_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/matryer/is"
)

func TestEveryProblemHasAWording(t *testing.T) {
	is := is.New(t)
	table, err := os.ReadFile("../../internal/problem/problem.go")
	is.NoErr(err)
	wordings, err := os.ReadFile("web/js/lib/problems.js")
	is.NoErr(err)
	codes := regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(string(table), -1)
	is.True(len(codes) > 0)
	for _, code := range codes {
		if !strings.Contains(string(wordings), "\n  "+code[1]+": ") {
			t.Errorf("the panel cannot word %s", code[1])
		}
	}
}
