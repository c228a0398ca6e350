// Package prompt builds the messages of a turn, from stable to volatile, so that a provider's
// prefix cache hits. It does no I/O.
package prompt

import (
	"slices"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/client"
	"github.com/companion-go/companion/internal/plain"
)

// A Conversation is a list of messages, cut where the newest turn starts.
type Conversation struct {
	System  string          // the client's leading system text
	Past    []model.Message // all before the newest turn
	Turn    []model.Message // the newest user messages, and the tool steps that follow them
	Carrier int             // the message of Turn that the notes ride with; -1 if it has no user message

	Earlier []model.Message // of Past, the human's own messages and the finished replies
	Said    []model.Message // of Turn, the human's own messages
	Replied []model.Message // of Turn, the finished replies: the client wants more after them
}

// Split reads a client's messages. Injected reports text that the client wrote under the user role,
// besides what the table knows.
func Split(messages []model.Message, table client.Table, injected func(text string) bool) Conversation {
	var system []string
	for len(messages) > 0 && messages[0].Role == model.System {
		system, messages = append(system, messages[0].Content()), messages[1:]
	}
	messages = slices.Clone(messages)
	own, human := make([]model.Message, len(messages)), make([]bool, len(messages))
	for i, m := range messages {
		if table.Nudge(m) {
			m.Role = model.System
		}
		messages[i] = client.LiftPictures(m)
		own[i], human[i] = table.Own(messages[i], injected)
	}
	c := Conversation{System: plain.Paragraphs(system...), Carrier: carrier(messages, human)}
	if c.Carrier < 0 {
		c.Turn = messages
		return c
	}
	start := c.Carrier
	for start > 0 && (messages[start-1].Role == model.User || messages[start-1].Role == model.System) {
		start--
	}
	c.Past, c.Turn, c.Carrier = messages[:start], messages[start:], c.Carrier-start
	for i, m := range messages {
		reply := finished(m) && !plain.Blank(m.Content())
		switch {
		case human[i] && i >= start:
			c.Said = append(c.Said, own[i])
		case reply && i >= start:
			c.Replied = append(c.Replied, m)
		case human[i] || reply:
			c.Earlier = append(c.Earlier, own[i])
		}
	}
	return c
}

// carrier finds the human's message that is still unanswered, or else the last user message.
func carrier(messages []model.Message, human []bool) int {
	last := -1
	for i, m := range slices.Backward(messages) {
		if human[i] {
			return i
		}
		if m.Role == model.User && last < 0 {
			last = i
		}
		// A reply with no user message after it is one that the client wants continued.
		if finished(m) && last >= 0 {
			break
		}
	}
	return last
}

func finished(m model.Message) bool { return m.Role == model.Assistant && len(m.ToolCalls) == 0 }

// Steps counts the assistant's messages in the newest turn.
func (c Conversation) Steps() (n int) {
	for _, m := range c.Turn {
		if m.Role == model.Assistant {
			n++
		}
	}
	return n
}
