package memory

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/backend/sqlite"
)

// intentKind is the kind of the records that hold intents. No view sees one.
const intentKind = backend.OwnKinds + "forget"

// An intent is the durable note of a forget, from which any process can finish it.
type intent struct {
	Step    step     `json:"step"`
	Erasure *erasure `json:"erasure,omitempty"` // holds the words, so it is dropped before the wipe
	Marks   *marks   `json:"marks,omitempty"`   // once the rows are erased

	scope Scope
	key   string // empty until it is stored
}

// A step is what a forget has to do next.
type step int

const (
	eraseRows step = iota
	eraseCopies
	wipeFiles
	guardTurns // only its marks are left, for turns that were under way
)

// guardTime is how long a finished forget keeps its marks.
const guardTime = time.Hour

// errOvertaken says that another process has done a step.
var errOvertaken = errors.New("overtaken")

// carryOut does the steps that are left of a forget.
func (s *Store) carryOut(ctx context.Context, in *intent) error {
	if in.Step == eraseRows {
		if err := s.eraseRows(ctx, in); err != nil {
			return err
		}
	}
	var inCopies error
	if in.Step == eraseCopies {
		// A copy that cannot be changed must not keep the words in the store. SyncCopies tries it again.
		inCopies = s.forgetInCopies(ctx, in.Erasure)
		in.Erasure = nil
		if err := s.advance(ctx, in, wipeFiles); err != nil {
			return errors.Join(inCopies, err)
		}
	}
	if err := errors.Join(sqlite.SweepScratch(s.scratch), s.db().Scrub(ctx)); err != nil {
		return errors.Join(inCopies, err)
	}
	return errors.Join(inCopies, s.advance(ctx, in, guardTurns))
}

// eraseRows erases in batches. The first stores the intent, and the last also takes what was said since the search.
func (s *Store) eraseRows(ctx context.Context, in *intent) error {
	e := in.Erasure
	in.scope = Scope{Owner: e.View.Scope.Owner}
	for nums, last := e.nums(), false; !last; {
		batch := slices.Clone(nums[:min(batchSize, len(nums))])
		nums = nums[len(batch):]
		last = len(nums) == 0
		err := s.write(ctx, e.View, func(t *tx) error {
			if in.key != "" && t.stepOf(in) != eraseRows {
				return errOvertaken
			}
			if last {
				batch = union(batch, e.takeLate(t)...)
			}
			if e.commit(t, e.sweep(t, batch, last), last); last {
				if e.Target.Owner || e.Target.Pool { // for any backup that is restored later
					t.addTombstone(t.emptiedHash(e.Target.Owner, e.View.Scope.Pool, t.forgets()))
				}
				in.Step, in.Marks = eraseCopies, t.marks(e)
			}
			if last || in.key == "" {
				t.putIntent(in)
			}
			return nil
		})
		if errors.Is(err, errOvertaken) {
			in.Step = eraseCopies
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// takeLate adds the messages that were stored or described while the forget was searching, and returns them.
func (e *erasure) takeLate(t *tx) (nums []int64) {
	for _, m := range t.messages(`AND seq > ? AND cut = 0 ORDER BY num`, e.Seen) {
		var asked *cut
		if parent := t.messageByID(m.Pool, m.Session, m.Parent); parent != nil && m.Origin == Companion && m.Num > e.Seen {
			asked = e.Cuts[parent.Num]
		}
		if asked != nil && !asked.found {
			e.at(m.Num).Whole = true
		}
		if e.consider(m.Message) || e.Cuts[m.Num] != nil {
			nums = append(nums, m.Num)
		}
	}
	return nums
}

// advance notes that a step is done, unless another process has got further.
func (s *Store) advance(ctx context.Context, in *intent, next step) error {
	in.Step = next
	return s.write(ctx, in.scope.View(), func(t *tx) error {
		if stored := t.intent(in.key); stored != nil && stored.Step < next {
			stored.Step, stored.Erasure = next, nil
			t.putIntent(stored)
		}
		return nil
	})
}

func (t *tx) intents(where string, args ...any) (all []*intent) {
	for _, r := range t.records(`kind = ? AND `+where, append([]any{intentKind}, args...)...) {
		in := &intent{scope: r.Scope, key: r.Key}
		t.decode(string(r.Data), in)
		all = append(all, in)
	}
	return all
}

func (t *tx) intent(key string) *intent {
	for _, in := range t.intents(`owner = ? AND pool = '' AND name = ?`, t.owner, key) {
		return in
	}
	return nil
}

// stepOf returns how far a stored intent has got. Its version column says so, which saves reading it.
func (t *tx) stepOf(in *intent) step {
	for _, version := range t.ints(`SELECT version FROM records WHERE `+recordKey, t.owner, "", intentKind, in.key) {
		return step(version)
	}
	return guardTurns
}

func (t *tx) putIntent(in *intent) {
	if in.key == "" {
		in.key = t.newID()
	}
	kept, due := *in, int64(1) // at once, by any clock
	if in.Step == guardTurns {
		due = micros(t.now.Add(guardTime))
	}
	if in.Erasure != nil {
		e := *in.Erasure
		e.Cuts = maps.Clone(e.Cuts)
		maps.DeleteFunc(e.Cuts, func(_ int64, c *cut) bool { return c.found })
		kept.Erasure = &e
	}
	t.exec(`DELETE FROM records WHERE `+recordKey, t.owner, "", intentKind, in.key)
	t.exec(`INSERT INTO records (owner, pool, kind, name, version, scene, labels, due, updated, sources, data) VALUES (?, '', ?, ?, ?, '', 0, ?, ?, '', ?)`,
		t.owner, intentKind, in.key, int(in.Step), due, micros(t.now), []byte(t.encode(kept)))
}

// finishForgets finishes the forgets that were interrupted, of every owner, and drops the marks that have had their time.
func (s *Store) finishForgets(ctx context.Context) error {
	var due []*intent
	err := s.readAll(ctx, func(t *tx) error {
		due = t.intents(`due <> 0 AND due <= ?`, max(micros(t.now), 1))
		return nil
	})
	if err != nil {
		return err
	}
	for _, in := range due {
		err = errors.Join(err, s.finish(ctx, in))
	}
	return err
}

func (s *Store) finish(ctx context.Context, in *intent) error {
	switch in.Step {
	case guardTurns:
		return s.write(ctx, in.scope.View(), func(t *tx) error {
			t.exec(`DELETE FROM records WHERE `+recordKey, t.owner, "", intentKind, in.key)
			return nil
		})
	case eraseRows:
		if err := s.search(ctx, in.Erasure); err != nil {
			return err
		}
	}
	return s.carryOut(ctx, in)
}
