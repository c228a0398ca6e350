//go:build integration

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/matryer/is"
)

func TestUpgradeOfDSH(t *testing.T) {
	t.Parallel()
	is, upstream := is.New(t), newUpstream(t, nil)
	h, c := withPet(t, oldDSH, upstream)
	c.run("dsh", "pet", "--home", h.home, "--workspace", h.workspace, "--session")
	dsh := h.web()
	c.awaitDSH()
	is.Equal(h.tellPet("我的猫叫团子。"), draft)
	restart := func() {
		dsh.stop(syscall.SIGTERM)
		eventually(t, "the sidecar to stop with DSH", func() bool { return !c.up() })
		dsh = h.web()
		c.awaitDSH()
	}
	original, err := os.ReadFile(filepath.Join(h.home, "settings.yaml"))
	is.NoErr(err)

	h.release = newDSH
	restart()
	eventually(t, "DSH to take over its settings", func() bool {
		return c.api("GET", "/models", nil).Get(`models.#(provider=="local")`).Exists()
	})
	c.run("dsh", "pet", "--home", h.home)
	imported, err := os.ReadFile(filepath.Join(h.home, "settings.yaml.imported"))
	is.NoErr(err)
	is.True(!h.has("settings.yaml") && string(imported) == string(original)) // a new one would replace the user's
	is.True(!h.has("profiles/web/compatibility.json"))                       // nobody has accepted a risk for them
	advice := c.finding("dsh").Get("fix").String()
	_, allow, _ := strings.Cut(strings.TrimSuffix(advice, "`"), "`dsh ")
	is.True(strings.Contains(advice, "data loss") && strings.Contains(allow, string(newDSH)))

	h.run(strings.Fields(allow)...)
	restart()
	is.Equal(h.tellPet("我的猫叫什么？"), draft)
	is.True(holds(lastAgentCall(t, upstream), "团子"))
	is.Equal(c.said("user"), []string{"我的猫叫团子。", "我的猫叫什么？"})

	is.Equal(h.say(h.session(h.workspace), "a plain turn"), draft)
	is.True(lendsToolResults(c, upstream)) // the old installation's packages do not mislead the plugin
	dsh.stop(syscall.SIGTERM)
	c.run("import", h.home)
	is.Equal(len(c.said("user")), 4) // the logs of the pet's sessions add nothing
}

// With no step of ours in between, the preset that was set up in the old release works in the new.
func TestPetPresetOutlastsAnUpgrade(t *testing.T) {
	t.Parallel()
	upstream := newUpstream(t, nil)
	h, c := withPet(t, oldDSH, upstream)
	c.run("dsh", "pet", "--home", h.home, "--workspace", h.workspace, "--session", "--no-start")
	is.New(t).NoErr(os.Remove(filepath.Join(h.workspace, "AGENTS.md")))
	h.release = newDSH
	h.web()
	session := h.session(h.workspace)
	h.selectPreset(session, "pet-chat")
	eventually(t, "DSH to take over its settings", func() bool { return h.turn(session, "Hello.").Get("kind").String() == "completed" })
	is.New(t).True(holds(lastAgentCall(t, upstream), "You can only read"))
}

func TestPluginFromGit(t *testing.T) {
	repository := t.TempDir()
	is.New(t).NoErr(os.CopyFS(filepath.Join(repository, "dsh/plugin"), os.DirFS("../../dsh/plugin")))
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm plugin"} {
		output(t, repository, cleanEnv(t), "git", strings.Fields(args)...)
	}
	inEachDSH(t, func(t *testing.T, r release) {
		is, upstream := is.New(t), newUpstream(t, nil)
		h, c := r.harness(t, upstream.URL, "main", "key"), newCompanion(t, "")
		h.makeProfile("headless")
		h.run("plugin", "--profile", "headless", "add", "git+file://"+repository+"#path:/dsh/plugin")
		c.run("dsh", "workspace", h.workspace, "companion")

		// The PATH has what DSH needs, and none of the developer's own programs.
		bin, node := t.TempDir(), output(t, "", h.env, "node", "-p", "process.execPath")
		is.NoErr(os.Symlink(node, filepath.Join(bin, "node")))
		h.env = append(append(h.env, c.env...), "PATH="+bin)
		program, env := h.command()
		alone := start(t, h.workspace, env, program, "--profile", "headless", "anyone there?")
		<-alone.exited
		is.True(strings.Contains(alone.said(), draft) && strings.Contains(alone.said(), "go install")) // it answers, and says what is missing

		is.NoErr(os.Symlink(need(t, "COMPANION_BIN"), filepath.Join(bin, "companion")))
		is.Equal(h.headless("hello"), rewritten)
		is.Equal(c.said("user"), []string{"hello"})
		is.Equal(c.run("config", "get", "dsh.home"), h.home) // doctor looks there
	})
}

func TestPluginFaultsSpareTheTurn(t *testing.T) {
	output(t, "", cleanEnv(t), "node", "--test", "testdata/faults.mjs")
}
