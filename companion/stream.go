package companion

import (
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/tools"
)

// A stream passes the pieces of one or more model calls on as a single answer, without the calls to our own tools.
type stream struct {
	emit func(model.Delta) error
	ours func(name string) bool
	hold bool // keep text and tool calls back until end
	// unwatched says that nothing would go out early. The model is then asked for a whole answer, which it can retry.
	unwatched bool

	written bool   // some call has written text
	shown   bool   // text has been emitted
	space   string // white space that waits for text, so that a blank reply shows nothing
	sent    int    // the client's tool calls that have been emitted

	// These are about the current call.
	started bool
	wrote   bool
	lead    string // what parts its text from an earlier call's
	calls   map[int]*streamedCall
}

type streamedCall struct {
	name    string
	waiting []model.ToolCallDelta // pieces that came before its name was known
	index   int                   // as the client sees it; -1 until it is emitted
}

// begin starts a model call, and returns the function that takes its pieces.
func (s *stream) begin() func(model.Delta) error {
	s.started, s.wrote, s.lead, s.calls = false, false, "", map[int]*streamedCall{}
	if s.unwatched {
		return nil
	}
	return s.pass
}

// pass takes one piece from the model.
func (s *stream) pass(d model.Delta) error {
	s.started = true
	if d.Text != "" && !s.wrote {
		if s.wrote = true; s.written {
			s.lead = "\n\n"
			d.Text = s.lead + d.Text
		}
	}
	s.written = s.written || !plain.Blank(d.Text)
	if s.hold {
		d.Text, d.ToolCalls = "", nil // reasoning still goes out: it tells a client that the turn is alive
	}
	d.Text, d.ToolCalls = s.visible(d.Text), s.theirs(d.ToolCalls)
	if d.IsZero() {
		return nil
	}
	return s.emit(d)
}

func (s *stream) visible(text string) string {
	if !s.shown && plain.Blank(text) {
		s.space += text
		return ""
	}
	text, s.space, s.shown = s.space+text, "", true
	return text
}

// theirs returns the pieces of calls to the client's tools, numbered without ours.
func (s *stream) theirs(pieces []model.ToolCallDelta) (out []model.ToolCallDelta) {
	for _, piece := range pieces {
		call := s.calls[piece.Index]
		if call == nil {
			call = &streamedCall{index: -1}
			s.calls[piece.Index] = call
		}
		if piece.Name != call.name {
			call.name += piece.Name
		}
		call.waiting = append(call.waiting, piece)
		if call.index < 0 {
			if s.ours(call.name) || piece.Arguments == "" && (strings.HasPrefix(tools.Recall, call.name) || strings.HasPrefix(tools.Read, call.name)) {
				continue
			}
			call.index, s.sent = s.sent, s.sent+1
		}
		for _, piece := range call.waiting {
			piece.Index = call.index
			out = append(out, piece)
		}
		call.waiting = nil
	}
	return out
}

// rest passes on the text of a model that returned it without streaming.
func (s *stream) rest(answer *model.Response) error {
	if s.wrote {
		return nil
	}
	return s.pass(model.Delta{Text: answer.Message.Content()})
}

// rewritten takes a piece from the replyer.
func (s *stream) rewritten(text string) error {
	if s.hold || text == "" {
		return nil
	}
	s.shown = true
	return s.emit(model.Delta{Text: text})
}

// end emits whatever of the final answer the caller has not had.
func (s *stream) end(answer *model.Response) error {
	var d model.Delta
	if !s.shown {
		d.Text = answer.Message.Content()
	}
	for i := s.sent; i < len(answer.Message.ToolCalls); i++ {
		d.ToolCalls = append(d.ToolCalls, model.ToolCallDelta{Index: i, ToolCall: answer.Message.ToolCalls[i]})
	}
	if d.IsZero() {
		return nil
	}
	return s.emit(d)
}
