package dsh

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/companion-go/companion/dsh/internal/change"
)

// A Home is the folder in which DSH keeps its settings: $DSH_HOME, or .dsh in the user's home.
type Home string

// A Change is a set of edits to a [Home] that has not been made yet.
type Change interface {
	// Empty reports whether all is as it should be already.
	Empty() bool
	// Diff shows the edits. It never shows a key.
	Diff() string
	// Apply saves a backup, whose path it returns, and then makes all of the edits or none.
	Apply() (backup string, err error)
}

// Profiles lists the profiles that DSH has made. It makes each when that profile first starts.
func (h Home) Profiles() ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(string(h), "profiles"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(string(h), manifestPath(entry.Name()))); err == nil && entry.Name() != "node_modules" {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

func manifestPath(profile string) string { return path.Join("profiles", profile, "package.json") }

// pluginDirs returns the plugin's source, which DSH's package manager copies
// from whenever it runs, and the copy that DSH loads.
func pluginDirs(profile string) []string {
	return []string{path.Join("profiles", profile, pluginName), path.Join("profiles", profile, "node_modules", pluginName)}
}

// HasPlugin reports whether the plugin is installed in any profile.
func (h Home) HasPlugin() bool {
	profiles, _ := h.Profiles() // none can be read, so none has it
	return slices.ContainsFunc(profiles, func(profile string) bool { return h.has(pluginDirs(profile)[1] + "/package.json") })
}

func (h Home) checkProfiles(profiles []string) error {
	known, err := h.Profiles()
	if err != nil {
		return err
	}
	for _, profile := range profiles {
		if !slices.Contains(known, profile) {
			return fmt.Errorf("%s has no profile %.40q (it has %q); start DSH with that profile once", h, profile, known)
		}
	}
	return nil
}

// Install plans adding the plugin to the profiles, or bringing it and the pet's preset up to date.
// It needs neither dsh nor a package manager. DSH loads the plugin at its next start.
func (h Home) Install(p Plugin, profiles ...string) (Change, error) {
	set := change.New(string(h), change.Install)
	h.install(set, p, profiles)
	for _, profile := range profiles {
		if h.has(presetDir+"/guard.mjs") && h.has(petDir(profile)) {
			h.addPreset(set, profile)
		}
	}
	return planned(set)
}

// planned returns set, unless planning it has failed.
func planned(set *change.Set) (Change, error) {
	if err := set.Err(); err != nil {
		return nil, err
	}
	return set, nil
}

func (h Home) install(set *change.Set, p Plugin, profiles []string) {
	files, err := p.files()
	set.Fail(cmp.Or(err, h.checkProfiles(profiles)))
	for _, profile := range profiles {
		for i, dir := range pluginDirs(profile) {
			for _, f := range files {
				write := set.WriteQuietly
				if i == 0 && f.name == patchName {
					write = set.Write
				}
				write(path.Join(dir, f.name), f.content)
			}
		}
		set.Fail(editManifest(set, profile, true))
	}
}

// Uninstall plans removing the plugin from the profiles. With none named it removes it from
// all, and takes back the pet's settings too. A file that nobody has edited since gets its
// earlier content back, byte for byte. Personas and memory are not touched.
func (h Home) Uninstall(profiles ...string) (Change, error) {
	set, named := change.New(string(h), change.Uninstall), profiles
	set.Fail(h.checkProfiles(named))
	if len(named) == 0 {
		profiles, _ = h.Profiles() // the check has reported any error
		// A DSH whose credentials cannot be read has no pet of ours at work.
		if token, _ := h.PetToken(); token != "" {
			h.removePet(set, profiles)
		}
	}
	set.Fail(set.Unwind(func(file string) bool {
		return len(named) == 0 || slices.ContainsFunc(named, func(p string) bool { return strings.HasPrefix(file, "profiles/"+p+"/") })
	}))
	for _, profile := range profiles {
		h.removePlugin(set, profile)
		set.Fail(editManifest(set, profile, false))
	}
	return planned(set)
}

func (h Home) removePlugin(set *change.Set, profile string) {
	for _, dir := range pluginDirs(profile) {
		entries, err := os.ReadDir(filepath.Join(string(h), dir))
		if !errors.Is(err, fs.ErrNotExist) {
			set.Fail(err)
		}
		for _, entry := range entries {
			if !entry.IsDir() {
				set.WriteQuietly(path.Join(dir, entry.Name()), nil)
			}
		}
	}
}

// Restore plans putting files back as they were before a change, even if they were edited since.
// Backups count from 1, and 0 means the newest. A restore is backed up too.
func (h Home) Restore(backup int) (Change, error) {
	set := change.New(string(h), change.Restore)
	set.Fail(set.Restore(backup))
	return planned(set)
}
