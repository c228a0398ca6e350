package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

func TestEachUserHasAMemoryOfTheirOwn(t *testing.T) {
	is, path, m := is.New(t), filepath.Join(t.TempDir(), "bot.db"), modeltest.NewModel()
	m.Respond(func(req *model.Request) modeltest.Reply {
		if strings.Contains(modeltest.Prompt(req), "年糕") {
			return modeltest.Say("年糕")
		}
		return modeltest.Say("不知道")
	})
	var out strings.Builder
	is.NoErr(run(t.Context(), m, path, "monday", strings.NewReader("amy: 我的猫叫年糕\n"), &out))
	out.Reset()
	is.NoErr(run(t.Context(), m, path, "friday", strings.NewReader("amy: 我的猫叫什么\nbob: 我的猫叫什么\n: 我呢\n"), &out))
	is.Equal(out.String(), "to amy: 年糕\nto bob: 不知道\nerror: the scope has no owner\n")
}
