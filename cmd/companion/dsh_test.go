package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/token"
)

func TestPetSetUp(t *testing.T) {
	is, u, home, workspace := is.New(t), newUser(t), t.TempDir(), t.TempDir()
	u.env["DSH_HOME"] = home
	write := func(path, content string) {
		is.NoErr(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	}
	write(filepath.Join(home, "settings.yaml"), "# 我的设置\n")
	write(filepath.Join(home, "profiles/web/package.json"), `{"dsh":{"profile":{"bundles":[]}}}`)
	u.fails(1, []string{"dsh", "pet"}, "dsh-pet is missing")
	write(filepath.Join(home, "profiles/web/node_modules/dsh-pet/package.json"), "{}")
	u.fails(2, []string{"dsh", "pet", "--session"}, "--workspace")
	u.fails(1, []string{"dsh", "pet", "--workspace", filepath.Join(workspace, "typo")}, "typo")
	tokens := func() []token.Grant { return jsonLines[token.Grant](t, u.ok("token", "list", "--json")) }

	contains(t, u.ok("dsh", "pet", "--dry-run"), "pet-llm")
	is.Equal(len(tokens()), 0) // a dry run issues nothing
	contains(t, u.run("dsh", "pet").stderr, "will not see")
	global := tokens()
	is.True(len(global) == 1 && global[0].View.Scope.Pool == "")

	contains(t, u.ok("dsh", "pet", "--workspace", workspace, "--session"), "pet-chat")
	bound := tokens()
	is.True(len(bound) == 1 && bound[0].View.Scope.Pool != "") // the new token replaces the old
	is.Equal(u.ok("dsh", "pet"), "")
	u.ok("dsh", "pet", "--direct")
	is.Equal(u.ok("config", "get", "dsh.pet.session"), "false\n")
	is.Equal(tokens()[0].ID, bound[0].ID)

	u.fails(1, []string{"dsh", "import"}, "memories")
	write(filepath.Join(workspace, "memories/猫.md"), "我的猫叫团子")
	contains(t, u.ok("dsh", "import"), "added: 1")
	contains(t, u.ok("export"), "团子", bound[0].View.Scope.Pool[:len("workspace")])
}
