package storetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/companion-go/companion/memory"
)

var propertyCases = map[string]func(*fixture){
	"any plan is undone exactly, or changes nothing": func(f *fixture) {
		applied, refused := map[memory.OpKind]int{}, 0
		for seed := range uint64(6) {
			f := f.as(memory.Scope{Owner: fmt.Sprint("owner ", seed)}.Everything())
			g := newGenerator(f, seed)
			for range 90 {
				plan, before := g.plan(), f.state()
				preview, err := f.s.Preview(f.ctx, f.v, plan)
				f.NoErr(err)
				if len(preview.Refused) > 0 {
					_, err := f.s.Apply(f.ctx, f.v, plan)
					f.True(err != nil) // apply refuses what preview refuses
					refused++
				}
				f.Equal(f.state(), before) // a preview or a refused plan changes nothing
				entry, err := f.s.Apply(f.ctx, f.v, preview.Plan)
				f.NoErr(err) // what preview passes can be applied
				if entry.ID == 0 || entry.Repeated {
					f.Equal(f.state(), before)
					continue
				}
				f.Equal(len(entry.Changes), len(preview.Changes))
				f.checkInvariants()
				_, err = f.s.Undo(f.ctx, f.v, 0)
				f.NoErr(err)
				f.Equal(f.state(), before) // undo restores the store
				_, err = f.s.Apply(f.ctx, f.v, preview.Plan)
				f.NoErr(err) // and the plan can be applied again
				for _, op := range preview.Plan.Ops {
					applied[op.Op]++
				}
			}
		}
		f.True(refused > 50)
		f.Equal(len(applied), len(opKinds)-1) // every real operation took part
	},
	"forgetting and undoing in any order leave no trace and no loose end": func(f *fixture) {
		for seed := range uint64(3) {
			f := f.as(memory.Scope{Owner: fmt.Sprint("owner ", seed)}.Everything())
			g := newGenerator(f, 100+seed)
			for round := range 60 {
				preview, err := f.s.Preview(f.ctx, f.v, g.plan())
				f.NoErr(err)
				_, err = f.s.Apply(f.ctx, f.v, preview.Plan)
				f.NoErr(err)
				_, _ = f.s.Undo(f.ctx, f.v, int64(1+g.IntN(2*round+1))) // often stale or unknown, which is fine
				if memories := f.memories(); round%10 == 9 && len(memories) > 0 {
					m := pick(g, memories)
					f.forget(memory.Target{Memories: []string{m.ID}})
					f.True(!strings.Contains(f.everything(), m.Evidence[0].Quote))
				}
				f.checkInvariants()
			}
		}
	},
}

// checkInvariants checks what must hold of every memory after any change.
func (f *fixture) checkInvariants() {
	f.Helper()
	messages, memories := map[int64]memory.Message{}, map[string]memory.Memory{}
	for _, m := range f.messages() {
		messages[m.Num] = m
	}
	for _, m := range f.memories() {
		memories[m.ID] = m
	}
	for _, m := range memories {
		f.True(len(m.Evidence) > 0)
		for _, e := range m.Evidence {
			source := messages[e.Num]
			f.True(strings.Contains(source.Text, e.Quote))                                        // each quote is in its source
			f.True(source.Labels&^m.Labels == 0 && slices.Contains(m.Scenes, source.Scene))       // never more visible than its evidence
			f.True(source.Role == memory.User || m.Fiction || m.Subject == memory.AboutCompanion) // the assistant proves nothing
		}
		if m.Status == memory.Rejected {
			m.Conflicts = nil // nothing keeps them up to date
		}
		for _, id := range slices.Concat(m.Links, m.Supersedes, m.DerivedFrom, m.Conflicts) {
			f.True(memories[id].ID == id && id != m.ID) // references lead somewhere else
		}
		for _, id := range m.DerivedFrom {
			f.True(memories[id].Labels&^m.Labels == 0) // never more visible than what it derives from
		}
	}
}

var opKinds = []memory.OpKind{memory.OpAdd, memory.OpRefine, memory.OpMerge, memory.OpSupersede, memory.OpLink, memory.OpFreeze,
	memory.OpRelease, memory.OpLabel, memory.OpCore, memory.OpProtect, memory.OpClose, memory.OpAccept, memory.OpReject, memory.OpHide,
	memory.OpRetire, "invented"}

// A generator makes random plans, many of them invalid.
type generator struct {
	*rand.Rand
	f *fixture
}

const generatedMessages = 24

func newGenerator(f *fixture, seed uint64) generator {
	g := generator{rand.New(rand.NewPCG(seed, 1)), f} //nolint:gosec // seeded, so that a failure repeats
	lines := make([]memory.Message, generatedMessages)
	for i := range lines {
		lines[i] = memory.Message{ID: fmt.Sprint(i), Text: fmt.Sprintf("甲%d号, 乙%d号", i, i), Review: memory.Waiting,
			Scene: pick(g, []string{"main", "main", "pet", "office"}), Fiction: g.IntN(20) == 0}
		if g.IntN(8) == 0 {
			lines[i].Role, lines[i].Parent = memory.Assistant, fmt.Sprint(i-1)
		}
	}
	f.append(lines...)
	return g
}

func pick[T any](g generator, items []T) T { return items[g.IntN(len(items))] }

func (g generator) plan() memory.Plan {
	ids := []string{"new"}
	hidden := map[string]bool{}
	for _, m := range g.f.memories() {
		ids, hidden[m.ID] = append(ids, m.ID), m.Forgetting
	}
	plan := memory.Plan{By: pick(g, []memory.Author{memory.ByUser, memory.ByUser, memory.ByReview})}
	for range 1 + g.IntN(4) {
		op := memory.Op{Op: pick(g, opKinds), ID: pick(g, ids), Off: g.IntN(4) == 0, Pending: g.IntN(4) == 0, Keep: g.IntN(4) == 0}
		if g.IntN(4) == 0 {
			op.Op = memory.OpAdd
		}
		switch op.Op {
		case memory.OpAdd, memory.OpRefine, memory.OpSupersede:
			n := g.IntN(generatedMessages)
			op.Content = fact(fmt.Sprint("summary ", g.IntN(40)), fmt.Sprint(n), fmt.Sprintf("%s%d号", pick(g, []string{"甲", "乙", "甲", "乙", "丙"}), n)).Content
			op.Kind, op.Detail = pick(g, []memory.Kind{"", memory.Episode, memory.Profile, memory.Thread, memory.Expression}), "detail"
			if g.IntN(4) == 0 {
				op.DerivedFrom = []string{pick(g, ids)}
			}
			if op.Op == memory.OpAdd {
				op.ID = pick(g, []string{"", "new"})
			}
		case memory.OpMerge, memory.OpLink:
			op.With = []string{pick(g, ids)}
		case memory.OpLabel:
			op.Labels = pick(g, []memory.Labels{memory.Sensitive, memory.Work})
		case memory.OpAccept:
			// Accepting a hidden memory is a forget, which no undo reverses.
			if len(plan.Ops) > 0 || hidden[op.ID] {
				continue
			}
		}
		plan.Ops = append(plan.Ops, op)
	}
	return plan
}
