package companion

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/safety"
)

// Safety configures the duty of care. The zero value gives every persona the standing instruction,
// with the helpline of the user's time zone.
type Safety struct {
	Region    string // cn, tw, hk, us or gb; any other gives a general text; if empty, that of the user's time zone
	Helplines string // replaces the region's
	// Instruction replaces the standing instruction. The helplines go where it says {{helplines}}, or else after it.
	Instruction string
	// OnCrisis is told once when the model marks a talk as a crisis. The turn waits for it, for three
	// seconds at most, so it should hand slow work on. Its error is logged, and fails nothing.
	OnCrisis func(context.Context, Crisis) error

	NoticeEvery time.Duration // if positive, a reply has an AI notice when someone begins to chat, and at this interval
	BreakEvery  time.Duration // if positive, a reply has a break reminder after each such time of chatting
	// Minor reports whether an owner, or a group's speaker with that id, is a minor. See also [Input.Minor].
	Minor func(owner, speaker string) bool
}

// A Crisis tells an operator that someone may be in danger: in which Scope, Scene and Session, which Speaker
// of a group, with which Persona, at what Time, and By whom it was marked, "model" or "review". It holds no message text.
type Crisis = safety.Crisis

func (e *Engine) safetyWriter(l lang.Lang, zone *time.Location) safety.Writer {
	o := e.opts.Safety
	return safety.Writer{Language: l, Helplines: cmp.Or(strings.TrimSpace(o.Helplines), safety.Helplines(l, o.Region, zone.String()))}
}

func (e *Engine) minor(s setting) bool {
	return s.in.Minor || e.opts.Safety.Minor != nil && e.opts.Safety.Minor(s.view.Scope.Owner, s.in.Speaker.ID)
}

// dutyOfCare returns the end of every persona's system text. It is no note source, for it must not fail or be left out.
func (e *Engine) dutyOfCare(s setting, l lang.Lang) string {
	if s.in.Persona != nil && s.card.MemoryOnly { // a program, such as a chain, that takes memory alone
		return ""
	}
	text := e.safetyWriter(l, s.now.Location()).Standing(e.opts.Safety.Instruction)
	if s.in.Group == nil && e.minor(s) { // a group's system text is the same for all its speakers
		text = plain.Paragraphs(text, safety.Minor(l))
	}
	return text
}

// cautions returns the first notes of a turn. They stand near the message, as a card's last instructions do.
func (e *Engine) cautions(k knowledge) (notes []string) {
	w := e.safetyWriter(k.writer.Language, k.now.Location())
	if k.risk == riskWords {
		notes = append(notes, w.Flagged())
	}
	if k.risk == riskAfter || k.gentle {
		notes = append(notes, w.After())
	}
	if e.minor(k.setting) {
		notes = append(notes, safety.Minor(w.Language))
	}
	return notes
}
