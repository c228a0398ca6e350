package dsh

import (
	"bytes"
	"errors"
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
	if err == nil {
		warnings, err = h.patchBubbles(set, profiles)
	}
	return set, warnings, err
}

func (h Home) showsWork(set *change.Set, profile string) bool {
	return h.has(petDir(profile)) && slices.ContainsFunc(h.petConfigs(profile), func(name string) bool {
		root, err := readPetConfig(set, name)
		return err == nil && plainJSON(root).Get("pets.#(workStatusEnabled==true)").Exists()
	})
}

func (h Home) patchBubbles(set *change.Set, profiles []string) (warnings []string, err error) {
	for _, profile := range profiles {
		if !h.showsWork(set, profile) {
			continue
		}
		for _, r := range renderers {
			name := path.Join(petDir(profile), r.file)
			source, err := set.Read(name)
			if err != nil {
				return nil, err
			}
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
			old, err := set.Read(name + oldBubbleBackup)
			if err == nil && !bytes.Equal(old, source) {
				err = set.WriteQuietly(name+bubbleBackup, source)
			}
			if err = errors.Join(err, set.WriteQuietly(name, append(patched, "\n// "+bubbleMarker+"\n"...))); err != nil {
				return nil, err
			}
		}
	}
	return warnings, nil
}

// unpatchBubbles puts back the renderers that still have our marker.
func unpatchBubbles(set *change.Set, profile string) error {
	for _, r := range renderers {
		name := path.Join(petDir(profile), r.file)
		source, err := set.Read(name)
		if err != nil {
			return err
		}
		for _, suffix := range []string{bubbleBackup, oldBubbleBackup} {
			backup, err := set.Read(name + suffix)
			if err == nil && backup != nil && bytes.Contains(source, []byte(bubbleMarker)) {
				source, err = backup, set.WriteQuietly(name, backup)
			}
			if err != nil {
				return err
			}
		}
		if err := set.WriteQuietly(name+bubbleBackup, nil); err != nil {
			return err
		}
	}
	return nil
}
