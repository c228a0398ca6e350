package persona

import (
	"cmp"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/tokens"
)

const (
	// Unless a card sets one budget for both, constants cannot crowd out the entries with keys.
	defaultKeyedBudget    = 4096
	defaultConstantBudget = 16384

	defaultScanDepth = 2
	maxScanMessages  = 500 // how far back keys and timers look
	maxRecursion     = 10
)

// lore is the world books of one persona, prepared for scanning.
type lore struct {
	entries   []*loreEntry // those that are decided turn by turn
	stable    []*loreEntry // those in the system text, in prompt order
	left      []int        // the tokens that each budget has left after them; 0 is the shared one, 1 that of constants
	dropped   int          // the constant entries that do not fit
	patterns  compiler
	index     keyIndex
	unindexed []int32 // the entries to check whatever the index finds
	reach     int     // how many messages back a key can still have an effect
}

type loreEntry struct {
	Entry
	primary, secondary []key
	serial             int // the rank in the books, which settles ties
	budget             int // index into lore.left
	depth              int // messages to scan
	recursive          bool
}

func (e *loreEntry) label() string {
	if e.Name == "" && len(e.Keys) > 0 {
		return e.Keys[0]
	}
	return cmp.Or(e.Name, tokens.Head(e.Content, 12))
}

func (e *loreEntry) timed() bool { return e.Sticky > 0 || e.Cooldown > 0 }

// fixed reports whether the entry is the same on every turn, so that it can be in the system text.
func (e *loreEntry) fixed() bool {
	return e.always() && slices.Index(promptOrder, e.Place) <= slices.Index(promptOrder, AfterExamples)
}

// always reports whether the entry fires on every turn.
func (e *loreEntry) always() bool {
	return e.Constant && valueOr(e.Probability, 100) >= 100 && e.Group == "" &&
		e.Cooldown <= 0 && e.Delay <= 0 && !e.OnlyRecursion
}

func valueOr[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}

func newLore(card *Card, shared []Book) *lore {
	l := &lore{left: []int{cmp.Or(card.LoreBudget, defaultKeyedBudget), defaultConstantBudget}}
	var fixed []*loreEntry
	for _, book := range slices.Concat(card.Books, shared) {
		budget := 0
		if book.TokenBudget > 0 {
			budget, l.left = len(l.left), append(l.left, book.TokenBudget)
		}
		for _, entry := range book.Entries {
			entry, _ = decorate(entry)
			if entry.Disabled || strings.TrimSpace(entry.Content) == "" {
				continue
			}
			entry.Place = cmp.Or(entry.Place, AfterCharacter)
			e := &loreEntry{
				Entry: entry, serial: len(fixed) + len(l.entries), budget: budget, recursive: book.Recursive,
				primary: l.patterns.prepareKeys(entry.Keys, entry.CaseSensitive), secondary: l.patterns.prepareKeys(entry.SecondaryKeys, entry.CaseSensitive),
				depth: min(max(valueOr(entry.ScanDepth, valueOr(book.ScanDepth, defaultScanDepth)), 0), maxScanMessages),
			}
			if e.Constant && budget == 0 && card.LoreBudget == 0 {
				e.budget = 1
			}
			if e.fixed() {
				fixed = append(fixed, e)
			} else {
				l.entries = append(l.entries, e)
			}
		}
	}
	l.stable, l.dropped = afford(fixed, l.left, func(e *loreEntry) string { return e.Content })
	slices.SortFunc(l.stable, byPromptOrder)
	l.buildIndex()
	return l
}

// starved counts the entries that can never fire, since they do not fit beside the constant ones.
func (l *lore) starved() (n int) {
	left := slices.Clone(l.left)
	always := slices.DeleteFunc(slices.Clone(l.entries), func(e *loreEntry) bool { return !e.always() })
	_, n = afford(always, left, func(e *loreEntry) string { return e.Content })
	for _, e := range l.entries {
		if !e.always() && tokens.Count(e.Content) > left[e.budget] {
			n++
		}
	}
	return n
}

func (l *lore) buildIndex() {
	keys := make([][]string, len(l.entries))
	for i, e := range l.entries {
		l.reach = min(max(l.reach, e.depth+min(max(e.Sticky, 0), maxScanMessages)), 2*maxScanMessages)
		always := e.Constant
		for _, k := range e.primary {
			if k.pattern != nil || k.template {
				always = true
			} else if k.text != "" {
				keys[i] = append(keys[i], fold(k.text))
			}
		}
		if always {
			l.unindexed = append(l.unindexed, int32(i))
		}
	}
	l.index = newKeyIndex(keys)
}

// afford returns the entries that fit, constants and high priorities first, and charges them to left.
func afford(entries []*loreEntry, left []int, text func(*loreEntry) string) (kept []*loreEntry, dropped int) {
	slices.SortFunc(entries, func(a, b *loreEntry) int {
		if a.Constant != b.Constant {
			if a.Constant {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(valueOr(b.Priority, b.Order), valueOr(a.Priority, a.Order)),
			cmp.Compare(b.Order, a.Order), cmp.Compare(a.serial, b.serial))
	})
	for _, e := range entries {
		if cost := tokens.Count(text(e)); cost <= left[e.budget] {
			left[e.budget] -= cost
			kept = append(kept, e)
		}
	}
	return kept, len(entries) - len(kept)
}

func byPromptOrder(a, b *loreEntry) int {
	if a.Place != b.Place {
		return cmp.Compare(slices.Index(promptOrder, a.Place), slices.Index(promptOrder, b.Place))
	}
	if a.Place == AtDepth && a.Depth != b.Depth {
		return cmp.Compare(b.Depth, a.Depth)
	}
	return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.serial, b.serial))
}

// constant renders the entries of the system text that stand in the given places.
func (l *lore) constant(x *expander, places ...Place) string {
	var texts []string
	for _, e := range l.stable {
		if slices.Contains(places, e.Place) {
			texts = append(texts, strings.TrimSpace(x.expand(e.Content)))
		}
	}
	return plain.Paragraphs(texts...)
}
