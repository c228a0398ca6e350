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
	lossWords   = regexp.MustCompile(`death|died|passed away|passing|忌日|去世|过世`)
)

// unmarkedDay returns the one day of the year that a birthday's or an anniversary's summary names, if it does.
func unmarkedDay(m memory.Memory) (found memory.Yearly, sad bool) {
	if m.Kind != memory.Fact && m.Kind != memory.Profile && m.Kind != memory.Relation {
		return found, false
	}
	text := terms.Fold(m.Summary)
	if !yearlyWords.MatchString(text) {
		return found, false
	}
	named := dates.Find(text, m.Mentioned, dates.Past)
	// A date with a recent year, or one such as "Friday", may be that of a party.
	if len(named) != 1 || !named[0].Yearly && named[0].To.After(m.Mentioned.AddDate(-1, 0, 0)) {
		return found, false
	}
	found.Month, found.Day, found.Lunar = named[0].DayOfYear()
	return found, lossWords.MatchString(text)
}
