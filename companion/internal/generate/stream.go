package generate

import (
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
)

// A Stream passes the pieces of one or more model calls on as a single answer, without the calls to the tools
// that we run, and without any copy of the private notes.
type Stream struct {
	Emit     func(model.Delta) error // may be nil
	Settings Settings
	Hold     bool // keep text and tool calls back until End

	echo    prompt.EchoFilter
	written bool   // some call has written text
	shown   bool   // text has been emitted
	space   string // white space that waits for text, so that a blank reply shows nothing
	sent    int    // the client's tool calls that have been emitted

	// These are about the current call.
	wrote bool
	lead  string // what parts its text from an earlier call's
	calls map[int]*streamedCall
}

type streamedCall struct {
	name    string
	waiting []model.ToolCallDelta // pieces that came before its name was known
	index   int                   // as the client sees it; -1 until it is emitted
}

// begin starts a model call, and returns the function that takes its pieces.
func (s *Stream) begin() func(model.Delta) error {
	s.wrote, s.lead, s.calls = false, "", map[int]*streamedCall{}
	// If nothing would go out early, the model is asked for a whole answer, which it can retry.
	if s.Emit == nil || s.Hold && s.Settings.Effort == model.EffortNone {
		return nil
	}
	return s.pass
}

// pass takes one piece from the model.
func (s *Stream) pass(d model.Delta) error {
	if d.Text != "" && !s.wrote {
		if s.wrote = true; s.written {
			s.lead = "\n\n"
			d.Text = s.lead + d.Text
		}
	}
	s.written = s.written || !plain.Blank(d.Text)
	if s.Hold {
		d.Text, d.ToolCalls = "", nil // reasoning still goes out: it tells a client that the turn is alive
	}
	d.Text, d.ToolCalls = s.visible(s.echo.Write(d.Text)), s.theirs(d.ToolCalls)
	return s.send(d)
}

func (s *Stream) visible(text string) string {
	if !s.shown && plain.Blank(text) {
		s.space += text
		return ""
	}
	text, s.space, s.shown = s.space+text, "", true
	return text
}

// theirs returns the pieces of calls to the client's tools, numbered without ours.
func (s *Stream) theirs(pieces []model.ToolCallDelta) (out []model.ToolCallDelta) {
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
			begins := func(name string) bool { return strings.HasPrefix(name, call.name) }
			if s.Settings.Runs(call.name) || piece.Arguments == "" && slices.ContainsFunc(s.Settings.run, begins) {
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
func (s *Stream) rest(answer *model.Response) error {
	if s.wrote {
		return nil
	}
	return s.pass(model.Delta{Text: answer.Message.Content()})
}

// Rewritten takes a piece from the replyer.
func (s *Stream) Rewritten(text string) error {
	if s.Hold || text == "" {
		return nil
	}
	s.shown = true
	return s.send(model.Delta{Text: text})
}

// End emits whatever of the final answer the caller has not had.
func (s *Stream) End(answer *model.Response) error {
	d := model.Delta{Text: s.echo.Flush()}
	if !s.shown {
		d.Text = answer.Message.Content()
	}
	for i := s.sent; i < len(answer.Message.ToolCalls); i++ {
		d.ToolCalls = append(d.ToolCalls, model.ToolCallDelta{Index: i, ToolCall: answer.Message.ToolCalls[i]})
	}
	return s.send(d)
}

func (s *Stream) send(d model.Delta) error {
	if s.Emit == nil || d.IsZero() {
		return nil
	}
	return s.Emit(d)
}
