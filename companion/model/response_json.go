package model

import (
	"cmp"
	"encoding/json"
)

// MarshalJSON writes a chat completion. Its "id" and "created" come from Extra.
func (p Response) MarshalJSON() ([]byte, error) {
	o := write(p.Extra)
	o["object"] = "chat.completion"
	set(o, "model", p.Model)
	putChoice(o, "message", p.Message, p.Finish)
	putUsage(o, p.Usage)
	return json.Marshal(o)
}

// UnmarshalJSON reads a chat completion's first choice.
func (p *Response) UnmarshalJSON(data []byte) error {
	*p = Response{}
	r := read(data)
	delete(r.fields, "object")
	r.take("model", &p.Model)
	takeChoice(r, func(choice *reader) {
		choice.take("message", &p.Message)
		choice.take("finish_reason", &p.Finish)
	})
	p.Usage = takeUsage(r)
	p.Extra = r.rest()
	return r.err
}

// MarshalJSON writes a stream event. Its "id" and "created" come from Extra.
func (c Chunk) MarshalJSON() ([]byte, error) {
	o := write(c.Extra)
	o["object"] = "chat.completion.chunk"
	set(o, "model", c.Model)
	if c.Role == "" && c.Delta.IsZero() && c.Finish == "" {
		o["choices"] = []object{}
	} else {
		delta := c.Delta.object()
		set(delta, "role", c.Role)
		putChoice(o, "delta", delta, c.Finish)
	}
	if len(o["choices"].([]object)) == 0 || c.Usage != (Usage{}) {
		putUsage(o, c.Usage)
	}
	return json.Marshal(o)
}

// UnmarshalJSON reads a stream event's first choice.
func (c *Chunk) UnmarshalJSON(data []byte) error {
	*c = Chunk{}
	r := read(data)
	delete(r.fields, "object")
	r.take("model", &c.Model)
	takeChoice(r, func(choice *reader) {
		read(choice.fields["delta"]).take("role", &c.Role)
		choice.take("delta", &c.Delta)
		choice.take("finish_reason", &c.Finish)
	})
	c.Usage = takeUsage(r)
	c.Extra = r.rest()
	return r.err
}

func putChoice(o object, key string, content any, finish Finish) {
	choice := o.within("choices")
	choice["index"], choice[key], choice["finish_reason"] = 0, content, nil
	set(choice, "finish_reason", finish)
	o["choices"] = []object{choice}
}

func takeChoice(r *reader, fn func(*reader)) {
	var choices []json.RawMessage
	if r.take("choices", &choices); len(choices) == 0 {
		return
	}
	r.fields["choices"] = choices[0]
	r.within("choices", func(choice *reader) {
		delete(choice.fields, "index")
		fn(choice)
	})
}

func putUsage(o object, u Usage) {
	usage := o.within("usage")
	usage["prompt_tokens"], usage["completion_tokens"], usage["total_tokens"] = u.Input, u.Output, u.Input+u.Output
	if u.Cached > 0 {
		usage.within("prompt_tokens_details")["cached_tokens"] = u.Cached
	}
	if u.Reasoning > 0 {
		usage.within("completion_tokens_details")["reasoning_tokens"] = u.Reasoning
	}
}

// takeUsage also finds cache hits where DeepSeek and llama.cpp report them.
func takeUsage(r *reader) (u Usage) {
	var deepSeek, llamaCpp int
	read(r.fields["timings"]).take("cache_n", &llamaCpp)
	r.within("usage", func(usage *reader) {
		delete(usage.fields, "total_tokens")
		usage.take("prompt_tokens", &u.Input)
		usage.take("completion_tokens", &u.Output)
		usage.within("prompt_tokens_details", func(d *reader) { d.take("cached_tokens", &u.Cached) })
		usage.within("completion_tokens_details", func(d *reader) { d.take("reasoning_tokens", &u.Reasoning) })
		_ = json.Unmarshal(usage.fields["prompt_cache_hit_tokens"], &deepSeek) // it stays 0 if there is none
	})
	u.Cached = min(cmp.Or(u.Cached, deepSeek, llamaCpp), u.Input)
	return u
}
