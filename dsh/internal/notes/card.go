package notes

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/tokens"
)

// A section of the card takes the newest few notes whose path matches.
type section struct {
	path  *regexp.Regexp
	count int
	tail  bool // such notes grow at their end, so a cut keeps that
}

func below(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?i)^` + Dir + `/` + pattern) }

var sections = []section{
	{path: below(`(user/)?profile\.md$`), count: 1},
	{path: below(`(user/)?preferences\.md$`), count: 1},
	{path: below(`index\.md$`), count: 1},
	{path: below(`(\d+-)?(journals?|logs?)/`), count: 2, tail: true},
	{path: below(`(\d+-)?projects/`), count: 4},
	{path: below(`(\d+-)?decisions/`), count: 5},
	{path: below(`(\d+-)?people/`), count: 3},
	{path: below(`00-inbox/live-context\.md$`), count: 1, tail: true},
}

var signpost = regexp.MustCompile(`(?i)^` + Dir + `/[^/]+/(readme|_?template)\.md$`)

type excerpt struct {
	heading, text string
	tail          bool
}

// Card returns a digest of the notes in at most budget tokens, with secrets masked. The same
// notes give the same card. A note that cannot be read is left out, and named in the error.
func (f *Folder) Card(budget int) (string, error) {
	all, err := f.list(time.UTC)
	slices.SortStableFunc(all, func(a, b note) int { return cmp.Or(b.time.Compare(a.time), strings.Compare(b.path, a.path)) })
	var excerpts []*excerpt
	for _, s := range sections {
		taken := 0
		for _, n := range all {
			if taken == s.count || !s.path.MatchString(n.path) || signpost.MatchString(n.path) {
				continue
			}
			text, failed := f.read(n.path)
			if err = errors.Join(err, failed); text != "" {
				excerpts, taken = append(excerpts, &excerpt{"## " + n.path + "\n\n", secret.Mask(text), s.tail}), taken+1
			}
		}
	}
	// The shortest go first, so that what they leave of an equal share passes to the longer ones.
	bySize := slices.SortedStableFunc(slices.Values(excerpts), func(a, b *excerpt) int { return len(a.text) - len(b.text) })
	for i, e := range bySize {
		budget -= e.fit(budget / (len(bySize) - i))
	}
	var card strings.Builder
	for _, e := range excerpts {
		if e.text != "" {
			card.WriteString(e.heading + e.text + "\n\n")
		}
	}
	return strings.TrimSpace(card.String()), err
}

// fit cuts e to limit tokens, and returns how many it takes.
func (e *excerpt) fit(limit int) int {
	const cut = "[…]"
	frame := tokens.Count(e.heading) + tokens.Count(cut) + 2
	switch room := limit - frame; {
	case room <= 0:
		e.text = ""
		return 0
	case tokens.Count(e.text) <= room:
	case e.tail:
		e.text = cut + tokens.Tail(e.text, room)
	default:
		e.text = tokens.Head(e.text, room) + cut
	}
	return min(limit, frame+tokens.Count(e.text))
}

// WriteCard saves card at [CardPath], unless that holds it already.
func (f *Folder) WriteCard(card string) error {
	if old, err := f.read(CardPath); err == nil && old == card {
		return nil
	}
	if err := f.root.MkdirAll(path.Dir(CardPath), 0o700); err != nil {
		return err
	}
	return f.root.WriteFile(CardPath, []byte(card+"\n"), 0o600)
}
