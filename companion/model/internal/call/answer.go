package call

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model"
)

// MaxAnswer is the most bytes that one answer may hold.
const MaxAnswer = 16 << 20

// ErrTooLong refuses an answer that is over [MaxAnswer].
var ErrTooLong = fmt.Errorf("%w: it is longer than 16 MiB", model.ErrUnreadable)

// An Answer assembles pieces into a response while it passes them on.
type Answer struct {
	Finish model.Finish
	Usage  model.Usage
	Model  string
	Extra  model.Extra // of the response, not of its message

	emit    func(model.Delta) error
	refused error // what emit returned
	sent    bool
	watch   *watch
	size    int
	think   splitter
	calls   []*toolCall
	byIndex map[int]*toolCall
	extra   map[string][]json.RawMessage
}

type toolCall struct {
	model.ToolCallDelta
	arguments strings.Builder
}

// Sent reports whether the caller has seen part of the answer, after which no attempt may follow.
func (a *Answer) Sent() bool { return a.sent }

// Alive restarts the idle deadline.
func (a *Answer) Alive() {
	a.watch.started.Store(true)
	a.watch.timer.Reset(a.watch.idle)
}

// Ending shortens the wait for what may follow a complete answer, such as its usage.
func (a *Answer) Ending() { a.watch.timer.Reset(min(a.watch.idle, 5*time.Second)) }

// Add takes the next piece. An empty one is no progress.
func (a *Answer) Add(d model.Delta) error {
	if d.IsZero() {
		return nil
	}
	a.watch.timer.Stop() // a slow reader is not a silent model
	defer a.Alive()
	a.size += len(d.Text) + len(d.Reasoning) + sizeOf(d.Extra)
	out := model.Delta{Extra: d.Extra}
	out.Text, out.Reasoning = a.think.add(d.Text, d.Reasoning)
	for _, piece := range d.ToolCalls {
		a.size += 16 + len(piece.ID) + len(piece.Name) + len(piece.Arguments) + sizeOf(piece.Extra)
		out.ToolCalls = append(out.ToolCalls, a.addCall(piece))
	}
	for key, raw := range d.Extra {
		a.extra[key] = append(a.extra[key], raw)
	}
	if a.size > MaxAnswer {
		return ErrTooLong
	}
	return a.send(out)
}

func sizeOf(extra model.Extra) (n int) {
	for key, raw := range extra {
		n += len(key) + len(raw)
	}
	return n
}

// addCall returns the piece in the form that every client can join: calls are
// numbered from 0, and only a call's first piece has its ID and name.
func (a *Answer) addCall(piece model.ToolCallDelta) model.ToolCallDelta {
	c := a.byIndex[piece.Index]
	// Some providers give every call the index 0 and tell them apart by ID.
	if c == nil || piece.ID != "" && piece.Name != "" && piece.ID != c.ID {
		c = &toolCall{}
		c.Index, c.ID = len(a.calls), cmp.Or(piece.ID, "call_"+rand.Text())
		a.calls, a.byIndex[piece.Index] = append(a.calls, c), c
		piece.ID = c.ID
	} else {
		piece.ID = ""
	}
	if c.Name != "" {
		piece.Name = ""
	}
	c.Name += piece.Name
	c.arguments.WriteString(piece.Arguments)
	if c.Extra == nil {
		c.Extra = maps.Clone(piece.Extra)
	} else {
		maps.Copy(c.Extra, piece.Extra)
	}
	piece.Index = c.Index
	return piece
}

func (a *Answer) send(d model.Delta) error {
	if a.emit == nil || d.IsZero() {
		return nil
	}
	a.sent = true
	a.refused = a.emit(d)
	return a.refused
}

func (a *Answer) end() (*model.Response, error) {
	var last model.Delta
	last.Text, last.Reasoning = a.think.flush()
	if err := a.send(last); err != nil {
		return nil, err
	}
	message := model.Message{Role: model.Assistant, Text: a.think.text.String(), Reasoning: a.think.reasoning.String()}
	for _, c := range a.calls {
		c.Arguments = c.arguments.String()
		message.ToolCalls = append(message.ToolCalls, c.ToolCall)
	}
	for key, pieces := range a.extra {
		if message.Extra == nil {
			message.Extra = model.Extra{}
		}
		message.Extra[key] = join(pieces)
	}
	finish := cmp.Or(a.Finish, model.FinishStop)
	if finish == model.FinishStop && len(a.calls) > 0 {
		finish = model.FinishTools
	}
	return &model.Response{Message: message, Finish: finish, Usage: a.Usage, Model: a.Model, Extra: a.Extra}, nil
}

// join merges the pieces of an unknown field: strings and lists continue, and anything else is replaced.
func join(pieces []json.RawMessage) json.RawMessage {
	last := pieces[len(pieces)-1]
	if len(last) < 2 || last[0] != '"' && last[0] != '[' {
		return last
	}
	joined := json.RawMessage{last[0]}
	for _, piece := range pieces {
		if len(piece) < 2 || piece[0] != last[0] {
			continue
		}
		inner := piece[1 : len(piece)-1]
		if last[0] == '[' {
			if strings.TrimSpace(string(inner)) == "" {
				continue
			}
			if len(joined) > 1 {
				joined = append(joined, ',')
			}
		}
		joined = append(joined, inner...)
	}
	return append(joined, last[len(last)-1])
}

// FinishOf reads the reason for an answer's end in the words of a protocol other than OpenAI's.
func FinishOf(reason string) model.Finish {
	switch strings.TrimPrefix(strings.ToLower(reason), "finishreason") {
	case "":
		return ""
	case "length", "max_tokens", "maxtokens", "model_context_window_exceeded":
		return model.FinishLength
	case "content_filter", "refusal", "safety":
		return "content_filter"
	}
	return model.FinishStop
}
