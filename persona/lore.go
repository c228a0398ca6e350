package persona

import (
	"strings"
)

type lore struct{}
type loreEntry struct{ Entry }

func (e *loreEntry) label() string                               { return e.Name }
func newLore(*Card, []Book) *lore                                { return &lore{} }
func (*lore) constant(*expander, ...Place) string                { return "" }
func (*lore) triggered(*expander, []Message) ([]*loreEntry, int) { return nil, 0 }
func fold(s string) string                                       { return strings.ToLower(s) }
func splitPattern(string) (pattern, flags string, ok bool)       { return "", "", false }
