package importer

import (
	"context"
	"errors"
	"slices"

	"github.com/companion-go/companion/memory"
)

// countElsewhere counts the messages of a batch that another pool has already, as after an import for a private persona.
func (p *pass) countElsewhere(ctx context.Context, batch []memory.Message) {
	most := 0
	for _, other := range p.pools {
		if other.Pool == batch[0].Pool || other.Messages == 0 {
			continue
		}
		moved := slices.Clone(batch)
		for i := range moved {
			moved[i].Pool = other.Pool
		}
		counts, _ := p.store.Admin().CheckMessages(ctx, p.view(other.Pool), moved...) // what it refuses is no copy
		most = max(most, counts.Known)
	}
	p.report.Elsewhere += most
}

// withdrawOthers takes out of use what an earlier export had on a branch that the conversation has since left.
func (f *chatFile) withdrawOthers(ctx context.Context, session string, all, branch []node) error {
	if !f.writing || len(all) == len(branch) {
		return nil
	}
	on := map[string]bool{}
	for _, n := range branch {
		on[n.id] = true
	}
	left, err := f.storedAs(ctx, session, memory.Live, slices.DeleteFunc(slices.Clone(all), func(n node) bool { return on[n.id] }))
	if err != nil || left == nil {
		return err
	}
	// What was replaced cannot come back, so a return to it must not take its successor too.
	if replaced, err := f.storedAs(ctx, session, memory.Replaced, branch); err != nil || replaced != nil {
		return err
	}
	if err := f.flush(ctx); err != nil {
		return err
	}
	return f.store.Chat().Withdraw(ctx, f.view(f.partner.pool), left...)
}

// storedAs returns the Nums of those nodes that are stored in a state.
func (f *chatFile) storedAs(ctx context.Context, session string, state memory.State, nodes []node) (nums []int64, _ error) {
	for _, n := range nodes {
		m, err := f.store.Message(ctx, f.view(f.partner.pool), session, n.id)
		if err == nil && m.State == state && m.Pool == f.partner.pool {
			nums = append(nums, m.Num)
		} else if err != nil && !errors.Is(err, memory.ErrNotFound) && !errors.Is(err, memory.ErrInvalid) {
			return nil, err
		}
	}
	return nums, nil
}
