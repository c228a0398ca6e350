package call

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lists"
)

// OneSystem returns messages with the leading system messages joined, and later ones given to the user.
func OneSystem(messages []model.Message) []model.Message {
	var lead []string
	for len(messages) > 0 && messages[0].Role == model.System {
		lead, messages = append(lead, messages[0].Content()), messages[1:]
	}
	var out []model.Message
	if lead != nil {
		out = append(out, model.Message{Role: model.System, Text: strings.Join(lead, "\n\n")})
	}
	for _, m := range messages {
		if m.Role == model.System {
			m.Role = model.User
		}
		out = append(out, m)
	}
	return out
}

// AskForJSON returns messages whose system message asks in words for what a provider cannot enforce.
func AskForJSON(messages []model.Message, format *model.Format) []model.Message {
	ask := "Answer with one JSON object and nothing else."
	if format.Schema != nil {
		ask += " It must match this JSON Schema: " + string(format.Schema)
	}
	if len(messages) > 0 && messages[0].Role == model.System {
		ask, messages = messages[0].Content()+"\n\n"+ask, messages[1:]
	}
	return slices.Concat([]model.Message{{Role: model.System, Text: ask}}, messages)
}

// InWords returns a copy of req with one system message, which also asks for any JSON that is wanted.
func InWords(req *model.Request) *model.Request {
	plain := *req
	if req.JSON != nil {
		plain.Messages = AskForJSON(req.Messages, req.JSON)
	}
	plain.Messages = OneSystem(plain.Messages)
	return &plain
}

// Stops returns a request's stop sequences.
func Stops(req *model.Request) []string {
	return lists.Map(gjson.ParseBytes(req.Extra["stop"]).Array(), gjson.Result.String)
}

// An Image is a picture's media type and bytes.
type Image struct {
	Type string
	Data []byte
}

// Images returns the pictures of a message, for a provider that takes only text and pictures' bytes.
func Images(m model.Message) (images []Image, err error) {
	for _, p := range m.Parts {
		if p.Type == model.TextPart {
			continue
		}
		head, encoded, _ := strings.Cut(p.ImageURL, ";base64,")
		mediaType, ok := strings.CutPrefix(head, "data:")
		data, err := base64.StdEncoding.DecodeString(encoded)
		if !ok || err != nil || len(data) == 0 {
			return nil, errors.New("this model takes only text, and images as base64 data URLs")
		}
		images = append(images, Image{mediaType, data})
	}
	return images, nil
}
