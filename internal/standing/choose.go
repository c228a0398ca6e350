package standing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

// The shares of a budget, in hundredths, that come before chapters and older lines when not all fits.
const (
	lifeShare   = 55
	recentShare = 20
)

const (
	recentPast   = 30 * 24 * time.Hour // counted back from the newest memory, so that time alone drops nothing
	leastLife    = 900                 // tokens that the key lines of life now may take before any of the story
	keyRank      = 2                   // the last rank of those
	periodTokens = 9                   // of one period in the notice of what is left out
	noticeTokens = 45                  // of the rest of it
	leastLine    = 8                   // tokens that any line's prefix takes
)

// An item is an entry on its way to a page.
type item struct {
	*entry
	section section
	worded  Line // set when it is first needed
	size    int
	chosen  bool
	covered bool // by a chosen chapter
}

// A chooser picks the items of one page.
type chooser struct {
	writer prompt.Writer
	items  []*item // by date
	byID   map[string]*entry
	left   int
	months int // in a period
}

// take chooses items in order, for at most limit tokens, and returns how many it chose.
func (c *chooser) take(items []*item, limit int) (n int) {
	for _, it := range items {
		if limit = min(limit, c.left); it.chosen || it.cost+leastLine > limit {
			continue
		}
		if it.size == 0 {
			it.worded = it.line(c.writer)
			it.size = tokens.Count(it.worded.Text[:it.worded.From]) + it.cost + 1
		}
		if it.size <= limit {
			it.chosen, c.left, limit, n = true, c.left-it.size, limit-it.size, n+1
		}
	}
	return n
}

// where returns the items that keep accepts, newest first.
func (c *chooser) where(keep func(*item) bool) (found []*item) {
	for _, it := range slices.Backward(c.items) {
		if keep(it) {
			found = append(found, it)
		}
	}
	return found
}

// choose takes every memory if they all fit, and else what matters most, with every period of the story in view.
func (c *chooser) choose(budget int) {
	c.left = budget
	if all := c.where(func(it *item) bool { return it.Kind != memory.Chapter }); c.take(all, budget) == len(all) {
		return
	}
	newest := time.Time{}
	for _, it := range c.items {
		if it.chosen = false; it.Mentioned.After(newest) {
			newest = it.Mentioned
		}
	}
	c.left = budget - noticeTokens - periodTokens*c.divide(min(max(budget/100, 6), 24))

	life := c.where(func(it *item) bool { return it.section != story || it.Core && it.Status == memory.Active })
	slices.SortStableFunc(life, func(a, b *item) int { return cmp.Compare(a.rank(), b.rank()) })
	recent := c.where(func(it *item) bool {
		return it.section == story && it.Kind != memory.Chapter && newest.Sub(it.date) < recentPast
	})
	c.take(c.where(func(it *item) bool { return it.section == boundaries }), c.left)
	before := c.left
	c.take(slices.DeleteFunc(slices.Clone(life), func(it *item) bool { return it.rank() > keyRank }), max(budget*lifeShare/100, leastLife))
	c.take(life, budget*lifeShare/100-(before-c.left))
	c.take(recent, budget*recentShare/100)
	c.takeChapters()
	uncovered := c.byPeriod(func(it *item) bool { return !it.covered && it.section == story })
	c.takeInTurn(uncovered, 1)
	c.take(life, budget)
	c.take(recent, budget)
	c.takeInTurn(uncovered, len(c.items))
	c.takeInTurn(c.byPeriod(func(it *item) bool { return it.covered }), len(c.items))
}

// rank orders the lines of life now, the most needed first.
func (it *item) rank() int {
	switch {
	case it.SpeakerID != "":
		return 4
	case it.essential() || it.Protected:
		return 0
	case it.section == aboutUser && it.Attribute != "":
		return 1
	case it.section == plans, it.Kind == memory.Relation:
		return 2
	}
	return 3
}

// takeChapters takes the chapters that no other one cites, and marks what they cover.
func (c *chooser) takeChapters() {
	chapters := c.where(func(it *item) bool { return it.Kind == memory.Chapter })
	cited, covered := map[string]bool{}, map[string]bool{}
	for _, chapter := range chapters {
		for _, id := range chapter.DerivedFrom {
			cited[id] = true
		}
	}
	c.take(slices.DeleteFunc(slices.Clone(chapters), func(it *item) bool { return cited[it.ID] }), c.left)
	var cover func(ids []string)
	cover = func(ids []string) {
		for _, id := range ids {
			if e := c.byID[id]; e != nil && !covered[id] {
				if covered[id] = true; e.Kind == memory.Chapter {
					cover(e.DerivedFrom)
				}
			}
		}
	}
	for _, chapter := range chapters {
		if chapter.chosen {
			cover(chapter.DerivedFrom)
		}
	}
	for _, it := range c.items {
		it.covered = covered[it.ID]
	}
}

// divide picks the shortest periods of which there are at most limit, and returns how many there are.
func (c *chooser) divide(limit int) (n int) {
	for _, c.months = range []int{1, 3, 12, 60, 120000} {
		if n = len(c.byPeriod(func(*item) bool { return true })); n <= limit {
			break
		}
	}
	return n
}

func (c *chooser) period(it *item) int {
	year, month, _ := it.date.In(c.writer.Now.Location()).Date()
	return (year*12 + int(month) - 1) / c.months
}

// byPeriod groups the unchosen items that keep accepts. The periods, and the items in each, run newest first.
func (c *chooser) byPeriod(keep func(*item) bool) (periods [][]*item) {
	last := -1
	for _, it := range c.where(func(it *item) bool { return !it.chosen && it.Kind != memory.Chapter && keep(it) }) {
		if period := c.period(it); period != last {
			last, periods = period, append(periods, nil)
		}
		periods[len(periods)-1] = append(periods[len(periods)-1], it)
	}
	return periods
}

// takeInTurn takes one item of each period in each round.
func (c *chooser) takeInTurn(periods [][]*item, rounds int) {
	for round, more := 0, true; more && round < rounds; round++ {
		more = false
		for _, items := range periods {
			if round < len(items) {
				more = true
				c.take(items[round:round+1], c.left)
			}
		}
	}
}

// notice says how many memories of each period are neither shown nor covered.
func (c *chooser) notice() string {
	if c.months == 0 {
		return ""
	}
	var counts []string
	for _, items := range slices.Backward(c.byPeriod(func(it *item) bool { return !it.covered })) {
		zone := c.writer.Now.Location()
		from, to := items[len(items)-1].date.In(zone).Format("2006-01"), items[0].date.In(zone).Format("2006-01")
		if to != from {
			from += ".." + to[len(to)-2:]
			if to[:4] != from[:4] {
				from = from[:7] + ".." + to
			}
		}
		counts = append(counts, fmt.Sprintf("%s (%d)", from, len(items)))
	}
	if counts == nil {
		return ""
	}
	return c.writer.Language.Pick("You have more memories than fit here, so something that is missing may still have happened. Left out: ",
		"还有一些记忆放不下，所以这里没有不代表没发生。未列出的条数：") + strings.Join(counts, ", ")
}
