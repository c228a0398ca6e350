//go:build integration && unix

package app_test

import (
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/pgtest"
)

func TestNoTokenReadsOutsideItsViewOnPostgreSQL(t *testing.T) {
	server, err := pgtest.Start()
	is.New(t).NoErr(err)
	t.Cleanup(func() { is.New(t).NoErr(server.Close()) })
	checkViews(t, server.URL(t))
}
