package main

import (
	"os"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/modeltest"
)

func TestTheSecondRunKnowsOfTheFirst(t *testing.T) {
	m := modeltest.NewServer(t)
	m.Push(modeltest.Say("好"), modeltest.Say("年糕"))
	t.Chdir(t.TempDir())
	t.Setenv("COMPANION_MODEL_URL", m.URL)
	t.Setenv("COMPANION_MODEL", "scripted")
	defer func(args []string) { os.Args = args }(os.Args)
	for _, text := range []string{"我的猫叫年糕", "我的猫叫什么"} {
		os.Args = []string{"hello", text}
		main()
	}
	is.New(t).True(strings.Contains(modeltest.Prompt(m.Requests()[1]), "我的猫叫年糕"))
}
