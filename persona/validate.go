package persona

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/problem"
)

// ErrInvalid is wrapped by every error about the content of a card, a book or their files.
var ErrInvalid = errors.New("invalid card")

// MaxFileSize is the most bytes that a card file may have, packed or unpacked.
const MaxFileSize = 64 << 20

const (
	maxTextBytes = 1 << 20 // of one field or entry
	maxNameRunes = 200
	maxEntries   = 50_000 // of one book
	maxKeyBytes  = 1 << 10
	maxBookKeys  = 2 << 20   // bytes of all the keys of one book
	maxPatterns  = 5_000     // regular expressions in one book
	maxValues    = 4_000_000 // in the JSON of one file
	maxListItems = 1_000     // injections, tones and the like
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

func oneOf[T ~string](field string, value T, allowed ...T) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return invalid("%s is %.40q; use one of %q", field, value, allowed)
}

func between[T int | float64](field string, value *T, low, high T) error {
	if value == nil || low <= *value && *value <= high {
		return nil
	}
	return problem.Range(invalid("%s is %v; use %v to %v", field, *value, low, high), field, low, high)
}

func atMost(what string, n, limit int) error {
	if n <= limit {
		return nil
	}
	return problem.Mark(invalid("%s: %d, over the limit of %d", what, n, limit), problem.TooLong, what, problem.Params{"max": limit})
}

func validUnknown(unknown json.RawMessage) error {
	if len(unknown) > 0 && json.Unmarshal(unknown, new(map[string]json.RawMessage)) != nil {
		return invalid("unknown must be a JSON object")
	}
	return nil
}

// Validate reports the first field that is missing, out of range or over its limit.
func (c *Card) Validate() error {
	if strings.TrimSpace(c.Name) == "" {
		return problem.Mark(invalid("it has no name"), problem.Required, "name", nil)
	}
	if strings.ContainsFunc(c.Name, unicode.IsControl) {
		return invalid("the name holds a line break or another control character")
	}
	errs := []error{
		atMost("characters in the name", utf8.RuneCountInString(c.Name), maxNameRunes),
		oneOf("system_mode", c.SystemMode, AppendSystem, ReplaceSystem, KeepSystem),
		oneOf("model.reasoning_effort", c.Model.Effort, "none", "low", "medium", "high", "max"),
		between("model.temperature", c.Model.Temperature, 0, 2),
		between("model.top_p", c.Model.TopP, 0, 1),
		between("model.max_tokens", &c.Model.MaxTokens, 0, 10_000_000),
		between("model.history", &c.Model.History, 0, 1_000_000),
		between("lore_budget", &c.LoreBudget, 0, 10_000_000),
		between("tone_probability", &c.ToneProbability, 0, 1),
		atMost("injections", len(c.Injections), maxListItems),
		atMost("tones", len(c.Tones), maxListItems),
		atMost("aliases", len(c.Aliases), maxListItems),
		atMost("books", len(c.Books), 100),
		validUnknown(c.Unknown),
	}
	texts := map[string]string{
		"system": c.System, "background": c.Background, "personality": c.Personality, "conduct": c.Conduct,
		"style": c.Style, "relationship": c.Relationship, "interests": c.Interests, "values": c.Values,
		"scenario": c.Scenario, "examples": c.Examples, "post_history": c.PostHistory, "greeting": c.Greeting,
	}
	if c.Note != nil {
		texts["note"] = c.Note.Text
		errs = append(errs, oneOf("note.role", c.Note.Role, System, User, Assistant))
	}
	for i, in := range c.Injections {
		field := fmt.Sprintf("injection %d", i+1)
		texts[field] = in.Text
		errs = append(errs, oneOf(field+": role", in.Role, System, User, Assistant),
			oneOf(field+": position", in.Position, Before, After, Replace), oneOf(field+": trigger", in.Trigger, Always, OnKeywords))
		if !in.always() && len(in.Keywords) == 0 {
			errs = append(errs, invalid("%s is triggered by keywords but has none", field))
		}
	}
	for _, field := range sortedKeys(texts) {
		errs = append(errs, atMost("bytes in "+field, len(texts[field]), maxTextBytes))
	}
	for _, path := range sortedKeys(c.Files) {
		if !safePath(path) {
			errs = append(errs, invalid("files has a path that leads outside the card: %.80q", path))
		}
	}
	for _, tone := range c.Tones {
		errs = append(errs, between("a tone's weight", &tone.Weight, 0, 1e6))
	}
	for i := range c.Books {
		errs = append(errs, c.Books[i].Validate())
	}
	return cmp.Or(errs...)
}

// Validate reports the first entry that is out of range or over a limit.
func (b *Book) Validate() error {
	keyBytes, patterns := 0, 0
	for i := range b.Entries {
		e := &b.Entries[i]
		longest := 0
		for _, key := range slices.Concat(e.Keys, e.SecondaryKeys) {
			keyBytes += len(key)
			longest = max(longest, len(key))
			if _, _, ok := splitPattern(key); ok {
				patterns++
			}
		}
		err := cmp.Or(
			atMost("bytes of content", len(e.Content), maxTextBytes),
			atMost("bytes in a key", longest, maxKeyBytes),
			oneOf("logic", e.Logic, AnyKey, NotAllKeys, NoKey, AllKeys),
			oneOf("place", e.Place, promptOrder...),
			oneOf("role", e.Role, System, User, Assistant),
			between("probability", e.Probability, 0, 100),
			validUnknown(e.Unknown),
		)
		if err != nil {
			return fmt.Errorf("world book entry %d: %w", i+1, err)
		}
	}
	return cmp.Or(
		atMost("entries in a world book", len(b.Entries), maxEntries),
		atMost("bytes of keys in a world book", keyBytes, maxBookKeys),
		atMost("regular expressions in a world book", patterns, maxPatterns),
		between("token_budget", &b.TokenBudget, 0, 10_000_000),
		validUnknown(b.Unknown),
	)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
