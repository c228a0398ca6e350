package app_test

import (
	"fmt"
	"log"
	"os"

	"github.com/companion-go/companion/companion/app"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	env := app.Env{Data: dir, Getenv: func(name string) string { return map[string]string{"COMPANION_MODEL": "deepseek-flash"}[name] }}
	if err := app.Set(env, map[string]string{"model.name": "qwen3", "review.quiet": "30s"}); err != nil {
		log.Fatal(err)
	}
	config, err := app.Load(env)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(config.Model.Name, config.Review.Quiet)
	// Output: deepseek-flash 30s
}
