package call

import (
	"strings"
	"unicode"
)

const (
	openTag  = "<think>"
	closeTag = "</think>"
)

type phase int

const (
	starting  phase = iota // nothing but white space so far
	thinking               // inside a block
	doubting               // text that a lone closing tag would turn into reasoning
	resuming               // white space after a block
	answering              // text for good
)

// A splitter moves a think block at the start of an answer from its text to its
// reasoning, however the tags are split. Tags later in the answer, or quoted, are text.
type splitter struct {
	holdAll   bool // pass on no text while a lone closing tag may still come
	unopened  bool // such a tag came
	text      strings.Builder
	reasoning strings.Builder

	phase   phase
	apart   bool            // the provider sends reasoning in its own field
	lead    strings.Builder // the white space of the starting phase
	pending string          // what may be the start of a tag
	sent    int             // how much of text was passed on
}

// add returns the text and reasoning that can be passed on now.
func (s *splitter) add(text, reasoning string) (string, string) {
	from := s.reasoning.Len()
	s.reasoning.WriteString(reasoning)
	s.apart = s.apart || reasoning != ""
	text, s.pending = s.pending+text, ""
	for text != "" {
		text = s.step(text)
	}
	return s.release(), s.reasoning.String()[from:]
}

// flush returns what was held back, at the end of the answer.
func (s *splitter) flush() (text, reasoning string) {
	if s.phase == thinking {
		reasoning = s.pending
		s.reasoning.WriteString(reasoning)
	} else if s.pending != "" {
		s.text.WriteString(s.lead.String() + s.pending)
	}
	s.phase, s.pending = answering, ""
	return s.release(), reasoning
}

func (s *splitter) release() string {
	if s.phase == doubting && s.holdAll {
		return ""
	}
	text := s.text.String()[s.sent:]
	s.sent = s.text.Len()
	return text
}

// step consumes a start of in and returns the rest.
func (s *splitter) step(in string) string {
	switch s.phase {
	case starting:
		return s.start(in)
	case thinking:
		before, after, closed := s.untilClose(in)
		s.reasoning.WriteString(before)
		if closed {
			s.phase = resuming
		}
		return after
	case doubting:
		return s.doubt(in)
	case resuming:
		if in = strings.TrimLeftFunc(in, unicode.IsSpace); in != "" {
			s.phase = answering
		}
		return in
	default:
		s.text.WriteString(in)
		return ""
	}
}

func (s *splitter) start(in string) string {
	rest := strings.TrimLeftFunc(in, unicode.IsSpace)
	s.lead.WriteString(in[:len(in)-len(rest)])
	switch {
	case strings.HasPrefix(rest, openTag):
		s.phase, rest = thinking, rest[len(openTag):]
	case strings.HasPrefix(rest, closeTag):
		s.phase, rest = resuming, rest[len(closeTag):]
	case strings.HasPrefix(openTag, rest) || strings.HasPrefix(closeTag, rest):
		s.pending = rest
		return ""
	case s.apart:
		s.phase = answering
	default:
		s.phase = doubting
		s.text.WriteString(s.lead.String())
	}
	s.lead.Reset()
	return rest
}

func (s *splitter) doubt(in string) string {
	before, after, closed := s.untilClose(in)
	s.text.WriteString(before)
	switch {
	case !closed:
	case mentions(s.text.String()):
		s.text.WriteString(closeTag)
		s.phase = answering
	default:
		s.reasoning.WriteString(s.text.String())
		s.text.Reset()
		s.phase, s.sent, s.unopened = resuming, 0, true
	}
	return after
}

// untilClose cuts in at the closing tag. Without one, it holds back an end that may begin it.
func (s *splitter) untilClose(in string) (before, after string, closed bool) {
	if before, after, closed = strings.Cut(in, closeTag); closed {
		return before, after, true
	}
	if i := strings.LastIndexByte(in, '<'); i >= 0 && strings.HasPrefix(closeTag, in[i:]) {
		before, s.pending = in[:i], in[i:]
	}
	return before, "", false
}

// mentions reports whether a closing tag after text is talked about: in code, in quotes or beside its twin.
func mentions(text string) bool {
	line := text[strings.LastIndexByte(text, '\n')+1:]
	quotes := strings.Count(line, `"`) - strings.Count(line, `\"`)
	return strings.Contains(text, openTag) || strings.Count(text, "`")%2 == 1 || quotes%2 == 1 ||
		strings.Count(line, "“") > strings.Count(line, "”")
}
