package memory

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/problem"
)

// Limits on what is stored. Input past one gives [ErrInvalid].
const (
	MaxName           = 512      // bytes in an id, or in the name of an owner, pool, session, scene, speaker or entity
	MaxText           = 4 << 20  // bytes in a message
	MaxRecord         = 64 << 20 // bytes in a record
	MaxSummary        = 1000     // characters in a memory's summary
	MaxDetail         = 8000     // characters in a memory's detail, and in one quote
	MaxItems          = 64       // a memory's quotes, keywords, entities or links; a message's attachments
	MaxSituations     = 8        // a memory's situations, each of at most MaxName bytes
	MaxChapterSources = 1000     // memories that a [Chapter] derives from
	MaxOps            = 5000     // operations in a plan
	MaxProfile        = 40       // active profile lines about one person in a pool
	MaxCoreFact       = 40       // active core memories about one person in a pool
)

// checkNames checks pairs of a field's name and its value.
func checkNames(pairs ...string) error {
	for i := 0; i < len(pairs); i += 2 {
		field, value := pairs[i], pairs[i+1]
		switch {
		case len(value) > MaxName:
			return tooLong(field, len(value), "bytes", MaxName)
		case !utf8.ValidString(value):
			return invalid("%s is not valid UTF-8", field)
		case strings.ContainsFunc(value, unicode.IsControl):
			return problem.Want(invalid("%s holds a control character", field), field, "line")
		}
	}
	return nil
}

func tooLong(field string, n int, unit string, limit int) error {
	return problem.Mark(invalid("%s has %d %s; the limit is %d", field, n, unit, limit), problem.TooLong, field, problem.Params{"max": limit})
}

func checkLength(field, text string, limit int) error {
	if !utf8.ValidString(text) {
		return invalid("%s is not valid UTF-8", field)
	}
	if n := utf8.RuneCountInString(text); n > limit {
		return tooLong(field, n, "characters", limit)
	}
	return nil
}

// fold makes a typed keyword such as a role or a kind comparable.
func fold[S ~string](s S) S { return S(strings.ToLower(strings.TrimSpace(string(s)))) }

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
