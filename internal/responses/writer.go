package responses

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/companion-go/companion/companion/model"
)

// An Object is a response, an item or an event, ready for JSON.
type Object = map[string]any

// A Writer builds one response from the pieces of an answer.
type Writer struct {
	ID      string // unique; the ids of the response and its items are made from it
	Model   string
	Created int64                           // in Unix seconds
	Send    func(name string, event Object) // takes the events of a stream; nil if there is none

	items  []*item
	calls  map[int]*item
	events int
}

// An item is one piece of output: a message, a function call or reasoning.
type item struct {
	kind, id, callID, name string
	index                  int
	text                   strings.Builder
	done                   bool
}

// The kinds of item.
const (
	message   = "message"
	reasoning = "reasoning"
	call      = "function_call"
)

// kinds holds how each kind of item names its events and its content.
var kinds = map[string]struct{ id, stream, field, part, index string }{
	message:   {"msg", "output_text", "text", "content_part", "content_index"},
	reasoning: {"rs", "reasoning_summary_text", "text", "reasoning_summary_part", "summary_index"},
	call:      {"fc", "function_call_arguments", "arguments", "", ""},
}

// Write takes the next piece of the answer.
func (w *Writer) Write(d model.Delta) {
	for _, piece := range [][2]string{{reasoning, d.Reasoning}, {message, d.Text}} {
		if kind, text := piece[0], piece[1]; text != "" {
			if n := len(w.items); n == 0 || w.items[n-1].kind != kind {
				w.open(&item{kind: kind})
			}
			w.append(w.items[len(w.items)-1], text)
		}
	}
	for _, piece := range d.ToolCalls {
		if w.calls == nil {
			w.calls = map[int]*item{}
		}
		if w.calls[piece.Index] == nil {
			id := cmp.Or(piece.ID, fmt.Sprintf("call_%s_%d", w.ID, piece.Index))
			w.calls[piece.Index] = w.open(&item{kind: call, callID: id, name: piece.Name})
		}
		if piece.Arguments != "" {
			w.append(w.calls[piece.Index], piece.Arguments)
		}
	}
}

// Finish ends the response, and returns it. Extra holds further fields for it.
func (w *Writer) Finish(answer *model.Response, extra Object) Object {
	for _, it := range w.items {
		w.close(it)
	}
	status := "completed"
	reason := map[model.Finish]string{model.FinishLength: "max_output_tokens", "content_filter": "content_filter"}[answer.Finish]
	if reason != "" {
		status, extra["incomplete_details"] = "incomplete", Object{"reason": reason}
	}
	u := answer.Usage
	extra["usage"] = Object{"input_tokens": u.Input, "output_tokens": u.Output, "total_tokens": u.Input + u.Output,
		"input_tokens_details": Object{"cached_tokens": u.Cached}, "output_tokens_details": Object{"reasoning_tokens": u.Reasoning}}
	response := w.response(status, extra)
	w.event(status, Object{"response": response})
	return response
}

// Fail ends a stream that has begun.
func (w *Writer) Fail(code, message string) {
	w.event("failed", Object{"response": w.response("failed", Object{"error": Object{"code": code, "message": message}})})
}

func (w *Writer) response(status string, extra Object) Object {
	output := []Object{}
	for _, it := range w.items {
		output = append(output, it.object())
	}
	response := Object{"id": "resp_" + w.ID, "object": "response", "created_at": w.Created, "model": w.Model, "status": status,
		"output": output, "error": nil, "incomplete_details": nil, "store": false,
		"parallel_tool_calls": true, "tool_choice": "auto", "tools": []Object{}}
	for key, value := range extra {
		response[key] = value
	}
	return response
}

func (w *Writer) open(it *item) *item {
	if n := len(w.items); n > 0 && w.items[n-1].kind != call { // the pieces of several calls may take turns
		w.close(w.items[n-1])
	}
	it.index = len(w.items)
	it.id = fmt.Sprintf("%s_%s_%d", kinds[it.kind].id, w.ID, it.index)
	w.event("output_item.added", Object{"output_index": it.index, "item": it.object()})
	if part := kinds[it.kind].part; part != "" {
		w.event(part+".added", it.about("part", it.part()))
	}
	w.items = append(w.items, it)
	return it
}

func (w *Writer) append(it *item, text string) {
	it.text.WriteString(text)
	w.event(kinds[it.kind].stream+".delta", it.about("delta", text))
}

func (w *Writer) close(it *item) {
	if it.done {
		return
	}
	it.done = true
	k := kinds[it.kind]
	w.event(k.stream+".done", it.about(k.field, it.text.String()))
	if k.part != "" {
		w.event(k.part+".done", it.about("part", it.part()))
	}
	w.event("output_item.done", Object{"output_index": it.index, "item": it.object()})
}

func (w *Writer) event(name string, fields Object) {
	if w.Send == nil {
		return
	}
	send := func(name string, fields Object) {
		fields["type"], fields["sequence_number"] = "response."+name, w.events
		w.events++
		w.Send("response."+name, fields)
	}
	if w.events == 0 {
		send("created", Object{"response": w.response("in_progress", nil)})
		send("in_progress", Object{"response": w.response("in_progress", nil)})
	}
	send(name, fields)
}

// about returns the fields of an event that gives one value of the item.
func (it *item) about(field string, value any) Object {
	fields := Object{"item_id": it.id, "output_index": it.index, field: value}
	if index := kinds[it.kind].index; index != "" {
		fields[index] = 0
	}
	if it.kind == message {
		fields["logprobs"] = []Object{}
	}
	return fields
}

func (it *item) part() Object {
	if it.kind == reasoning {
		return Object{"type": "summary_text", "text": it.text.String()}
	}
	return Object{"type": "output_text", "text": it.text.String(), "annotations": []Object{}}
}

func (it *item) object() Object {
	o, parts := Object{"type": it.kind, "id": it.id, "status": "in_progress"}, []Object{}
	if it.done {
		o["status"], parts = "completed", append(parts, it.part())
	}
	switch it.kind {
	case message:
		o["role"], o["content"] = "assistant", parts
	case reasoning:
		o["summary"] = parts
	default:
		o["call_id"], o["name"], o["arguments"] = it.callID, it.name, it.text.String()
	}
	return o
}
