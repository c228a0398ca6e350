package main

import (
	"context"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/internal/modeltest"
)

func TestThePetRemembersOverARestart(t *testing.T) {
	is, path := is.New(t), filepath.Join(t.TempDir(), "pet.db")
	m := modeltest.NewModel(modeltest.Say("记住啦"), modeltest.Say("年糕"))
	tell := func(text string) string {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		is.NoErr(err)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		ended := make(chan error)
		go func() { ended <- run(ctx, listener, m, path, "key", &dsh.PetOptions{}) }()
		pet, err := openai.New("http://"+listener.Addr().String()+"/v1", "xi", &openai.Options{Key: "key"})
		is.NoErr(err)
		resp, err := pet.Generate(ctx, &model.Request{Messages: []model.Message{{Role: model.User, Text: text}}}, nil)
		is.NoErr(err)
		stop()
		is.NoErr(<-ended)
		return resp.Message.Content()
	}
	is.Equal(tell("我的猫叫年糕"), "记住啦")
	is.Equal(tell("我的猫叫什么"), "年糕")
	is.True(strings.Contains(modeltest.Prompt(m.Last()), "我的猫叫年糕"))
}
