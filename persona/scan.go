package persona

import (
	"cmp"
	"slices"
	"strings"
)

// The work of looking for keys is counted in steps: one instruction of a pattern on one byte.
const (
	maxScanWork = 64 << 20 // in one turn
	lookWork    = 16       // to look at a passage at all
	plainBytes  = 8        // that a plain key gets through in a step
)

// A scan decides which entries one turn gets. It keeps nothing between turns:
// timers are read from the history, so a retry or an edit gives the right result.
type scan struct {
	*lore
	x        *expander
	history  []Message
	messages []*passage // beside history, filled on demand
	found    []*passage // the text of entries that may trigger others
	decided  map[int32]bool
	groups   map[string]bool // the groups that have their winner
	work     int
	denied   bool // a key of the entry at hand was not looked for
	skipped  int  // the entries that were left out for that
}

func (l *lore) newScan(x *expander, history []Message) *scan {
	return &scan{lore: l, x: x, history: history, messages: make([]*passage, len(history)), decided: map[int32]bool{}, groups: map[string]bool{}}
}

// spend reports whether the turn can afford more work.
func (s *scan) spend(work int) bool {
	if s.work+work > maxScanWork {
		s.denied = true
		return false
	}
	s.work += work
	return true
}

// triggered returns the entries for this turn in prompt order, and how many did not fit.
func (l *lore) triggered(x *expander, history []Message) (chosen []*loreEntry, dropped int) {
	dropped = l.dropped
	if len(l.entries) == 0 {
		return nil, dropped
	}
	s := l.newScan(x, history)
	left := slices.Clone(l.left)
	for round := 0; round <= maxRecursion; round++ {
		kept, over := afford(s.settleGroups(s.round(round)), left, func(e *loreEntry) string { return x.expand(e.Content) })
		chosen, dropped = append(chosen, kept...), dropped+over
		if round == 0 {
			kept = slices.Concat(l.stable, kept)
		}
		if !s.recurse(kept) {
			break
		}
	}
	slices.SortFunc(chosen, byPromptOrder)
	return chosen, dropped + s.skipped
}

// recurse lets the text of entries trigger others, and reports whether there is any.
func (s *scan) recurse(entries []*loreEntry) bool {
	x := *s.x
	x.scanning = true
	var texts []string
	for _, e := range entries {
		if e.recursive && !e.PreventRecursion {
			texts = append(texts, x.expand(e.Content))
		}
	}
	if len(texts) > 0 {
		s.found = append(s.found, s.passage(strings.Join(texts, "\n")))
	}
	return len(texts) > 0
}

func (s *scan) passage(text string) *passage {
	p := newPassage(text)
	p.candidates = s.index.find(p.folded)
	return p
}

// window returns the depth messages before end, each with its speaker's name.
func (s *scan) window(end, depth int) []*passage {
	start := max(end-depth, 0)
	for i := start; i < end; i++ {
		if s.messages[i] != nil {
			continue
		}
		m, card := s.history[i], s.x.r.card
		switch m.Role {
		case User:
			m.Name = cmp.Or(m.Name, card.UserName, s.x.env.User)
		case Assistant:
			m.Name = cmp.Or(m.Name, card.Name)
		}
		if m.Name != "" {
			m.Text = m.Name + ": " + m.Text
		}
		s.messages[i] = s.passage(m.Text)
	}
	return s.messages[start:end:end]
}

