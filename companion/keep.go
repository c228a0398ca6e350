package companion

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/memory"
)

// Once the user has an answer, it is too late to refuse the exchange. What the store would not take is mended here.

// storedReply returns the text of a reply, shortened to what a message can hold.
func storedReply(m model.Message, trace *tracer) string {
	const mark = "…"
	text := storedText(m)
	if len(text) <= memory.MaxText {
		return text
	}
	trace.add(Stage{Name: "save", Status: Degraded, Reason: fmt.Sprintf("of the reply's %d bytes, the first %d are kept", len(text), memory.MaxText)})
	return strings.ToValidUTF8(text[:memory.MaxText-len(mark)], "") + mark
}

// keep saves an exchange. If its id has been taken since it was answered, the words are saved under another.
func (e *Engine) keep(ctx context.Context, o *outcome) ([]memory.Message, error) {
	saved, err := e.save(ctx, o)
	if !errors.Is(err, memory.ErrConflict) {
		return saved, err
	}
	o.History.Session, o.History.Said, o.Placed = o.session(), slices.Clone(o.History.Said), nil
	for i := range o.History.Said {
		m := &o.History.Said[i]
		m.ID = fmt.Sprintf("%.64s~%s", m.ID, viewKey(o.View, fmt.Sprint(i, m.ID, m.Text))[:16]) // the same on a second try
	}
	return e.save(ctx, o)
}
