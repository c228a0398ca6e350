package memory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// An executor checks a plan's steps one by one, and turns those that pass into a draft.
type executor struct {
	*draft
	by       Author
	versions map[string]int64
	names    map[string]string // what the plan calls its new memories
	forget   []string          // hidden now, and erased once the plan has committed
}

var operations = map[OpKind]func(*executor, Op) error{
	OpAdd: (*executor).add, OpRefine: (*executor).refine, OpMerge: (*executor).merge, OpSupersede: (*executor).supersede,
	OpLink: (*executor).link, OpLabel: (*executor).label, OpAccept: (*executor).accept, OpReject: (*executor).reject,
	OpFreeze: (*executor).flag, OpRelease: (*executor).flag, OpCore: (*executor).flag, OpProtect: (*executor).flag,
	OpClose: (*executor).flag, OpHide: (*executor).flag, OpForget: (*executor).flag, OpRetire: (*executor).end,
}

func (t *tx) executor(p Plan) (*executor, error) {
	x := &executor{draft: t.draft(), by: cmp.Or(fold(p.By), ByUser), versions: p.Versions, names: map[string]string{}}
	switch {
	case p.Format > LatestPlanFormat:
		return nil, fmt.Errorf("plan format %d was %w", p.Format, ErrNewer)
	case p.Owner != "" && p.Owner != t.owner:
		return nil, invalid("the plan was made for another scope")
	case x.by != ByUser && x.by != ByReview:
		return nil, invalid("unknown author %.40q: use user or review", p.By)
	case len(p.Ops) > MaxOps:
		return nil, invalid("the plan has %d operations; the limit is %d", len(p.Ops), MaxOps)
	}
	return x, nil
}

// run adds one step to the draft, or returns why not and leaves the draft as it was.
func (x *executor) run(op Op) error {
	op.Op = fold(op.Op)
	operation, ok := operations[op.Op]
	switch {
	case !ok:
		return invalid("unknown operation %.40q: use one of %s", op.Op, slices.Sorted(maps.Keys(operations)))
	case max(len(op.With), len(op.Keywords), len(op.Entities), len(op.Evidence)) > MaxItems:
		return invalid("%s: more than %d memories, quotes, keywords or entities", op.Op, MaxItems)
	case len(op.DerivedFrom) > MaxChapterSources || len(op.Situations) > MaxSituations:
		return invalid("%s: more than %d sources or %d situations", op.Op, MaxChapterSources, MaxSituations)
	}
	op.Content = op.tidy()
	forget := x.forget
	err := operation(x, op)
	if err == nil {
		err = x.checkStep()
	}
	if err != nil {
		x.forget = forget
		x.drop()
		return fmt.Errorf("%s: %w", op.Op, err)
	}
	x.keep()
	return nil
}

// checkStep refuses a step that changes a memory which is newer than the plan, or overfills what is always shown.
func (x *executor) checkStep() error {
	for _, id := range slices.Sorted(maps.Keys(x.step.memories)) {
		if err := x.checkVersion(id); err != nil {
			return err
		}
		m := x.step.memories[id]
		was, ok := x.accepted.memories[id]
		if !ok {
			was = x.stored[id]
		}
		for _, c := range capacities {
			if !c.counts(m, m) || c.counts(was, m) {
				continue
			}
			if len(x.where(x.memories(c.stored), func(o *Memory) bool { return c.counts(o, m) })) > c.limit {
				return invalid("there are already %d %s: merge or retire one first", c.limit, c.name)
			}
		}
	}
	return nil
}

type capacity struct {
	name, stored string
	limit        int
	match        func(*Memory) bool
}

var capacities = []capacity{
	{"profile lines", `AND kind = 'profile' AND status = 'active'`, MaxProfile, func(m *Memory) bool { return m.Kind == Profile }},
	{"core memories", `AND core = 1 AND status = 'active'`, MaxCoreFact, func(m *Memory) bool { return m.Core }},
}

// counts reports whether m takes up room in the same place as peer would.
func (c capacity) counts(m, peer *Memory) bool {
	return m != nil && m.Status == Active && c.match(m) && sameRealm(m, peer)
}

// sameRealm reports whether two memories are of one pool, speaker and story.
func sameRealm(a, b *Memory) bool {
	return a.Pool == b.Pool && a.SpeakerID == b.SpeakerID && a.Fiction == b.Fiction && (!a.Fiction || a.Persona == b.Persona)
}

// checkVersion returns [ErrStale] if a memory is not as the plan's author saw it.
func (x *executor) checkVersion(id string) error {
	x.get(id)
	if seen, ok := x.versions[id]; ok && (x.stored[id] == nil || x.stored[id].Version != seen) {
		return fmt.Errorf("%w: memory %s has changed since the plan was made", ErrStale, id)
	}
	return nil
}

// target returns the memory that a step names, ready to be changed.
func (x *executor) target(name string) (*Memory, error) {
	if name == "" {
		return nil, invalid("id is missing")
	}
	id := cmp.Or(x.names[name], name)
	if err := x.checkVersion(id); err != nil {
		return nil, err
	}
	switch m := x.get(id); {
	case m == nil || !x.view.Allows(m.Access()):
		return nil, fmt.Errorf("memory %.40q: %w", name, ErrNotFound)
	case !x.view.writes(m.Pool):
		return nil, invalid("memory %s is in a pool that this view only reads", id)
	}
	return x.edit(id), nil
}

// current is like target, for a step that needs a memory which is active or pending.
func (x *executor) current(name string) (*Memory, error) {
	m, err := x.target(name)
	if err == nil && m.Status != Active && m.Status != Pending {
		return nil, invalid("memory %s is %s", m.ID, m.Status)
	}
	return m, err
}

// mayRewrite refuses a model's change to a protected memory.
func (x *executor) mayRewrite(m *Memory) error {
	if x.by == ByReview && m.Protected {
		return invalid("memory %s is protected", m.ID)
	}
	return nil
}

func (x *executor) userOnly(what string) error {
	if x.by != ByUser {
		return invalid("only the user can %s", what)
	}
	return nil
}
