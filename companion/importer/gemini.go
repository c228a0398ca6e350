package importer

import (
	"context"
	"html"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/memory"
)

// promptLabel is what Google Takeout calls a prompt in English.
const promptLabel = "Prompted"

// An exchange is a record of a file that lists the newest first. It is held until the file ends.
type exchange struct {
	label         string // what kind of record it is, in the account's language
	prompt, reply memory.Message
	line          int
}

var (
	geminiProduct = regexp.MustCompile(`(?i)gemini|bard`)
	geminiChat    = regexp.MustCompile(`gemini\.google\.com\\?/app\\?/(?:c/)?(\w+)`)
	// activityLabel matches the start of a title: a verb in English, and words up to a colon in other languages.
	activityLabel = regexp.MustCompile(`^(?:(?:Prompted|Asked|Said):?[\s\x{a0}]|[^:：\n]{1,30}[:：][\s\x{a0}]?)`)

	htmlBreak  = regexp.MustCompile(`(?i)<br\b[^>]*>\n?|</(?:p|div|li|tr|h\d|pre|blockquote)>\n?`)
	htmlTag    = regexp.MustCompile(`<[^>]*>`)
	emptyLines = regexp.MustCompile(`\n{3,}`)
	htmlMarks  = strings.NewReplacer("<li>", "- ", "</td>", " ", "</th>", " ")
)

func isActivity(o object) bool {
	return o.has("title") && o.has("time") && !o.has("content") &&
		(o.has("header") || o.has("products") || o.has("safehtmlitem"))
}

// readActivity reads a record of Google Takeout's "My Activity". Those of other products than Gemini are left out.
func (f *chatFile) readActivity(o object) error {
	if product := o["header"].Str + o["products"].Raw; product != "" && !geminiProduct.MatchString(product) {
		f.report.Skipped++
		return nil
	}
	at, err := o.time(f.Zone, f.Dates, "time")
	if err != nil {
		return err
	}
	session := "gemini-" + at.UTC().Format(time.DateOnly)
	if link := geminiChat.FindStringSubmatch(o["titleurl"].Str + " " + o["details"].Raw); link != nil {
		session = "gemini-" + link[1]
	}
	var page strings.Builder
	for _, item := range o["safehtmlitem"].ForEach {
		page.WriteString(item.Get("html").Str + "\n")
	}
	title := strings.TrimSpace(o["title"].Str)
	label := activityLabel.FindString(title)
	f.held = append(f.held, exchange{
		label: label, line: f.line,
		prompt: memory.Message{Session: session, Role: memory.User, Time: at, Text: title[len(label):],
			Attachments: picturesAmong(o["attachedfiles"].Array()...)},
		reply: memory.Message{Role: memory.Assistant, Time: at, Text: htmlText(page.String())},
	})
	return nil
}

// addHeld adds the prompts, oldest first. A record without a reply is a prompt only if
// it has the label of one; the others are feedback and the like.
func (f *chatFile) addHeld(ctx context.Context) error {
	replies, total := map[string]int{}, 0
	for _, a := range f.held {
		if a.reply.Text != "" {
			replies[a.label]++
			total++
		}
	}
	slices.Reverse(f.held)
	slices.SortStableFunc(f.held, func(a, b exchange) int { return a.prompt.Time.Compare(b.prompt.Time) })
	threads := map[string]*thread{}
	for _, a := range f.held {
		switch {
		case strings.HasPrefix(a.label, promptLabel):
		case a.reply.Text == "" && (a.label == "" || replies[a.label] == 0):
			f.report.Skipped++
			continue
		case replies[a.label] == 1 && total > 2: // a label recurs, so these are the user's own words
			a.prompt.Text = a.label + a.prompt.Text
		}
		session := a.prompt.Session
		if f.line = a.line; threads[session] == nil {
			threads[session] = &thread{session: session}
		}
		for _, m := range slices.DeleteFunc([]memory.Message{a.prompt, a.reply}, isBlank) {
			if err := f.follow(ctx, threads[session], m); err != nil {
				return err
			}
		}
	}
	return nil
}

// htmlText turns the plain, sanitised HTML of a reply into text.
func htmlText(page string) string {
	text := htmlTag.ReplaceAllString(htmlBreak.ReplaceAllString(htmlMarks.Replace(page), "\n"), "")
	return strings.TrimSpace(emptyLines.ReplaceAllString(html.UnescapeString(text), "\n\n"))
}
