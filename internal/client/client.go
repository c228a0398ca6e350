package client

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
)

// SideCall reports whether req is the program's own business, such as naming a chat or drafting the user's message.
func (t Table) SideCall(req *model.Request) bool {
	if len(req.Messages) == 0 {
		return false
	}
	first, last := req.Messages[0], req.Messages[len(req.Messages)-1]
	switch {
	case first.Role == model.System && t.opens(first.Content(), SideCall):
		return true
	case last.Role != model.User && last.Role != model.System:
		return false
	case t.opens(last.Content(), SideCall), t.asksForDraft(req.Messages):
		return true
	}
	// With replies of its own, the request is a conversation, in which someone has pasted another.
	if slices.ContainsFunc(req.Messages, func(m model.Message) bool { return m.Role == model.Assistant }) {
		return false
	}
	return slices.ContainsFunc(req.Messages, func(m model.Message) bool {
		text := m.Text
		if len(m.Parts) > 0 {
			text = m.Parts[0].Text // later parts are added to what someone said
		}
		return m.Role == model.User && !t.Injected(text) && quotesConversation(text)
	})
}

// asksForDraft reports whether an instruction after the last reply asks for the user's next message.
func (t Table) asksForDraft(messages []model.Message) bool {
	last := messages[len(messages)-1]
	text := strings.ToLower(strings.TrimSpace(last.Content()))
	if last.Role != model.System && (!bracketed(text) || strings.HasPrefix(text, "[ooc")) { // a player speaks out of character so
		return false
	}
	for _, m := range slices.Backward(messages[:len(messages)-1]) {
		if m.Role != model.System {
			return m.Role == model.Assistant && slices.ContainsFunc(t[Draft], func(w string) bool {
				before, _, found := strings.Cut(text, strings.ToLower(w))
				return found && !forbids.MatchString(before)
			})
		}
	}
	return false
}

// quotesConversation reports whether text holds a conversation, other than in a document that comes with a question.
func quotesConversation(text string) bool {
	var messages []struct{ Role string }
	if json.Unmarshal([]byte(text), &messages) == nil && len(messages) > 0 && messages[0].Role != "" {
		return true
	}
	found := blocks(text)
	if slices.ContainsFunc(found, func(b block) bool { return historyTag.MatchString(b.name) && userLabel.MatchString(b.inner) }) {
		return true
	}
	turns := slices.ContainsFunc(found, func(b block) bool { return userLabel.MatchString(b.opening) })
	if n := len(found); n > 0 && !turns && !plain.Blank(text[found[n-1].end:]) {
		text = text[found[n-1].end:]
	}
	user, assistant := userLabel.FindStringIndex(text), assistantLabel.FindStringIndex(text)
	// Someone who introduces a conversation in the first person is showing it to a friend.
	return user != nil && assistant != nil && !firstPerson.MatchString(text[:min(user[0], assistant[0])])
}

// Nudge reports whether m, though sent under the user role, only asks for more after a reply.
func (t Table) Nudge(m model.Message) bool {
	return m.Role == model.User && t.opens(m.Content(), Nudge)
}

// Own returns the part of a user message that a person wrote, and whether there is one.
// Injected reports further texts that are wholly the program's.
func (t Table) Own(m model.Message, injected func(string) bool) (model.Message, bool) {
	if m.Role != model.User {
		return m, false
	}
	if len(m.Parts) == 0 {
		m.Text = t.words(m.Text, false, injected)
		return m, !plain.Blank(m.Text)
	}
	texts, byHost := 0, false
	for _, p := range m.Parts {
		if p.Type == model.TextPart && !plain.Blank(p.Text) {
			texts++
			byHost = byHost || injected(p.Text) || t.Injected(p.Text)
		}
	}
	parts := []model.Part{}
	for _, p := range m.Parts {
		if p.Type == model.TextPart {
			if p.Text = t.words(p.Text, texts > 1, injected); plain.Blank(p.Text) {
				continue
			}
		}
		parts = append(parts, p)
	}
	if m.Parts[0].Type == model.TextPart && texts > 1 && !slices.ContainsFunc(parts, isText) {
		// Nothing else is the person's, so the first text is judged as if it stood alone.
		if first := t.words(m.Parts[0].Text, false, injected); !plain.Blank(first) {
			parts = slices.Insert(parts, 0, model.Part{Type: model.TextPart, Text: first})
		}
	}
	m.Parts = parts
	// Pictures that come with nothing but the host's words are the host's too.
	return m, len(parts) > 0 && (!byHost || !plain.Blank(m.Content()))
}

func isText(p model.Part) bool { return p.Type == model.TextPart }

// words returns what a person wrote of one text. Beside says that the message has other texts.
func (t Table) words(text string, beside bool, injected func(string) bool) string {
	if injected(text) || t.Injected(text) || beside && bracketed(strings.TrimSpace(text)) {
		return ""
	}
	if found := blocks(text); len(found) > 0 {
		// People do write a whole message in a plain tag, as in <ooc>…</ooc>.
		words := unwrap(text, found)
		if words != "" || beside || len(found) > 1 || strings.ContainsAny(found[0].name, "_-. ") {
			text = words
		}
	}
	text, _, _ = t.cut(text, After)
	before, after, _ := t.cut(text, Before)
	if after != "" {
		return after
	}
	return before
}

// bracketed reports whether text is a phrase in square brackets. A single word is a typed emoji, such as [微笑].
func bracketed(text string) bool {
	return strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") && strings.ContainsAny(text, " :：，")
}

// dataURL matches a file written out in a text, alone or as a Markdown picture.
var dataURL = regexp.MustCompile(`(?:!\[[^\]\n]*\]\()?(data:(\w+)/[\w.+-]+(?:;[\w=.-]+)*;base64,[A-Za-z0-9+/]{64,}=*)\)?`)

// LiftPictures turns the pictures that are written out in a user's text into parts of the message.
func LiftPictures(m model.Message) model.Message {
	if m.Role != model.User || !strings.Contains(m.Content(), "data:image/") {
		return m
	}
	parts := slices.Clone(m.Parts)
	if parts == nil {
		parts = []model.Part{{Type: model.TextPart, Text: m.Text}}
	}
	var pictures []model.Part
	for i := range parts {
		parts[i].Text = dataURL.ReplaceAllStringFunc(parts[i].Text, func(match string) string {
			at := strings.Index(match, "data:image/")
			if at < 0 {
				return match
			}
			pictures = append(pictures, model.Part{Type: model.ImagePart, ImageURL: strings.TrimSuffix(match[at:], ")")})
			return ""
		})
	}
	if pictures != nil {
		parts = slices.DeleteFunc(parts, func(p model.Part) bool { return p.Type == model.TextPart && plain.Blank(p.Text) })
		m.Text, m.Parts = "", append(parts, pictures...)
	}
	return m
}

// WithoutData returns text with each file that is written out in it replaced by its kind, such as [image].
func WithoutData(text string) string {
	if !strings.Contains(text, ";base64,") {
		return text
	}
	return dataURL.ReplaceAllString(text, "[$2]")
}
