// Package replyer turns a draft into what a character would say. A model writes
// the words; code checks them against the draft before anyone sees them, and
// falls back to the draft when a check fails.
package replyer

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model"
)

// DefaultTimeout is how long a rewrite may take.
const DefaultTimeout = 90 * time.Second

// usageGrace is how long a call may go on after a failed check. Providers report usage only at the end.
const usageGrace = 300 * time.Millisecond

// Input is a draft and what the character knows this turn.
type Input struct {
	Request *model.Request  // the client's request, if there was one
	Draft   *model.Response // required
	Message string          // the user's own text

	Voice       string          // who the character is and how it speaks
	Recent      []model.Message // the turns that the user saw before Message, oldest first
	Known       string          // a short standing memory, ready for a prompt
	Memories    []string
	Expressions []string // confirmed turns of phrase
	Tone        string

	Task     bool // the planner saw a task: nothing may be left out
	RanTools bool // likewise, and nothing is shown before all is checked

	Model       string        // if empty, the adapter's own
	Temperature *float64      // if nil, 1
	Timeout     time.Duration // if 0, DefaultTimeout; less if the caller's deadline is nearer
}

// Outcome says what became of a draft.
type Outcome string

// The outcomes.
const (
	Rewritten Outcome = "rewritten"
	Passed    Outcome = "passed"    // not for rewriting: delivered byte for byte, with no call
	FellBack  Outcome = "fell_back" // the rewrite failed, and the draft was delivered
)

// A Reason says why a draft was passed through or fallen back to. It holds no message text.
type Reason string

// The reasons to pass a draft through.
const (
	ToolCalls Reason = "the step calls tools"
	NotText   Reason = "the draft is not text"
	JSON      Reason = "the draft is JSON"
	Code      Reason = "the draft is code, links or a table alone"
	TooLong   Reason = "the draft is too long to rewrite"
	Cut       Reason = "the draft is unfinished"
	Verbatim  Reason = "verbatim or machine-readable output was asked for"
)

// The reasons to fall back.
const (
	CallFailed    Reason = "the call failed"
	TimedOut      Reason = "the rewrite took too long"
	Blank         Reason = "the rewrite is empty"
	Overlong      Reason = "the rewrite runs on or was cut off"
	NotAReply     Reason = "the rewrite is not a reply"
	OtherLanguage Reason = "the rewrite is in another language"
	LostSpan      Reason = "code, a link or a path was lost or moved"
	NewSpan       Reason = "new code, a new link or a new path appeared"
	NewNumber     Reason = "a new number appeared"
	NewSuccess    Reason = "a new claim of success appeared"
	LostFailure   Reason = "a failure was left out"
	LostDetail    Reason = "a detail was left out"
)

// A Result is what the user was given.
type Result struct {
	Text    string // exactly what was emitted, and so what memory should see
	Outcome Outcome
	Reason  Reason
	Err     error       // the cause of CallFailed
	Strict  bool        // the rewrite had to keep everything
	Usage   model.Usage // of the draft and the rewrite together
}

// Rewrite delivers the draft in the character's words, or as it is. Emit, if not
// nil, receives the text: checked sentences in chat mode, else all at once. If a
// check fails after sentences are out, the draft follows as a new paragraph.
// The only errors are emit's and the cancellation of ctx.
func Rewrite(ctx context.Context, m model.Model, in Input, emit func(text string) error) (Result, error) {
	text := in.Draft.Message.Content()
	out := &output{emit: emit}
	result := Result{Outcome: Passed, Usage: in.Draft.Usage}
	var d *draft
	if result.Reason = passReason(in); result.Reason == "" {
		if d = newDraft(text, in); !d.hasProse() {
			result.Reason = Code
		}
	}
	if result.Reason == "" {
		result.Outcome, result.Strict = Rewritten, d.strict
		call(ctx, m, in, &gate{draft: d, out: out}, &result)
		if result.Reason != "" {
			result.Outcome = FellBack
		}
	}
	err := out.err
	if err == nil && errors.Is(ctx.Err(), context.Canceled) {
		err = ctx.Err()
	}
	if err == nil && result.Reason != "" {
		if out.sent.Len() > 0 {
			text = "\n\n" + text
		}
		err = out.send(text)
	}
	result.Text = out.sent.String()
	return result, err
}

// call runs the rewrite through g, and notes its usage and any failure in result.
func call(ctx context.Context, m model.Model, in Input, g *gate, result *Result) {
	if m == nil {
		result.Reason, result.Err = CallFailed, errors.New("no model is set")
		return
	}
	timeout := cmp.Or(in.Timeout, DefaultTimeout)
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		timeout = min(timeout, left-min(left/4, 3*time.Second)) // the draft must still be delivered and saved
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	req := request(in, g.draft)
	response, err := m.Generate(ctx, req, func(delta model.Delta) error {
		if g.failure == "" {
			if g.write(delta.Text); g.failure != "" {
				time.AfterFunc(usageGrace, cancel)
			}
		}
		return g.out.err
	})
	if err == nil && g.received.Len() == 0 { // the model does not stream
		g.write(response.Message.Content())
	}
	switch {
	case response != nil && response.Usage != model.Usage{}:
		result.Usage = result.Usage.Add(response.Usage)
	case err != nil && (g.received.Len() > 0 || ctx.Err() != nil || errors.Is(err, model.ErrTimeout)):
		// The provider reports nothing for a call that was ended early, and charges for it.
		result.Usage = result.Usage.Add(estimate(req, g.received.String()))
	}
	switch {
	case g.out.err != nil:
	case g.failure != "":
		result.Reason = g.failure
	case err != nil && ctx.Err() != nil, errors.Is(err, model.ErrTimeout):
		result.Reason = TimedOut
	case errors.Is(err, model.ErrBlank):
		result.Reason = Blank
	case err != nil:
		result.Reason, result.Err = CallFailed, err
	case len(response.Message.ToolCalls) > 0:
		result.Reason = NotAReply
	case response.Finish != "" && response.Finish != model.FinishStop:
		result.Reason = Overlong
	default:
		result.Reason = g.close()
	}
}

// output is what the user has been sent.
type output struct {
	emit func(string) error
	sent strings.Builder
	err  error
}

func (o *output) send(text string) error {
	if o.emit != nil && text != "" {
		if o.err = o.emit(text); o.err != nil {
			return o.err
		}
	}
	o.sent.WriteString(text)
	return nil
}
