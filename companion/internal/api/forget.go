package api

import (
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/memory"
)

type forgetRequest struct {
	Memories []string            `json:"memories,omitempty"`
	Messages []memory.MessageRef `json:"messages,omitempty"`
	Session  string              `json:"session,omitempty"`
	Phrase   string              `json:"phrase,omitempty"`
	Replaced bool                `json:"replaced,omitempty" jsonschema:"Also take the earlier facts that these memories replaced."`
	DryRun   bool                `json:"dry_run,omitempty" jsonschema:"Only say what would go."`
}

type forgotten struct {
	ops.Forgotten
	Texts []doomedMessage `json:"texts,omitempty" jsonschema:"In a dry run, the first 200 of whole, and of cut."`
}

type doomedMessage struct {
	Message memory.Message `json:"message"`
	Whole   bool           `json:"whole"`
	Quotes  []string       `json:"quotes,omitempty" jsonschema:"What the memories that go quote of it."`
}

func (b *Backend) forget(c *httpx.Call, in forgetRequest) (out forgotten, err error) {
	out.Forgotten, err = ops.Forget(c, b.Store, c.View, memory.Target{Memories: in.Memories, Messages: in.Messages, Session: in.Session,
		Phrase: in.Phrase, Replaced: in.Replaced, DryRun: in.DryRun})
	if err != nil || !in.DryRun {
		return out, err
	}
	gone, err := b.byID(c, lists.Map(lists.First(out.Gone, maxLimit), func(m ops.Named) string { return m.ID }))
	quotes := map[int64][]string{}
	for _, m := range gone {
		for _, e := range m.Evidence {
			quotes[e.Num] = append(quotes[e.Num], e.Quote)
		}
	}
	for i, refs := range [][]memory.MessageRef{out.Whole, out.Cut} {
		for _, ref := range lists.First(refs, maxLimit) {
			// One that cannot be told from its namesake in another pool is still counted.
			if m, err := b.Store.Message(c, c.View, ref.Session, ref.ID); err == nil {
				out.Texts = append(out.Texts, doomedMessage{m, i == 0, quotes[m.Num]})
			}
		}
	}
	return out, err
}
