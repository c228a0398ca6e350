package main

import (
	"os"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

func TestEachUserHasAMemoryOfTheirOwn(t *testing.T) {
	is, m := is.New(t), modeltest.NewServer(t)
	m.Respond(func(req *model.Request) modeltest.Reply {
		if strings.Contains(modeltest.Prompt(req), "年糕") {
			return modeltest.Say("年糕")
		}
		return modeltest.Say("不知道")
	})
	t.Chdir(t.TempDir())
	t.Setenv("COMPANION_MODEL_URL", m.URL)
	t.Setenv("COMPANION_MODEL", "scripted")
	run := func(input string) string {
		defer func(in, out *os.File) { os.Stdin, os.Stdout = in, out }(os.Stdin, os.Stdout)
		is.NoErr(os.WriteFile("in", []byte(input), 0o600))
		in, err := os.Open("in")
		is.NoErr(err)
		defer in.Close()
		out, err := os.Create("out")
		is.NoErr(err)
		defer out.Close()
		os.Stdin, os.Stdout = in, out
		main()
		printed, err := os.ReadFile("out")
		is.NoErr(err)
		return string(printed)
	}
	run("amy: 我的猫叫年糕\n")
	is.Equal(run("amy: 我的猫叫什么\nbob: 我的猫叫什么\n: 我呢\n"), "to amy: 年糕\nto bob: 不知道\nto : error: the scope has no owner\n")
}
