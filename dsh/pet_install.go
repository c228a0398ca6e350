package dsh

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/dsh/internal/change"
	"github.com/companion-go/companion/dsh/internal/yamledit"
)

const (
	settingsName    = "settings.yaml"
	credentialsName = ".credentials.yaml"
	petCredential   = "PET_LLM_KEY"
	providersRow    = "llm-pi-ai"
	presetDir       = ".agent-presets/" + petPreset
	presetRow       = "preset-" + petPreset
)

//go:embed plugin/guard.mjs
var guardSource []byte

// A PetSetup is what DSH must know to send dsh-pet's calls to a [Pet].
type PetSetup struct {
	URL     string // where the server listens, such as http://127.0.0.1:8790
	Token   string // a token for [Pet.View]
	Session bool   // add the preset pet-chat, which [PetOptions.Session] needs
	// Plugin, if not nil, is installed too. dsh-pet 0.2.11 cannot choose its model, so the plugin reroutes its calls.
	Plugin *Plugin
}

// InstallPet plans pointing dsh-pet at the companion, in the named profiles or else in all that have dsh-pet.
// It registers the provider pet-llm with its credential, turns timed whispers off, and patches the speech bubble
// as [Home.PatchPet] does. DSH's default model is not touched. [Home.Uninstall] takes it all back.
func (h Home) InstallPet(setup PetSetup, profiles ...string) (_ Change, warnings []string, err error) {
	if setup.Token == "" || setup.URL == "" {
		return nil, nil, errors.New("the pet needs the server's URL and a token")
	}
	if profiles, err = h.petProfiles(profiles); err != nil {
		return nil, nil, err
	}
	set := change.New(string(h), change.Install)
	if setup.Plugin != nil {
		h.install(set, *setup.Plugin, profiles)
	}
	h.editCredential(set, setup.Token)
	for _, profile := range profiles {
		h.addProvider(set, profile, setup.URL)
		h.editPetConfig(set, profile, true)
		if setup.Session {
			h.addPreset(set, profile)
		}
		settings := set.Read(h.settingsFile(profile))
		for _, at := range []yamledit.Path{{"agent-default-model", "provider"}, {"agent-default-model", "config", "provider"}} {
			if provider, _ := yamledit.Get(settings, at...); provider == petProvider || provider == oldPetProvider {
				warnings = append(warnings, fmt.Sprintf("DSH's default model is %s, which is for the pet only; choose a real model in DSH", provider))
			}
		}
		warnings = append(warnings, h.petRefusals(profile)...)
	}
	warnings = append(warnings, h.patchBubbles(set, profiles)...)
	all, err := planned(set)
	return all, warnings, err
}

func petDir(profile string) string { return path.Join("profiles", profile, "node_modules", "dsh-pet") }

func (h Home) has(name string) bool {
	_, err := os.Stat(filepath.Join(string(h), name))
	return err == nil
}

// petProfiles returns the named profiles, which must have dsh-pet, or else all that have it.
func (h Home) petProfiles(named []string) ([]string, error) {
	all, err := h.Profiles()
	if err = cmp.Or(err, h.checkProfiles(named)); err != nil {
		return nil, err
	}
	lacksPet := func(profile string) bool { return !h.has(petDir(profile) + "/package.json") }
	if len(named) == 0 {
		named = slices.DeleteFunc(all, lacksPet)
	}
	if len(named) == 0 || slices.ContainsFunc(named, lacksPet) {
		return nil, fmt.Errorf("dsh-pet is missing in %s; add it in DSH's plugin page, or with `dsh plugin --profile web add dsh-pet`. "+
			"If DSH refuses it, %s", h, skippedPet{Profile: "web"}.advice())
	}
	return named, nil
}

// keepsRows reports whether this DSH is 0.1.7 or later. Those keep providers and presets
// as rows of a profile's patch file, and rename settings.yaml once they have read it.
func (h Home) keepsRows() bool {
	if h.has(settingsName+".imported") && !h.has(settingsName) {
		return true // whatever an earlier installation has left in node_modules
	}
	manifest, err := os.ReadFile(filepath.Join(string(h), "profiles/node_modules/@deepseek-ai/dsh-base/package.json"))
	var major, minor, patch int
	if err == nil {
		_, err = fmt.Sscanf(gjson.GetBytes(manifest, "version").String(), "%d.%d.%d", &major, &minor, &patch)
	}
	if err != nil {
		return !h.has(settingsName)
	}
	return slices.Compare([]int{major, minor, patch}, []int{0, 1, 7}) >= 0
}

func patchPath(profile string) string { return path.Join("profiles", profile, patchName) }

func (h Home) settingsFile(profile string) string {
	if h.keepsRows() {
		return patchPath(profile)
	}
	return settingsName
}

func (h Home) providerPath(id string) yamledit.Path {
	if h.keepsRows() {
		return yamledit.Path{providersRow, "config", "providers", id}
	}
	return yamledit.Path{providersRow, "providers", id}
}

// editYAML passes a file through each of edits in turn.
func editYAML(set *change.Set, name string, edits ...func([]byte) ([]byte, error)) {
	write := set.Write
	if name == credentialsName {
		write = set.WriteQuietly
	}
	for _, edit := range edits {
		text, err := edit(set.Read(name))
		if err != nil {
			set.Fail(fmt.Errorf("edit %s: %w", name, err))
			return
		}
		write(name, text)
	}
}

