// Package texts holds the catalogues of what the program says to its user. The English text, as it stands in the code,
// is the key. Prompts are not here: their two wordings are tuned, and stand side by side where they are used.
package texts

import (
	"cmp"
	"embed"
	"encoding/json"
	"io/fs"
	"sync"

	"github.com/companion-go/companion/internal/lang"
)

//go:embed zh/*.json
var catalogues embed.FS

var chinese = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	names, _ := fs.Glob(catalogues, "zh/*.json")
	for _, name := range names {
		data, _ := catalogues.ReadFile(name)
		_ = json.Unmarshal(data, &all) // the tests read every file
	}
	return all
})

// In returns an English text in language l, or as it is if the catalogue lacks it.
func In(l lang.Lang, english string) string {
	if l != lang.Chinese {
		return english
	}
	return cmp.Or(chinese()[english], english)
}
