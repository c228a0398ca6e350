package memory

import "context"

// Withdraw marks messages of v's own pool, by Num, as [Replaced], as an edit at their source would. The
// messages that follow them, and the memories that rested on them alone, go out of use too. Nothing is
// erased, and a Num that v may not see is ignored.
func (c Chat) Withdraw(ctx context.Context, v View, nums ...int64) error {
	return wrap("withdraw messages", c.store.write(ctx, v, func(t *tx) error {
		for _, num := range nums {
			if m := t.messageByNum(num); m != nil && m.State == Live && m.Pool == v.Scope.Pool && v.Allows(m.Access()) {
				t.replaceBranch(m)
			}
		}
		return t.err
	}))
}
