package main

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/modeltest"
)

func TestRun(t *testing.T) {
	is := is.New(t)
	m := modeltest.NewModel(modeltest.Say(`{"ops":[
		{"kind":"episode","summary":"Lin's father apologised","quote":"he finally apologised"},
		{"summary":"Lin waited for years","quote":"After all these years"}]}`))
	var out strings.Builder
	is.NoErr(run(t.Context(), &out, m))
	is.Equal(out.String(), `+ episode: Lin's father apologised
    "He finally apologised"
dropped add: the assistant's words prove nothing about the user or the world
changes applied: 1
changes undone: 1
`)
}
