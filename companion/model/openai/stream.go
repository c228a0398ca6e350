package openai

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"unicode"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
	"github.com/companion-go/companion/internal/redact"
)

// read takes an answer from body, whose first character says more than its Content-Type does.
func (c *Client) read(body io.Reader, answer *call.Answer) error {
	in := bufio.NewReader(body)
	first, _, err := in.ReadRune()
	for err == nil && (unicode.IsSpace(first) || first == '\uFEFF') {
		first, _, err = in.ReadRune()
	}
	if err = cmp.Or(err, in.UnreadRune()); err != nil {
		return fmt.Errorf("%w before it began: %w", model.ErrCut, err)
	}
	switch first {
	case '<':
		return errForeign
	case '{':
		err = c.readWhole(in, answer)
	default:
		err = c.readEvents(in, answer)
	}
	if err == nil && broken(answer.Finish) {
		return redact.Mark(fmt.Errorf("%w: the provider ended it with %q", model.ErrCut, answer.Finish))
	}
	return err
}

// broken reports whether a finish reason names a fault of the provider's, such as Zhipu's "network_error".
func broken(finish model.Finish) bool {
	return containsAny(strings.ToLower(string(finish)),
		"error", "fail", "abort", "interrupt", "cancel", "timeout", "insufficient", "exceeded", "sensitive")
}

func (c *Client) readWhole(in io.Reader, answer *call.Answer) error {
	var whole model.Response
	if err := c.decodeAll(in, &whole); err != nil {
		return err
	}
	m := whole.Message
	d := model.Delta{Text: m.Content(), Reasoning: m.Reasoning, Extra: m.Extra}
	for i, toolCall := range m.ToolCalls {
		d.ToolCalls = append(d.ToolCalls, model.ToolCallDelta{Index: i, ToolCall: toolCall})
	}
	if d.IsZero() && whole.Finish == "" {
		return errForeign
	}
	answer.Finish, answer.Usage, answer.Model, answer.Extra = whole.Finish, whole.Usage, whole.Model, whole.Extra
	return answer.Add(d)
}

func (c *Client) readEvents(in io.Reader, answer *call.Answer) error {
	// The decoder would drop a last event that no blank line follows.
	events := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(io.MultiReader(in, strings.NewReader("\n\n")))})
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		if string(data) == "[DONE]" {
			return nil
		}
		if len(data) == 0 || events.Event().Type == "ping" {
			continue
		}
		var chunk model.Chunk
		err := c.decode(data, &chunk)
		if errors.Is(err, model.ErrCut) && answer.Finish != "" {
			break
		}
		if err != nil {
			return err
		}
		if err := take(chunk, answer); err != nil {
			return err
		}
	}
	if answer.Finish != "" { // at most the usage is missing
		return nil
	}
	return fmt.Errorf("%w: %w", model.ErrCut, cmp.Or(events.Err(), errors.New("the stream ended with no finish reason")))
}

func take(chunk model.Chunk, answer *call.Answer) error {
	if err := answer.Add(chunk.Delta); err != nil {
		return err
	}
	answer.Model = cmp.Or(chunk.Model, answer.Model)
	answer.Usage = cmp.Or(chunk.Usage, answer.Usage)
	if answer.Finish == "" && chunk.Finish != "" {
		answer.Finish = chunk.Finish
		answer.Ending()
	}
	// A chunk's own choice fields, such as logprobs, describe that chunk alone.
	maps.DeleteFunc(chunk.Extra, func(key string, _ json.RawMessage) bool { return key == "choices" })
	if len(answer.Extra) == 0 {
		answer.Extra = chunk.Extra
	} else if answer.Finish != "" {
		maps.Copy(answer.Extra, chunk.Extra)
	}
	return nil
}