// round returns the entries that newly fire.
func (s *scan) round(round int) []*loreEntry {
	end := len(s.history)
	candidates := slices.Clone(s.unindexed)
	for _, p := range slices.Concat(s.window(end, s.reach), s.found) {
		candidates = append(candidates, p.candidates...)
	}
	slices.Sort(candidates)
	var fired []*loreEntry
	for _, i := range slices.Compact(candidates) {
		e := s.entries[i]
		if s.decided[i] || end < e.Delay || round == 0 && e.OnlyRecursion || round > 0 && (!e.recursive || e.ExcludeRecursion) {
			continue
		}
		s.denied = false
		sticky, cooling := s.timers(e)
		fires := sticky || !cooling && s.matches(e, append(s.window(end, e.depth), s.found...))
		if s.decided[i] = fires || cooling || s.denied; s.denied {
			s.skipped++
		}
		if !fires || s.denied {
			continue
		}
		if sticky || e.Probability == nil || s.chance(e)*100 < float64(*e.Probability) {
			fired = append(fired, e)
		}
	}
	return fired
}

func (s *scan) chance(e *loreEntry) float64 {
	return s.x.random(s.x.env.Seed ^ uint64(e.serial+1)<<32).Float64()
}

func (s *scan) matches(e *loreEntry, passages []*passage) bool {
	if !s.spend(lookWork+len(passages)) || e.Constant {
		return !s.denied
	}
	if !slices.ContainsFunc(e.primary, func(k key) bool { return k.in(passages, &e.Entry, s) }) {
		return false
	}
	found := 0
	for _, k := range e.secondary {
		if k.in(passages, &e.Entry, s) {
			found++
		}
	}
	switch {
	case len(e.secondary) == 0:
		return true
	case e.Logic == NotAllKeys:
		return found < len(e.secondary)
	case e.Logic == NoKey:
		return found == 0
	case e.Logic == AllKeys:
		return found == len(e.secondary)
	default:
		return found > 0
	}
}

// timers learns whether e is being held on or off. A trigger has no effect after its timers have run out,
// so it reads back only to the last stretch of that length in which nothing could trigger e.
func (s *scan) timers(e *loreEntry) (sticky, cooling bool) {
	if !e.timed() {
		return false, false
	}
	on, off := min(max(e.Sticky, 0), maxScanMessages), min(max(e.Cooldown, 0), maxScanMessages)
	now, oldest := len(s.history), len(s.history)
	var triggers []int // newest first
	for end := now - 1; end >= max(oldest-on-off, now-maxScanMessages, e.Delay, 1) && !s.denied; end-- {
		if s.history[end-1].Role == User && s.matches(e, s.window(end, e.depth)) {
			triggers, oldest = append(triggers, end), end
		}
	}
	onUntil, offUntil := -1, -1
	for _, end := range slices.Backward(triggers) {
		if end > offUntil {
			onUntil, offUntil = end+on, end+on+off
		}
	}
	return now <= onUntil, now <= offUntil
}

// settleGroups keeps one entry of each group.
func (s *scan) settleGroups(fired []*loreEntry) []*loreEntry {
	members := map[string][]*loreEntry{}
	for _, e := range fired {
		for name := range strings.SplitSeq(e.Group, ",") {
			if name = strings.TrimSpace(name); name != "" {
				members[name] = append(members[name], e)
			}
		}
	}
	lost := map[*loreEntry]bool{}
	isLost := func(e *loreEntry) bool { return lost[e] }
	for _, name := range sortedKeys(members) {
		rivals := slices.DeleteFunc(members[name], isLost)
		var winner *loreEntry
		if !s.groups[name] && len(rivals) > 0 {
			winner, s.groups[name] = s.winner(name, rivals), true
		}
		for _, e := range rivals {
			lost[e] = e != winner
		}
	}
	return slices.DeleteFunc(fired, isLost)
}

func (s *scan) winner(group string, rivals []*loreEntry) *loreEntry {
	var best *loreEntry
	for _, e := range rivals {
		if e.GroupOverride && (best == nil || e.Order > best.Order) {
			best = e
		}
	}
	if best != nil {
		return best
	}
	chance := s.x.random(s.x.env.Seed ^ hash(group)).Float64()
	return weighted(rivals, chance, func(e *loreEntry) float64 { return float64(cmp.Or(max(e.GroupWeight, 0), 100)) })
}
