package dsh

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// A skippedPet is a dsh-pet that DSH will not start, because it was made for another release.
// A version that is not known is empty.
type skippedPet struct{ Profile, Pet, DSH string }

// advice says what the user can do. The risk is theirs to accept, so nothing here runs the command.
func (s skippedPet) advice() string {
	return fmt.Sprintf("update dsh-pet to a version that was made for your DSH. Or, if you accept DSH's warning of crashes "+
		"and data loss, run `dsh plugin --profile %s allow-version dsh-pet@%s --dsh-version %s --accept-risk`",
		s.Profile, cmp.Or(s.Pet, "PET_VERSION"), cmp.Or(s.DSH, "DSH_VERSION"))
}

// CheckPet returns an error that says what the user can do if a running DSH has dsh-pet and did not start it.
func (l *Link) CheckPet() error {
	for _, h := range l.live() {
		if h.Skipped != nil {
			return errors.New(h.Skipped.advice())
		}
	}
	return nil
}

// petRefusals warns of a dsh-pet that asks for DSH 0.1 in a later home, unless the user has allowed it.
// Only a running DSH knows for sure: see [Link.CheckPet].
func (h Home) petRefusals(profile string) []string {
	manifest := gjson.ParseBytes(h.petFile(profile, "package.json"))
	version, wanted := manifest.Get("version").String(), manifest.Get("peerDependencies").Map()["@deepseek-ai/dsh-llm"]
	allowed, _ := os.ReadFile(filepath.Join(string(h), "profiles", profile, "compatibility.json")) // most have none
	if !h.keepsRows() || !strings.HasPrefix(wanted.String(), "^0.1.") || strings.Contains(string(allowed), `"dsh-pet@`+version+`"`) {
		return nil
	}
	return []string{fmt.Sprintf("dsh-pet %s was made for DSH 0.1. If DSH skips it, %s", version, skippedPet{Profile: profile, Pet: version}.advice())}
}
