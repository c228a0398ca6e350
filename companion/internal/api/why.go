package api

import (
	"errors"
	"slices"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/memory"
)

type quoted struct {
	Memories []memory.Memory  `json:"memories"`
	Messages []memory.Message `json:"messages"`
}

type givenPart struct {
	companion.Given
	quoted
}

type reasons struct {
	Trace *companion.Trace `json:"trace,omitempty" jsonschema:"Absent once it has expired, or if traces are off."`
	Given []givenPart      `json:"given" jsonschema:"All that the model was sent, by source. Beside it, memories and messages hold only what was recalled."`
	quoted
}

func (b *Backend) why(c *httpx.Call, _ httpx.None) (reasons, error) {
	out := reasons{Given: []givenPart{}, quoted: quoted{[]memory.Memory{}, []memory.Message{}}}
	num, err := c.Number("message")
	if err != nil || (num == 0) == (c.Text("trace") == "") {
		return out, httpx.Invalid("give either trace, an id, or message, a number")
	}
	b.flushBriefly(c)
	var trace companion.Trace
	if num != 0 {
		trace, err = b.Engine.TraceOf(c, c.View, num)
	} else {
		trace, err = b.Engine.Trace(c, c.View, c.Text("trace"))
	}
	if errors.Is(err, memory.ErrNotFound) {
		return out, nil
	} else if err != nil {
		return out, err
	}
	out.Trace = &trace
	var recalled []int64
	for _, stage := range trace.Stages {
		for _, candidate := range stage.Candidates {
			if !slices.Contains(recalled, candidate.Num) {
				recalled = append(recalled, candidate.Num)
			}
		}
	}
	parts := trace.Given
	if parts == nil && recalled != nil { // an older trace, or a check-in's
		parts = []companion.Given{{Source: "recall", Nums: recalled}}
	}
	for _, part := range parts {
		found, err := b.quoted(c, part.Nums)
		if err != nil {
			return out, err
		}
		out.Given = append(out.Given, givenPart{part, found})
	}
	out.quoted, err = b.quoted(c, recalled)
	return out, err
}

func (b *Backend) quoted(c *httpx.Call, nums []int64) (quoted, error) {
	messages, memories, err := b.Store.Index().Fetch(c, c.View, nums)
	return quoted{inOrder(nums, memories), inOrder(nums, messages)}, err
}

func inOrder[T any](nums []int64, byNum map[int64]T) []T {
	items := []T{}
	for _, num := range nums {
		if item, ok := byNum[num]; ok {
			items = append(items, item)
		}
	}
	return items
}
