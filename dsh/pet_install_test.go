package dsh_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/dsh/internal/yamledit"
)

const (
	petPackage = "profiles/web/node_modules/dsh-pet/"
	webFile    = petPackage + "lib/client.js"
	spriteFile = petPackage + "runtime/electron-helper/sprite.js"
	patchFile  = "profiles/web/cordis.patch.yml"
	petConfig  = "{\n  // 我的桌宠\n  \"pets\": [{\"id\": \"main\", \"whisperEnabled\": true, \"workStatusEnabled\": true}] // last\n}\n"
)

// The renderers here are only the conditions that the patch looks for.
var (
	oldHome = map[string]string{
		"settings.yaml":             "# 我的设置\nagent-default-model: {provider: local, model: m}\nllm-pi-ai:\n  providers:\n    local: {api: x} # mine\n    pet-brain: {api: x}\n",
		".credentials.yaml":         "MY_KEY: hunter2\nPET_LLM_KEY: for pet-brain\n",
		"dsh-pet/main-config.json":  petConfig,
		petPackage + "package.json": "{}",
		webFile:                     "x = [workText && cfg.workStatusEnabled ? h(WhisperBubble) : null]",
		spriteFile:                  "renderBubble() { if (this.workOn) { if (!this.workText) return; } }",
	}
	laterHome = map[string]string{
		"profiles/node_modules/@deepseek-ai/dsh-base/package.json": `{"version":"0.2.1-rc.2"}`,
		patchFile:                          "# 我的设置\n[]\n",
		".credentials.yaml":                "version: 1\nrefs:\n  MY_KEY: hunter2\n",
		"dsh-pet/main-config.jsonc":        petConfig,
		petPackage + "package.json":        "{}",
		petPackage + "assets/config.jsonc": `{"chatModel": {}}`,
		webFile:                            "if (workTerminal && workBubbleOn && workText && cfg.workStatusEnabled) {}",
		spriteFile:                         "slot = workTerminal && workOn\n ? 'work'\n : whisperOn ? 'whisper' : 'none'",
	}
)

func newPetHome(t *testing.T, files map[string]string) (home dsh.Home, install func() (dsh.Change, error)) {
	home, _, plugin := newHome(t, manifest)
	for name, content := range files {
		write(t, string(home), name, content)
	}
	return home, func() (dsh.Change, error) {
		c, warnings, err := home.InstallPet(dsh.PetSetup{URL: plugin.URL, Token: "s3cret", Session: true, Plugin: &plugin})
		is.New(t).Equal(len(warnings), 0)
		return c, err
	}
}

func TestInstallPet(t *testing.T) {
	for name, files := range map[string]map[string]string{"0.1.0 and dsh-pet 0.2.11": oldHome, "later ones": laterHome} {
		t.Run(name, func(t *testing.T) {
			is, apply, later := is.New(t), applier(t), files[patchFile] != ""
			home, install := newPetHome(t, files)
			before := snapshot(t, home)
			c, err := home.Uninstall()
			is.True(err == nil && c.Empty()) // nothing there is ours yet
			c, err = install()
			is.NoErr(err)
			is.True(strings.Contains(c.Diff(), "pet-llm") && !strings.Contains(c.Diff(), "s3cret") && !strings.Contains(c.Diff(), "hunter2"))
			apply(c, nil)

			after := snapshot(t, home)
			settings, config, at := after["settings.yaml"], after["dsh-pet/main-config.json"], []string{"llm-pi-ai", "providers", "pet-llm"}
			if later {
				settings, config, at = after[patchFile], after["dsh-pet/main-config.jsonc"], []string{"llm-pi-ai", "config", "providers", "pet-llm"}
			}
			provider, err := yamledit.Get([]byte(settings), at...)
			is.NoErr(err)
			is.Equal(provider, object{"api": "openai-completions", "baseURL": "http://127.0.0.1:8790/v1", "apiKeyEnv": "PET_LLM_KEY", "timeoutMs": 55000.0,
				"retryPolicy": object{"mode": "normal", "maxRetries": 0.0}, "models": []any{object{"id": "xi"}}})
			is.True(strings.Contains(settings, "# 我的设置") && !strings.Contains(settings, "pet-brain"))
			is.True(strings.Contains(after[patchFile], "dsh-agent-preset"))
			is.Equal(strings.Contains(after[patchFile], "disabled"), !later) // it would stop an old DSH from starting
			is.Equal(strings.Contains(after[".credentials.yaml"], "  PET_LLM_KEY"), later)
			is.Equal(strings.Count(config, `{"provider": "pet-llm", "model": "xi"}`) == 2, later)
			is.True(strings.Contains(config, `"whisperEnabled": false`) && strings.Contains(config, "// 我的桌宠") && strings.Contains(config, "// last"))
			for _, file := range []string{webFile, spriteFile} {
				is.True(strings.Contains(after[file], "&& !") && strings.Contains(after[file], "petLlmReplyPriority"))
				is.Equal(after[file+".bak-petllm"], before[file])
			}

			c, err = install()
			is.True(err == nil && c.Empty())
			apply(home.Uninstall())
			is.Equal(snapshot(t, home), before)

			// With nothing to go back to, as after later edits, it still takes out what is ours.
			apply(install())
			is.NoErr(os.RemoveAll(filepath.Join(string(home), "companion-backups")))
			apply(home.Uninstall())
			for name, content := range snapshot(t, home) {
				if all := name + content; strings.Contains(all, "pet-llm") || strings.Contains(all, "pet-chat") || strings.Contains(all, "s3cret") || strings.Contains(all, "petLlm") {
					t.Errorf("%s still has something of ours:\n%s", name, content)
				}
			}
		})
	}
}

