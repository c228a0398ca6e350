package notes

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

// passageTokens is the size of a passage: small enough that a hit quotes it whole.
const passageTokens = 200

// Messages returns every note in passages. A passage's session and speaker are its
// file's path, and its id follows from its words. Dates in file names are in zone.
func (f *Folder) Messages(zone *time.Location) (messages []memory.Message, err error) {
	all, err := f.list(zone)
	if err != nil {
		return nil, err
	}
	for _, n := range all {
		text, err := f.read(n.path)
		if err != nil {
			return nil, err
		}
		for _, passage := range passages(text) {
			id := fmt.Sprintf("%x", sha256.Sum256([]byte(passage)))[:24]
			messages = append(messages, memory.Message{ID: id, Session: n.path, Speaker: n.path, Time: n.time, Text: passage})
		}
	}
	return messages, nil
}

// passages cuts text at blank lines and headings, and a long paragraph between its lines.
// Each passage opens with the heading that it stands under.
func passages(text string) (list []string) {
	var heading, body string
	flush := func() {
		if body = strings.TrimSpace(body); body != "" {
			list = append(list, strings.TrimSpace(heading+"\n"+body))
		}
		body = ""
	}
	fenced := false
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		title, isHeading := strings.CutPrefix(strings.TrimLeft(line, "#"), " ")
		if isHeading && line[0] == '#' && !fenced {
			flush()
			heading = tokens.Head(strings.TrimSpace(title), passageTokens/4)
			continue
		}
		if strings.TrimSpace(line) == "" && !fenced || tokens.Count(body)+tokens.Count(line) > passageTokens {
			flush()
		}
		body += line
	}
	flush()
	return list
}
