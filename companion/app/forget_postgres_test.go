//go:build integration && unix

package app_test

import (
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/pgtest"
)

func TestAForgottenMarkerIsNowhereOnPostgreSQL(t *testing.T) {
	server, err := pgtest.Start()
	is.New(t).NoErr(err)
	defer server.Close()
	forgetMarkers(t, func(t *testing.T) string { return server.URL(t) })
}
