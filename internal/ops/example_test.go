package ops_test

import (
	"fmt"
	"time"

	"github.com/companion-go/companion/internal/ops"
)

func ExampleParseTime() {
	now := time.Date(2026, 3, 12, 15, 0, 0, 0, time.UTC)
	for _, text := range []string{"2026/3/1 14:20", "last week", "上个月", "tea last week"} {
		t, err := ops.ParseTime(text, now)
		fmt.Println(t.Format(time.DateTime), err == nil)
	}
	// Output:
	// 2026-03-01 14:20:00 true
	// 2026-03-02 00:00:00 true
	// 2026-02-01 00:00:00 true
	// 0001-01-01 00:00:00 false
}