func TestPetAfterAnUpgradeOfDSH(t *testing.T) {
	is := is.New(t)
	home, _, plugin := newHome(t, manifest)
	for name, content := range map[string]string{
		"profiles/node_modules/@deepseek-ai/dsh-base/package.json": `{"version":"0.1.0-rc.8"}`,
		"settings.yaml.imported":                                   "# 我的设置\n",
		".agent-presets/pet-chat/guard.mjs":                        "an earlier guard",
		petPackage + "package.json":                                `{"version":"0.2.11","peerDependencies":{"@deepseek-ai/dsh-llm":"^0.1.1-rc.2"}}`,
	} {
		write(t, string(home), name, content)
	}
	applier(t)(home.Install(plugin, "web"))
	is.True(strings.Contains(snapshot(t, home)[patchFile], "pet-chat")) // updating the plugin brings the preset along

	setup := dsh.PetSetup{URL: plugin.URL, Token: "s3cret"}
	c, warnings, err := home.InstallPet(setup)
	applier(t)(c, err)
	is.True(len(warnings) == 1 && strings.Contains(warnings[0], "allow-version dsh-pet@0.2.11"))
	files := snapshot(t, home)
	is.True(files["settings.yaml"] == "" && files["profiles/web/compatibility.json"] == "")

	write(t, string(home), "profiles/web/compatibility.json", `{"dsh-pet@0.2.11": ["0.2.1-rc.2"]}`)
	_, warnings, err = home.InstallPet(setup)
	is.True(err == nil && len(warnings) == 0)
}

func TestBubblePatchOverUpgrades(t *testing.T) {
	is, apply := is.New(t), applier(t)
	home, install := newPetHome(t, oldHome)
	patch := func() (dsh.Change, []string) {
		c, warnings, err := home.PatchPet()
		is.NoErr(err)
		return c, warnings
	}
	c, _ := patch()
	is.True(c.Empty()) // the pet is not ours yet
	apply(install())

	write(t, string(home), webFile, laterHome[webFile])
	write(t, string(home), spriteFile, "a layout of the future")
	c, warnings := patch()
	is.True(len(warnings) == 1 && strings.Contains(warnings[0], "sprite.js"))
	apply(c, nil)
	files := snapshot(t, home)
	is.True(strings.Contains(files[webFile], "petLlmReplyPriority"))
	is.Equal(files[webFile+".bak-petllm"], laterHome[webFile])
	is.Equal(files[spriteFile], "a layout of the future")

	write(t, string(home), spriteFile, laterHome[spriteFile]+"\n// petBrainReplyPriority")
	c, warnings = patch()
	is.True(c.Empty() && len(warnings) == 0)

	write(t, string(home), spriteFile, laterHome[spriteFile])
	write(t, string(home), "dsh-pet/main-config.json", "{}")
	c, _ = patch()
	is.True(c.Empty()) // work status is off

	apply(home.Uninstall())
	is.Equal(snapshot(t, home)[webFile], laterHome[webFile]) // the upgrade stays
}

func TestInstallPetNeedsThePet(t *testing.T) {
	_, install := newPetHome(t, nil)
	_, err := install()
	is.New(t).True(err != nil && strings.Contains(err.Error(), "dsh-pet is missing"))
}
