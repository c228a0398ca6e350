package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/memory"
)

// ParseMessage reads one message as [Import] reads a line. A time that names no zone is
// in zone. What only an export may say, which is pool, state and review state, is left empty.
func ParseMessage(line []byte, zone *time.Location) (memory.Message, error) {
	if !utf8.Valid(line) || !json.Valid(line) {
		return memory.Message{}, errors.New("not valid JSON in UTF-8")
	}
	o, err := parseObject(string(line))
	if err != nil {
		return memory.Message{}, err
	}
	m, err := o.message(zone, "")
	m.Pool, m.State, m.Review = "", "", ""
	return m, err
}

// roles holds the other names that programs give the two sides.
var roles = map[string]memory.Role{
	"": memory.User, "human": memory.User, "用户": memory.User,
	"user": memory.User, "assistant": memory.Assistant, "gpt": memory.Assistant,
	"ai": memory.Assistant, "bot": memory.Assistant, "model": memory.Assistant, "助手": memory.Assistant,
}

// message reads a line of our own format, or an OpenAI-style message. The store checks the values.
func (o object) message(zone *time.Location, order DateOrder) (m memory.Message, err error) {
	word := func(keys ...string) string {
		text, bad := o.text(keys...)
		err = cmp.Or(err, bad)
		return text
	}
	name := func(keys ...string) string { return strings.ToLower(strings.TrimSpace(word(keys...))) }
	m = memory.Message{
		ID: word("id"), Session: word("session", "session_id"), Scene: word("scene"), Parent: word("parent"), Pool: word("pool"),
		SpeakerID: word("speaker_id"), Speaker: word("speaker", "name"), Persona: word("persona"),
		Role: memory.Role(name("role")), Origin: memory.Origin(name("origin")),
		State: memory.State(name("state")), Review: memory.ReviewState(name("review")),
	}
	// Unread, a "sender" of "assistant" would make a model's words the user's own.
	if _, by := o.first("sender", "author", "from"); m.Role == "" {
		side := strings.ToLower(strings.TrimSpace(cmp.Or(by.Str, by.Get("role").Str)))
		if m.Role = roles[side]; m.Role == "" {
			m.Speaker = cmp.Or(m.Speaker, by.Str)
		}
	}
	m.Role = cmp.Or(roles[string(m.Role)], m.Role)
	if content := o["content"]; content.IsArray() && !o.has("text") {
		m.Text, m.Attachments = readParts(content)
	} else {
		m.Text = word("text", "content")
	}
	var badTime error
	m.Time, badTime = o.time(zone, order, "time", "timestamp", "created_at", "create_time", "datetime", "date")
	return m, cmp.Or(err, badTime, o.decode("attachments", &m.Attachments), o.decode("labels", &m.Labels), o.decode("fiction", &m.Fiction))
}

// time reads the first of the named members. It is zero if there is none.
func (o object) time(zone *time.Location, order DateOrder, keys ...string) (time.Time, error) {
	text, err := o.text(keys...)
	if err != nil || strings.TrimSpace(text) == "" || text == "0" {
		return time.Time{}, err
	}
	if _, value := o.first(keys...); value.Type == gjson.Number && strings.ContainsAny(text, "eE") {
		text = value.String()
	}
	t, err := ParseTime(text, zone, order)
	if err != nil {
		return t, inputError{err}
	}
	return t, nil
}

// readParts joins the texts of a list of content parts, and notes its pictures.
func readParts(parts gjson.Result) (string, []memory.Attachment) {
	var texts []string
	var pictures []memory.Attachment
	for _, part := range parts.ForEach {
		switch kind := strings.ToLower(strings.TrimSpace(cmp.Or(part.Get("type").Str, part.Get("content_type").Str))); {
		case part.Type == gjson.String:
			texts = append(texts, part.Str)
		case kind == "reasoning_text", kind == "summary_text": // a model's thinking, which nobody said
		case strings.HasSuffix(kind, "text"), kind == "audio_transcription", kind == "" && part.Get("text").Type == gjson.String:
			texts = append(texts, part.Get("text").Str)
		case strings.Contains(kind, "image") && len(pictures) < memory.MaxItems:
			pictures = append(pictures, memory.Attachment{Type: "image"})
		}
	}
	return strings.Join(texts, "\n"), pictures
}

var pictureName = regexp.MustCompile(`(?i)\.(?:png|jpe?g|gif|webp|heic)$`)

// picturesAmong notes the pictures among the names of attached files.
func picturesAmong(names ...gjson.Result) (pictures []memory.Attachment) {
	for _, name := range names {
		if pictureName.MatchString(name.Str) && len(pictures) < memory.MaxItems {
			pictures = append(pictures, memory.Attachment{Type: "image"})
		}
	}
	return pictures
}

func isBlank(m memory.Message) bool {
	return strings.TrimSpace(m.Text) == "" && len(m.Attachments) == 0
}
