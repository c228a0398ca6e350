package companion

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/memory"
)

// A Spend is what the model calls of one purpose took on one day.
type Spend struct {
	Date    string `json:"date,omitempty"` // in the owner's zone, as 2006-01-02
	Purpose string `json:"purpose"`        // reply, planner, replyer, review, care, vision, or side for what was passed through
	Calls   int    `json:"calls"`
	model.Usage
}

// Usage returns an owner's model calls from since's date on, by date and purpose. Failed calls report no usage, and are left out.
func (e *Engine) Usage(ctx context.Context, owner string, since time.Time) ([]Spend, error) {
	return e.UsageIn(ctx, memory.Scope{Owner: owner}.Everything(), since)
}

// UsageIn is [Engine.Usage] for one view. Unless that is the whole of its owner's, it gets only the calls of turns that had it as [Input.View].
func (e *Engine) UsageIn(ctx context.Context, v memory.View, since time.Time) ([]Spend, error) {
	if e.store == nil {
		return nil, errNoStore
	}
	days, err := e.usage.Days(ctx, v.Scope.Owner, callerOf(v), since)
	spends := []Spend{}
	for _, day := range days {
		for _, purpose := range slices.Sorted(maps.Keys(day.Purposes)) {
			total := day.Purposes[purpose]
			spends = append(spends, Spend{day.Date, string(purpose), total.Calls, total.Usage})
		}
	}
	return spends, err
}

// callerOf names a limited view in the ledger. The owner's own has no name.
func callerOf(v memory.View) string {
	if key := v.Key(); key == v.Scope.Everything().Key() || key == (memory.View{Scope: memory.Scope{Owner: v.Scope.Owner}, PersonaPools: true}).Key() {
		return ""
	}
	return viewKey(v, "usage")[:12]
}

func (s setting) caller() string {
	if s.in.View == nil {
		return ""
	}
	return callerOf(*s.in.View)
}
