package dsh

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/companion-go/companion/dsh/internal/change"
)

// The marks of a patched file and of its backup. Each has an older spelling.
const (
	bubbleMarker    = "petLlmReplyPriority"
	oldBubbleMarker = "petBrainReplyPriority"
	bubbleBackup    = ".bak-petllm"
	oldBubbleBackup = ".bak-petbrain"
)

// A rewrite makes one place in a renderer give way to a reply.
type rewrite struct {
	from *regexp.Regexp
	to   string
}

// renderers lists dsh-pet's two renderers, each with a rewrite for 0.2.11 and one for the later layout.
var renderers = []struct {
	file     string
	rewrites []rewrite
}{
	{"lib/client.js", []rewrite{
		{regexp.MustCompile(`(workText && cfg\.workStatusEnabled)( \? h\(WhisperBubble)`), "$1 && !(whisperBubbleOn && whisperText)$2"},
		{regexp.MustCompile(`(if \(workTerminal && workBubbleOn && workText && cfg\.workStatusEnabled)\)`), "$1 && !(whisperBubbleOn && whisperText))"},
	}},
	{"runtime/electron-helper/sprite.js", []rewrite{
		{regexp.MustCompile(`(?s)(renderBubble\(\) \{.{0,1000}?if \(this\.workOn)(\) \{.{0,200}?if \(!this\.workText\))`), "$1 && !(this.whisperOn && this.whisperView)$2"},
		{regexp.MustCompile(`(workTerminal && workOn)(\s+\? ['"]work['"]\s+: whisperOn\b)`), "$1 && !whisperOn$2"},
	}},
}

// PatchPet plans making a fresh reply show over dsh-pet's work status, which shares its one speech bubble.
// An upgrade of dsh-pet undoes that, so call it again now and then. It changes nothing unless the pet is
// set up and its work status is on. A renderer in which nothing matches gives a warning.
func (h Home) PatchPet() (_ Change, warnings []string, err error) {
	set := change.New(string(h), change.Install)
	token, err := h.PetToken()
	if err != nil || token == "" {
		return set, nil, err
	}
	profiles, err := h.Profiles()
	warnings = h.patchBubbles(set, profiles)
	return set, warnings, cmp.Or(err, set.Err())
}

func (h Home) showsWork(set *change.Set, profile string) bool {
	return h.has(petDir(profile)) && slices.ContainsFunc(h.petConfigs(profile), func(name string) bool {
		root, err := readPetConfig(set, name)
		return err == nil && plainJSON(root).Get("pets.#(workStatusEnabled==true)").Exists()
	})
}

func (h Home) patchBubbles(set *change.Set, profiles []string) (warnings []string) {
	for _, profile := range profiles {
		if !h.showsWork(set, profile) {
			continue
		}
		for _, r := range renderers {
			name := path.Join(petDir(profile), r.file)
			source := set.Read(name)
			if bytes.Contains(source, []byte(bubbleMarker)) || bytes.Contains(source, []byte(oldBubbleMarker)) {
				continue
			}
			patched := source
			for _, w := range r.rewrites {
				patched = w.from.ReplaceAll(patched, []byte(w.to))
			}
			if bytes.Equal(patched, source) {
				warnings = append(warnings, fmt.Sprintf("%s has an unknown layout, so the work status may cover a reply", name))
				continue
			}
			if !bytes.Equal(set.Read(name+oldBubbleBackup), source) {
				set.WriteQuietly(name+bubbleBackup, source)
			}
			set.WriteQuietly(name, append(patched, "\n// "+bubbleMarker+"\n"...))
		}
	}
	return warnings
}

// unpatchBubbles puts back the renderers that still have our marker.
func unpatchBubbles(set *change.Set, profile string) {
	for _, r := range renderers {
		name := path.Join(petDir(profile), r.file)
		for _, suffix := range []string{bubbleBackup, oldBubbleBackup} {
			if backup := set.Read(name + suffix); backup != nil && bytes.Contains(set.Read(name), []byte(bubbleMarker)) {
				set.WriteQuietly(name, backup)
			}
		}
		set.WriteQuietly(name+bubbleBackup, nil)
	}
}
