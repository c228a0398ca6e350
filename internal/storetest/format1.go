package storetest

import (
	"embed"
	"slices"
	"strings"
	"testing"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/memory"
)

// Format1 holds one store as the last release of format 1 wrote it: testdata/format1.zip is its backup,
// .jsonl its export, and .sql its rows in PostgreSQL. Under each of our kinds it also has a caller's records.
//
//go:embed testdata/format1.*
var Format1 embed.FS

// CheckUpgraded checks that in s, which was made from [Format1], our records
// have moved and the caller's have not. Absent lists our kinds that s must lack.
func CheckUpgraded(t *testing.T, s *memory.Store, absent ...string) {
	f := fixtureOn(t, s).as(memory.Scope{Owner: "owner"}.Everything())
	var ours []string
	callers := 0
	for _, r := range all(f, s.Records(f.ctx, f.v, memory.RecordQuery{})) {
		kind, own := strings.CutPrefix(r.Kind, backend.OwnKinds)
		if own == (string(r.Data) == `{"caller":1}`) {
			t.Errorf("record %q %q is on the wrong side", r.Kind, r.Key)
		} else if own {
			ours = append(ours, kind)
		} else {
			callers++
		}
	}
	want := strings.Fields("diary image mood mood-change outbox persona persona-choice persona-index session talk token trace usage")
	f.Equal(slices.Compact(ours), slices.DeleteFunc(want, func(kind string) bool { return slices.Contains(absent, kind) }))
	f.True(callers >= 14) // of 17: that release itself left some out of its export, and expired some before the move
}
