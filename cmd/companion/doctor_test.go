package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

// doctor returns the exit status, and the findings by part.
func (u *user) doctor() (int, map[string]app.Finding) {
	r, found := u.run("doctor", "--json"), map[string]app.Finding{}
	for _, f := range jsonLines[app.Finding](u.t, r.stdout) {
		found[f.Part] = f
	}
	return r.status, found
}

func newPatient(t *testing.T) (*user, *modeltest.Server) {
	u, upstream := newUser(t), modeltest.NewServer(t)
	u.env["COMPANION_MODEL_URL"], u.env["COMPANION_MODEL"], u.env["COMPANION_LISTEN"] = upstream.URL, "m", "127.0.0.1:0"
	u.env["DSH_HOME"] = t.TempDir()
	upstream.Respond(modeltest.Learn)
	u.stdin = `{"text":"我对花生过敏"}`
	u.ok("import", "-")
	return u, upstream
}

func TestDoctorPassesASoundSetUpAndNamesARefusedKey(t *testing.T) {
	is := is.New(t)
	u, upstream := newPatient(t)
	status, found := u.doctor()
	is.Equal(status, 0)
	contains(t, found["index"].Detail, ": 1")
	contains(t, found["embed"].Fix, "COMPANION_EMBED_URL")

	upstream.Push(modeltest.Fail(401, "bad key"))
	status, found = u.doctor()
	is.Equal(status, 1)
	contains(t, found["model"].Fix, "COMPANION_API_KEY")
}

func TestDoctorsFixMendsVectorsOfAnotherWidth(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	u, upstream := newPatient(t)
	u.env["COMPANION_EMBED_URL"], u.env["COMPANION_EMBED_MODEL"] = upstream.URL, "e"
	_, found := u.doctor()
	is.True(found["vectors"].OK && found["vectors"].Warning)

	store, err := memory.Open(ctx, filepath.Join(u.data, "companion.db"), nil)
	is.NoErr(err)
	items, err := store.Index().Unembedded(ctx, "owner", "e", 0, 10)
	is.NoErr(err)
	_, err = store.Index().PutVectors(ctx, "owner", "e", items, [][]float32{{1, 0, 0}})
	is.NoErr(err)
	is.NoErr(store.Close())
	status, found := u.doctor()
	is.Equal(status, 1)
	contains(t, found["vectors"].Fix, "rebuild --vectors")

	u.ok("rebuild", "--vectors")
	u.ok("recall", "花生")
	status, found = u.doctor()
	is.True(status == 0 && !found["vectors"].Warning)
}

func TestDoctorAsksForAnUpgradeToOpenANewerStore(t *testing.T) {
	is := is.New(t)
	u, _ := newPatient(t)
	u.ok("memory", "list")
	path := filepath.Join(u.data, "companion.db")
	data, err := os.ReadFile(path)
	is.NoErr(err)
	data[63] = 99 // the last byte of SQLite's user_version
	is.NoErr(os.WriteFile(path, data, 0o600))
	status, found := u.doctor()
	is.Equal(status, 1)
	contains(t, found["store"].Fix, "install the newest")
}

func TestDoctorGoesOnPastABrokenStoreButNotPastBadSettings(t *testing.T) {
	is := is.New(t)
	u, _ := newPatient(t)
	is.NoErr(os.WriteFile(filepath.Join(u.data, "companion.db"), []byte("this is no database, though it is long enough for one"), 0o600))
	status, found := u.doctor()
	is.True(status == 1 && found["model"].OK)
	contains(t, found["store"].Fix, "restore")

	is.NoErr(os.WriteFile(filepath.Join(u.data, "config.json"), []byte(`{"modle":{"name":"m"}}`), 0o600))
	status, found = u.doctor()
	is.True(status == 1 && found["config"].Fix != "")
	contains(t, found["config"].Detail, "config.json:1", "modle")
}
