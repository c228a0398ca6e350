package model

import (
	"encoding/json"
	"maps"
)

// MarshalJSON writes OpenAI's shape. Content is null beside tool calls that come with no text.
func (m Message) MarshalJSON() ([]byte, error) {
	o := write(m.Extra)
	o["role"] = m.Role
	switch {
	case m.Parts != nil:
		o["content"] = m.Parts
	case m.Text == "" && len(m.ToolCalls) > 0:
		o["content"] = nil
	default:
		o["content"] = m.Text
	}
	set(o, "name", m.Name)
	set(o, "reasoning_content", m.Reasoning)
	set(o, "tool_call_id", m.ToolCallID)
	if len(m.ToolCalls) > 0 {
		o["tool_calls"] = m.ToolCalls
	}
	return json.Marshal(o)
}

// UnmarshalJSON reads OpenAI's shape, with reasoning under "reasoning_content" or "reasoning".
func (m *Message) UnmarshalJSON(data []byte) error {
	*m = Message{}
	r := read(data)
	r.take("role", &m.Role)
	if m.Role == "developer" {
		m.Role = System
	}
	if r.kind("content") == '[' {
		r.take("content", &m.Parts)
	} else {
		r.take("content", &m.Text)
	}
	r.take("name", &m.Name)
	r.take("tool_calls", &m.ToolCalls)
	r.take("tool_call_id", &m.ToolCallID)
	m.Reasoning = takeReasoning(r)
	m.Extra = r.rest()
	return r.err
}

// takeReasoning leaves an empty field in place, since DeepSeek tells it from a missing one.
func takeReasoning(r *reader) (text string) {
	for _, key := range []string{"reasoning", "reasoning_content"} {
		if r.kind(key) == '"' && len(r.fields[key]) > len(`""`) {
			r.take(key, &text)
		}
	}
	return text
}

// MarshalJSON writes OpenAI's shape.
func (p Part) MarshalJSON() ([]byte, error) {
	o := write(p.Extra)
	set(o, "type", p.Type)
	switch p.Type {
	case TextPart:
		o["text"] = p.Text
	case ImagePart:
		o.within("image_url")["url"] = p.ImageURL
	}
	return json.Marshal(o)
}

// UnmarshalJSON reads OpenAI's shape, and an image given as a bare URL.
func (p *Part) UnmarshalJSON(data []byte) error {
	*p = Part{}
	r := read(data)
	r.take("type", &p.Type)
	switch {
	case p.Type == TextPart:
		r.take("text", &p.Text)
	case p.Type == ImagePart && r.kind("image_url") == '"':
		r.take("image_url", &p.ImageURL)
	case p.Type == ImagePart:
		r.within("image_url", func(image *reader) { image.take("url", &p.ImageURL) })
	}
	p.Extra = r.rest()
	return r.err
}

// MarshalJSON writes OpenAI's shape.
func (c ToolCall) MarshalJSON() ([]byte, error) {
	return json.Marshal(c.object(true))
}

// object writes a call, or a later piece of one, which names no type.
func (c ToolCall) object(first bool) object {
	o := write(c.Extra)
	set(o, "id", c.ID)
	if _, other := c.Extra["type"]; other {
		return o
	}
	if first {
		o["type"] = "function"
	}
	function := o.within("function")
	set(function, "name", c.Name)
	function["arguments"] = c.Arguments
	return o
}

// UnmarshalJSON reads OpenAI's shape, and arguments given as an object.
func (c *ToolCall) UnmarshalJSON(data []byte) error {
	r := read(data)
	*c = takeToolCall(r)
	return r.err
}

func takeToolCall(r *reader) (c ToolCall) {
	r.take("id", &c.ID)
	if takeFunctionType(r) {
		r.within("function", func(function *reader) {
			function.take("name", &c.Name)
			if function.kind("arguments") == '{' {
				c.Arguments = string(function.fields["arguments"])
				delete(function.fields, "arguments")
			}
			function.take("arguments", &c.Arguments)
		})
	}
	c.Extra = r.rest()
	return c
}

// takeFunctionType reports whether a tool or call is a function. Any other type stays in place.
func takeFunctionType(r *reader) bool {
	switch string(r.fields["type"]) {
	case ``, `null`, `""`, `"function"`:
		delete(r.fields, "type")
		return true
	}
	return false
}

// MarshalJSON writes an entry of a chunk's "tool_calls".
func (d ToolCallDelta) MarshalJSON() ([]byte, error) {
	o := d.object(d.ID != "" || d.Name != "")
	o["index"] = d.Index
	return json.Marshal(o)
}

// UnmarshalJSON reads an entry of a chunk's "tool_calls".
func (d *ToolCallDelta) UnmarshalJSON(data []byte) error {
	*d = ToolCallDelta{}
	r := read(data)
	r.take("index", &d.Index)
	d.ToolCall = takeToolCall(r)
	return r.err
}

// MarshalJSON writes a chunk's "delta".
func (d Delta) MarshalJSON() ([]byte, error) { return json.Marshal(d.object()) }

func (d Delta) object() object {
	o := write(d.Extra)
	set(o, "content", d.Text)
	set(o, "reasoning_content", d.Reasoning)
	if len(d.ToolCalls) > 0 {
		o["tool_calls"] = d.ToolCalls
	}
	return o
}

// UnmarshalJSON reads a chunk's "delta". Empty fields add nothing to an answer and are dropped.
func (d *Delta) UnmarshalJSON(data []byte) error {
	*d = Delta{}
	r := read(data)
	delete(r.fields, "role")
	if r.kind("content") == '[' {
		var parts []Part
		r.take("content", &parts)
		d.Text = Message{Parts: parts}.Content()
	}
	r.take("content", &d.Text)
	r.take("tool_calls", &d.ToolCalls)
	d.Reasoning = takeReasoning(r)
	maps.DeleteFunc(r.fields, func(_ string, raw json.RawMessage) bool {
		return string(raw) == `null` || string(raw) == `""` || string(raw) == `[]`
	})
	d.Extra = r.rest()
	return r.err
}