func setting(at yamledit.Path, value any) func([]byte) ([]byte, error) {
	return func(text []byte) ([]byte, error) { return yamledit.Set(text, at, value) }
}

func (h Home) addProvider(set *change.Set, profile, address string) {
	addRow := func(text []byte) ([]byte, error) {
		if row, err := yamledit.Get(text, providersRow); err != nil || row != nil || !h.keepsRows() {
			return text, err
		}
		return yamledit.PutRow(text, object{"id": providersRow}, func(any) bool { return false })
	}
	provider := object{
		"api": "openai-completions", "baseURL": strings.TrimSuffix(address, "/") + "/v1", "apiKeyEnv": petCredential,
		"timeoutMs": 55000, "retryPolicy": object{"mode": "normal", "maxRetries": 0}, "models": []object{{"id": petModel}},
	}
	editYAML(set, h.settingsFile(profile), addRow, setting(h.providerPath(petProvider), provider), setting(h.providerPath(oldPetProvider), nil))
}

// credentialPath returns the place of the pet's token in the credentials file, which later releases give a version.
func credentialPath(text []byte) yamledit.Path {
	if version, _ := yamledit.Get(text, "version"); version != nil {
		return yamledit.Path{"refs", petCredential}
	}
	return yamledit.Path{petCredential}
}

// editCredential stores the pet's token, or removes it if token is nil.
func (h Home) editCredential(set *change.Set, token any) {
	editYAML(set, credentialsName, func(text []byte) ([]byte, error) {
		if text == nil && token != nil && h.keepsRows() {
			text = []byte("version: 1\n")
		}
		return yamledit.Set(text, credentialPath(text), token)
	})
}

func (h Home) hasPetProvider(profile string) bool {
	text, _ := os.ReadFile(filepath.Join(string(h), h.settingsFile(profile))) // DSH gets no provider from a broken file either
	provider, _ := yamledit.Get(text, h.providerPath(petProvider)...)
	return provider != nil
}

// PetToken returns the token with which DSH calls the provider pet-llm, or "" if that is not set up.
func (h Home) PetToken() (string, error) {
	profiles, err := h.Profiles()
	if !slices.ContainsFunc(profiles, h.hasPetProvider) { // pet-brain's credential may have the same name
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(string(h), credentialsName))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	value, err := yamledit.Get(text, credentialPath(text)...)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", credentialsName, err)
	}
	token, _ := value.(string)
	return token, nil
}

func isPresetRow(row any) bool {
	fields, _ := row.(object)
	inserted, _ := fields["insert"].([]any)
	if len(inserted) != 1 {
		return false
	}
	fields, _ = inserted[0].(object)
	return fields["id"] == presetRow
}

// addPreset adds pet-chat as a row of the profile. An older DSH gets it as a folder too, and the
// row, with which it would not start, stays switched off until an upgrade.
func (h Home) addPreset(set *change.Set, profile string) {
	const title, guardName = "Desktop pet (read only)", "guard.mjs"
	dir := filepath.Join(string(h), presetDir)
	guard := object{"id": "pet-guard", "name": (&url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(dir), guardName)}).String()}
	plugins := []object{
		{"id": "tool-fs", "name": "@deepseek-ai/dsh-tool-fs"},
		{"id": "tool-fs-search", "name": "@deepseek-ai/dsh-tool-fs-search", "config": object{"sampleOverCapGlobResults": false}},
		{"id": "compaction", "name": "cordis:group", "group": true, "isolate": object{"compaction": true}, "config": []object{
			{"id": "compaction-basic", "name": "@deepseek-ai/dsh-compaction-basic"}, {"id": "command-compact", "name": "@deepseek-ai/dsh-command-compact"}}},
		guard,
	}
	set.WriteQuietly(path.Join(presetDir, guardName), guardSource)
	row := object{"id": presetRow, "name": "@deepseek-ai/dsh-agent-preset", "config": object{"id": petPreset, "name": title, "order": 90, "plugins": plugins}}
	if !h.keepsRows() {
		row["disabled"] = object{"__jsExpr": "!ctx.get('profileContext')"} // the plain spelling of DSH's !!js
	}
	editYAML(set, patchPath(profile), func(text []byte) ([]byte, error) {
		return yamledit.PutRow(text, object{"insert": []object{row}}, isPresetRow)
	})
	if h.keepsRows() {
		return
	}
	guard["name"] = "./" + guardName
	rows, err := yaml.Marshal(plugins)
	set.Fail(err)
	set.Write(path.Join(presetDir, "agent.cordis.yml"), rows)
	set.Write(path.Join(presetDir, "preset.yml"), []byte("name: "+title+"\n"))
}

// removePet takes out of files that were edited since what [Home.InstallPet] put there.
func (h Home) removePet(set *change.Set, profiles []string) {
	h.editCredential(set, nil)
	for _, name := range []string{"guard.mjs", "agent.cordis.yml", "preset.yml"} {
		set.WriteQuietly(path.Join(presetDir, name), nil)
	}
	for _, profile := range profiles {
		editYAML(set, h.settingsFile(profile), setting(h.providerPath(petProvider), nil))
		h.editPetConfig(set, profile, false)
		unpatchBubbles(set, profile)
		editYAML(set, patchPath(profile), func(text []byte) ([]byte, error) { return yamledit.RemoveRows(text, isPresetRow) })
	}
}
