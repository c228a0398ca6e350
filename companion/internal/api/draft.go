package api

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

// draftRoutes are those of a pool's draft: the plan that was last previewed.
func (b *Backend) draftRoutes() []httpx.Route {
	return []httpx.Route{
		httpx.JSON("GET /api/review", "Say what a review of a pool would cost, and show its last preview",
			b.reviewState).Query("pool"),
		httpx.JSON("GET /api/review/pools", "List the pools that hold messages which review has not read", b.unreadPools),
		httpx.JSON("POST /api/review/step", "Drop, reword or apply one step of the last preview", b.changeStep).Query("pool"),
		httpx.JSON("DELETE /api/review", "Discard the last preview; its messages stay unread",
			func(c *httpx.Call, _ httpx.None) (httpx.None, error) {
				return httpx.None{}, b.Store.ReviewQueue().SaveDraft(c, writingTo(c, c.Text("pool")), memory.Plan{})
			}).Query("pool"),
	}
}

type reviewStatus struct {
	Estimate review.Estimate `json:"estimate"`
	Draft    *draft          `json:"draft,omitempty" jsonschema:"Absent once it has been applied, or has gone stale."`
}

type draft struct {
	preview
	Version string          `json:"version" jsonschema:"Differs whenever the steps do."`
	Known   []memory.Memory `json:"known" jsonschema:"The stored memories that the steps change or conflict with."`
}

func (b *Backend) reviewState(c *httpx.Call, _ httpx.None) (out reviewStatus, err error) {
	reviewer, _ := b.Reviewer() // an estimate needs no model
	if out.Estimate, err = ops.Estimate(c, b.Store, reviewer, writingTo(c, c.Text("pool")).Scope, nil); err != nil {
		return out, err
	}
	out.Draft, err = b.draft(c)
	if errors.Is(err, memory.ErrNotFound) || errors.Is(err, memory.ErrStale) {
		err = nil
	}
	return out, err
}

// draft returns the pool's draft while applying it would change a memory or mark a message as read.
func (b *Backend) draft(c *httpx.Call) (*draft, error) {
	plan, err := b.Store.ReviewQueue().Draft(c, writingTo(c, c.Text("pool")))
	if err != nil {
		return nil, err
	}
	p, err := b.preview(c, plan)
	if err != nil {
		return nil, err
	}
	if len(p.Changes) == 0 {
		read, _, err := b.Store.Index().Fetch(c, c.View, lists.First(plan.Reviewed, maxLimit))
		if !slices.ContainsFunc(slices.Collect(maps.Values(read)), func(m memory.Message) bool { return slices.Contains(unread, m.Review) }) {
			return nil, cmp.Or(err, fmt.Errorf("the previewed plan: %w", memory.ErrNotFound))
		}
	}
	steps, err := json.Marshal(p.Plan.Ops)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(steps)
	known, err := b.byID(c, slices.Sorted(maps.Keys(p.Plan.Versions)))
	return &draft{p, hex.EncodeToString(sum[:8]), known}, err
}

var unread = []memory.ReviewState{memory.Held, memory.Waiting}

func (b *Backend) unreadPools(c *httpx.Call, _ httpx.None) (page Page[string], err error) {
	scopes, err := b.Store.Admin().Pools(c, c.View.Scope.Owner)
	page = All[string](nil)
	for _, scope := range scopes {
		for _, state := range unread {
			found, err := lists.Collect(b.Store.Messages(c, only(c, scope.Pool), memory.MessageQuery{Review: state, Limit: 1}))
			if err != nil {
				return page, err
			}
			if len(found) > 0 {
				page.Items = append(page.Items, scope.Pool)
				break
			}
		}
	}
	return page, err
}

type stepChange struct {
	Version string `json:"version" jsonschema:"Of the draft that was read."`
	Index   int    `json:"index"`
	Action  string `json:"action" jsonschema:"One of drop, reword and apply."`
	Summary string `json:"summary,omitempty" jsonschema:"For reword."`
}

type stepResult struct {
	Entry   *memory.Entry `json:"entry,omitempty" jsonschema:"Of a step that was applied."`
	Dropped int           `json:"dropped" jsonschema:"Further steps that rested on it, and so went too."`
}

func (b *Backend) changeStep(c *httpx.Call, in stepChange) (out stepResult, err error) {
	d, err := b.draft(c)
	switch {
	case err != nil:
		return out, err
	case d.Version != in.Version:
		return out, fmt.Errorf("%w: the plan has changed since it was read", memory.ErrStale)
	case in.Index < 0 || in.Index >= len(d.Plan.Ops):
		return out, httpx.Invalid("the plan has no step %d", in.Index)
	}
	v, plan := writingTo(c, c.Text("pool")), d.Plan
	switch in.Action {
	case "drop":
		plan.Ops = slices.Delete(plan.Ops, in.Index, in.Index+1)
	case "reword":
		if plain.Blank(in.Summary) || plan.Ops[in.Index].Summary == "" {
			return out, httpx.Invalid("reword needs a summary, and a step that has one")
		}
		plan.Ops[in.Index].Summary = in.Summary
	case "apply":
		applied, err := entry(b.Store.Apply(c, v, alone(plan, in.Index)))
		if err != nil {
			return out, err
		}
		out.Entry, plan = &applied, after(plan, in.Index, applied)
	default:
		return out, httpx.Invalid("action must be drop, reword or apply")
	}
	rest, err := b.Store.Preview(c, v, plan)
	if err != nil {
		return out, err
	}
	if out.Dropped = len(rest.Refused); out.Dropped > 0 && in.Action == "reword" {
		return out, &rest.Refused[0]
	}
	return out, b.Store.ReviewQueue().SaveDraft(c, v, rest.Plan)
}

// alone returns a plan of one step. Only the last that is left takes the messages off the review queue.
func alone(plan memory.Plan, index int) memory.Plan {
	if len(plan.Ops) > 1 {
		plan.Ops, plan.Reviewed = plan.Ops[index:index+1], nil
	}
	return plan
}

// after returns what is left of plan once a step has been applied. The other steps then call what it wrote by its real id.
func after(plan memory.Plan, index int, applied memory.Entry) memory.Plan {
	step, versions, written := plan.Ops[index], map[string]int64{}, ""
	maps.Copy(versions, plan.Versions)
	for _, change := range applied.Changes {
		if m := change.After; m != nil {
			if versions[m.ID] = m.Version; change.Before == nil || written == "" && m.Summary == plain.OneLine(step.Summary) {
				written = m.ID
			}
		}
	}
	rename := func(name string) string {
		if name != "" && (name == step.As || name == step.ID && step.Op == memory.OpAdd) {
			return cmp.Or(written, name)
		}
		return name
	}
	plan.Ops, plan.Versions = slices.Delete(plan.Ops, index, index+1), versions
	for i := range plan.Ops {
		op := &plan.Ops[i]
		op.ID, op.With, op.DerivedFrom = rename(op.ID), lists.Map(op.With, rename), lists.Map(op.DerivedFrom, rename)
	}
	return plan
}
