package model

import (
	"cmp"
	"encoding/json"
)

// MarshalJSON writes a chat completions body. The token limit is written as "max_tokens".
func (q Request) MarshalJSON() ([]byte, error) {
	o := write(q.Extra)
	set(o, "model", q.Model)
	o["messages"] = append([]Message{}, q.Messages...)
	if len(q.Tools) > 0 {
		o["tools"] = q.Tools
	}
	set(o, "temperature", q.Temperature)
	set(o, "top_p", q.TopP)
	set(o, "max_tokens", q.MaxTokens)
	set(o, "reasoning_effort", q.Effort)
	set(o, "response_format", q.JSON)
	return json.Marshal(o)
}

// UnmarshalJSON reads a chat completions body. "max_completion_tokens" wins over "max_tokens".
// "stream" and "stream_options" stay in Extra, where adapters ignore them.
func (q *Request) UnmarshalJSON(data []byte) error {
	*q = Request{}
	r := read(data)
	r.take("model", &q.Model)
	r.take("messages", &q.Messages)
	r.take("tools", &q.Tools)
	r.take("temperature", &q.Temperature)
	r.take("top_p", &q.TopP)
	r.take("max_tokens", &q.MaxTokens)
	r.take("max_completion_tokens", &q.MaxTokens)
	r.take("reasoning_effort", &q.Effort)
	switch string(read(r.fields["response_format"]).fields["type"]) {
	case `"json_object"`, `"json_schema"`:
		r.take("response_format", &q.JSON)
	}
	q.Extra = r.rest()
	return r.err
}

// MarshalJSON writes a "response_format".
func (f Format) MarshalJSON() ([]byte, error) {
	o := write(f.Extra)
	if f.Schema == nil {
		o["type"] = "json_object"
		delete(o, "json_schema")
		return json.Marshal(o)
	}
	o["type"] = "json_schema"
	inner := o.within("json_schema")
	inner["name"], inner["schema"] = cmp.Or(f.Name, "answer"), f.Schema
	return json.Marshal(o)
}

// UnmarshalJSON reads a "response_format" that asks for JSON.
func (f *Format) UnmarshalJSON(data []byte) error {
	*f = Format{}
	r := read(data)
	delete(r.fields, "type")
	r.within("json_schema", func(inner *reader) {
		inner.take("name", &f.Name)
		inner.take("schema", &f.Schema)
	})
	f.Extra = r.rest()
	return r.err
}

// MarshalJSON writes an entry of "tools".
func (t Tool) MarshalJSON() ([]byte, error) {
	o := write(t.Extra)
	if _, other := t.Extra["type"]; !other {
		o["type"] = "function"
		function := o.within("function")
		function["name"] = t.Name
		set(function, "description", t.Description)
		if t.Parameters != nil {
			function["parameters"] = t.Parameters
		}
	}
	return json.Marshal(o)
}

// UnmarshalJSON reads an entry of "tools".
func (t *Tool) UnmarshalJSON(data []byte) error {
	*t = Tool{}
	r := read(data)
	if takeFunctionType(r) {
		r.within("function", func(function *reader) {
			function.take("name", &t.Name)
			function.take("description", &t.Description)
			function.take("parameters", &t.Parameters)
		})
	}
	t.Extra = r.rest()
	return r.err
}
