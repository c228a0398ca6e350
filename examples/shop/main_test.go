package main

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model/modeltest"
)

func TestEachSeamReachesTheTurn(t *testing.T) {
	is, m := is.New(t), modeltest.New(modeltest.Say("At nine."))
	embed := func(context.Context, string) ([]float32, error) { return []float32{1, 0}, nil }
	var out strings.Builder
	is.NoErr(run(t.Context(), filepath.Join(t.TempDir(), "shop.db"), m, embed, "When do you open?", &out))
	is.Equal(out.String(), "(2 messages stored for customer)\nAt nine.\n")
	for _, want := range []string{"Never promise a discount", "for the first time", "We open at nine"} {
		is.True(strings.Contains(modeltest.Prompt(m.Requests()[0]), want))
	}
}
