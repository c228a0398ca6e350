package dsh

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/dsh/internal/change"
	"github.com/companion-go/companion/internal/plain"
)

// petFile returns a file of dsh-pet's package, or nil.
func (h Home) petFile(profile, name string) []byte {
	content, _ := os.ReadFile(filepath.Join(string(h), petDir(profile), name)) // other versions have other files
	return content
}

// petConfigs lists dsh-pet's settings files: the main one, which may not exist yet, then one for each further kind of pet.
func (h Home) petConfigs(profile string) []string {
	main := "dsh-pet/main-config.json"
	if h.has(main+"c") || !h.has(main) && bytes.Contains(h.petFile(profile, "lib/index.js"), []byte("main-config.jsonc")) {
		main += "c"
	}
	names := []string{main}
	entries, _ := os.ReadDir(filepath.Join(string(h), "dsh-pet/pet")) // most homes have none
	for _, entry := range entries {
		if ok, _ := path.Match("*-config.json*", entry.Name()); ok && slices.Contains([]string{".json", ".jsonc"}, path.Ext(entry.Name())) {
			names = append(names, "dsh-pet/pet/"+entry.Name())
		}
	}
	return names
}

func readPetConfig(set *change.Set, name string) (root hujson.Value, err error) {
	data, err := set.TryRead(name)
	if err == nil {
		data, err = plain.Decode(data)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}\n")
	}
	if err == nil {
		root, err = hujson.Parse(data)
	}
	if err != nil {
		return root, fmt.Errorf("read %s: %w", name, err)
	}
	if root.Value.Kind() != '{' {
		return root, fmt.Errorf("%s must hold one object", name)
	}
	return root, nil
}

// plainJSON returns v without its comments.
func plainJSON(v hujson.Value) gjson.Result {
	v = v.Clone()
	v.Minimize()
	return gjson.ParseBytes(v.Pack())
}

// editPetConfig points dsh-pet's models at pet-llm where it has such settings, or takes them away again.
func (h Home) editPetConfig(set *change.Set, profile string, ours bool) {
	hasModels := bytes.Contains(h.petFile(profile, "assets/config.jsonc"), []byte(`"chatModel"`))
	for _, name := range h.petConfigs(profile) {
		root, err := readPetConfig(set, name)
		if err != nil {
			if ours {
				set.Fail(err)
			}
			continue // dsh-pet ignores it too
		}
		before, top := root.Pack(), root.Value.(*hujson.Object)
		for _, key := range []string{"chatModel", "whisperModel"} {
			route := plainJSON(root).Get(key)
			switch isOurs := route.Get("provider").String() == petProvider; {
			case ours && hasModels && (!isOurs || route.Get("model").String() != petModel):
				setMember(top, key, hujson.Literal(`{"provider": "`+petProvider+`", "model": "`+petModel+`"}`))
			case !ours && isOurs:
				deleteMember(top, key)
			}
		}
		if ours {
			// The history is dropped here anyway, and to dsh-pet 0 means all of it.
			setMember(top, "chatMemoryRounds", hujson.Int(1))
			for i := range plainJSON(root).Get("pets").Array() {
				if timed := root.Find(fmt.Sprintf("/pets/%d/whisperEnabled", i)); timed != nil {
					timed.Value = hujson.Bool(false)
				}
			}
		}
		if bytes.Equal(root.Pack(), before) {
			continue
		}
		if n := len(top.Members); n > 0 && top.Members[n-1].Value.AfterExtra != nil { // it would be written as a trailing comma
			top.AfterExtra = append(top.Members[n-1].Value.AfterExtra, top.AfterExtra...)
			top.Members[n-1].Value.AfterExtra = nil
		}
		set.Write(name, root.Pack())
	}
}
