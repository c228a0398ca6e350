package standing

import (
	"regexp"

	"github.com/companion-go/companion/internal/dates"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

// Review marks a day that comes round. These stand in for it where a memory was typed, imported or stored in format 1.
var (
	yearlyWords = regexp.MustCompile(`birthday|anniversary|生日|纪念日|忌日`)
	eventWords  = regexp.MustCompile(`party|dinner|present|gift|cake|派对|聚会|宴|礼物|蛋糕`)
)

// For caution, these make any day a sad one.
var (
	deathWords   = regexp.MustCompile(`death|died|passed away|passing|\blate \w+'s|忌日|去世|过世|离世|已故`)
	partingWords = regexp.MustCompile(`break-?up|broke up|divorce|分手|离婚`)
)

// unmarkedDay returns the one day of the year that a birthday's or an anniversary's summary names, if it does.
func unmarkedDay(m memory.Memory) (found memory.Yearly) {
	if m.Kind != memory.Fact && m.Kind != memory.Profile && m.Kind != memory.Relation {
		return found
	}
	text := terms.Fold(m.Summary)
	if !yearlyWords.MatchString(text) || eventWords.MatchString(text) {
		return found
	}
	named := dates.Find(text, m.Mentioned, dates.Past)
	// A date with a recent year, or one such as "Friday", may be that of a party.
	if len(named) != 1 || !named[0].Yearly && named[0].To.After(m.Mentioned.AddDate(-1, 0, 0)) {
		return found
	}
	found.Month, found.Day, found.Lunar = named[0].DayOfYear()
	return found
}
