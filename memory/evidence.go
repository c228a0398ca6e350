package memory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/secret"
)

// source returns the message that e names, if the view may build on it.
func (x *executor) source(e Evidence) (*messageRow, error) {
	var m *messageRow
	switch {
	case e.Message != "":
		var err error
		if m, err = x.findMessage(e.Session, e.Message); err != nil && e.Num == 0 {
			return nil, err
		}
		// Num settles an id that is the same in several pools, or beside one with no session.
		if byNum := x.messageByNum(e.Num); byNum != nil && byNum.ID == e.Message && byNum.Session == e.Session {
			m = byNum
		} else if err != nil {
			return nil, err
		}
	case e.Num != 0:
		m = x.messageByNum(e.Num)
	default:
		return nil, invalid("evidence must name its message")
	}
	switch {
	case m == nil || !x.view.Allows(m.Access()):
		return nil, fmt.Errorf("message number %d: %w", e.Num, ErrNotFound)
	case !x.view.writes(m.Pool):
		return nil, invalid("message %q is in a pool that this view only reads", m.ID)
	}
	return m, nil
}

// addEvidence checks new evidence for m and adds it, with all that follows from it.
func (x *executor) addEvidence(m *Memory, evidence []Evidence) error {
	if len(evidence) > MaxItems {
		return invalid("more than %d quotes", MaxItems)
	}
	for _, e := range evidence {
		source, err := x.source(e)
		if err != nil {
			return err
		}
		quote := strings.TrimSpace(e.Quote)
		if err := cmp.Or(checkQuote(source.Message, quote), x.notRejected(source.Message, quote), m.addSource(source.Message)); err != nil {
			return err
		}
		m.Labels |= x.labelsOf(source)
		m.Evidence = withEvidence(m.Evidence, Evidence{Message: source.ID, Session: source.Session, Num: source.Num,
			Quote: quote, Role: source.Role, Speaker: source.Speaker, Time: source.Time})
	}
	return nil
}

func checkQuote(source Message, quote string) error {
	switch {
	case source.State != Live:
		return invalid("message %q has been %s", source.ID, source.State)
	case source.Origin != Human && source.Origin != Companion:
		return invalid("message %q is %s text, which proves nothing", source.ID, source.Origin)
	case strings.TrimSpace(strings.ReplaceAll(quote, Cut, "")) == "":
		return invalid("the quote from message %q is empty", source.ID)
	case !source.holds(quote):
		return invalid("the quote is not in message %q", source.ID)
	case secret.Has(quote):
		return errSecret
	}
	// The words that give a secret away may lie outside the quote.
	if secret.Has(source.Text) && strings.Contains(source.Text, quote) && !strings.Contains(secret.Mask(source.Text), quote) {
		return errSecret
	}
	return checkLength("a quote", quote, MaxDetail)
}

// notRejected refuses, in a model's plan, words from which the user has turned a memory down or asked to forget one.
func (x *executor) notRejected(source Message, quote string) error {
	if x.by != ByReview {
		return nil
	}
	for _, m := range x.quoting(source.Num) {
		if m.Status != Rejected && !m.Forgetting {
			continue
		}
		for _, e := range m.Evidence {
			if e.Num == source.Num && overlap(source.Text, e.Quote, quote) {
				return invalid("the user has turned down a memory made from these words of message %q", source.ID)
			}
		}
	}
	return nil
}

// overlap reports whether two quotes from text share any of it.
func overlap(text, a, b string) bool {
	i, j := strings.Index(text, a), strings.Index(text, b)
	return strings.Contains(a, b) || strings.Contains(b, a) || i >= 0 && j >= 0 && i < j+len(b) && j < i+len(a)
}

// addSource checks that source can stand beside m's other evidence, and narrows who may see m to match.
func (m *Memory) addSource(source Message) error {
	if len(m.Evidence) == 0 && len(m.DerivedFrom) == 0 {
		m.Pool, m.Fiction = source.Pool, source.Fiction
	}
	heard := slices.ContainsFunc(m.Evidence, func(e Evidence) bool { return e.Role == User })
	private := source.Role == Assistant || source.Fiction
	switch {
	case source.Pool != m.Pool:
		return invalid("message %q is in another pool than the memory", source.ID)
	case source.Fiction != m.Fiction:
		return invalid("message %q would mix a story with real life", source.ID)
	case private && m.Persona != "" && m.Persona != source.Persona:
		return invalid("message %q belongs to another persona", source.ID)
	case source.Role == User && heard && source.SpeakerID != m.SpeakerID && m.ofOneSpeaker():
		return invalid("message %q is from another speaker, and a %s follows one", source.ID, m.Kind)
	}
	if private {
		m.Persona = source.Persona
	}
	if source.Role == User {
		m.SpeakerID = cmp.Or(m.SpeakerID, source.SpeakerID)
	}
	if source.Time.After(m.Mentioned) {
		m.Mentioned = source.Time
	}
	m.addScenes(source.Scene)
	return nil
}

func (m *Memory) ofOneSpeaker() bool {
	return m.Kind != Episode && m.Kind != Diary && m.Kind != Thread && m.Kind != Chapter
}

func (m *Memory) addScenes(scenes ...string) {
	m.Scenes = union(m.Scenes, scenes...)
	slices.Sort(m.Scenes)
}

// checkRoles holds the rule that the assistant's words prove nothing about the user or the world.
func (m *Memory) checkRoles() error {
	assistant := slices.ContainsFunc(m.Evidence, func(e Evidence) bool { return e.Role == Assistant })
	switch {
	case m.Kind == Profile && (m.Fiction || m.Subject == AboutCompanion):
		return invalid("the profile is about the real user: no story and no line about the companion belongs in it")
	case assistant && m.Kind == Expression:
		return invalid("an expression is learned from the user's words only")
	case assistant && !m.Fiction && m.Subject != AboutCompanion:
		return invalid("what the assistant said is no evidence about the user or the world")
	}
	return nil
}

// withEvidence returns a new list that also has each of more, unless a quote there covers it already.
func withEvidence(list []Evidence, more ...Evidence) []Evidence {
	for _, e := range more {
		if !slices.ContainsFunc(list, func(o Evidence) bool { return o.Num == e.Num && strings.Contains(o.Quote, e.Quote) }) {
			list = append(slices.Clip(list), e)
		}
	}
	return list
}

// derive checks that m can rest on the memories with the given ids, and adds them.
func (x *executor) derive(m *Memory, ids []string) error {
	for _, id := range ids {
		source, err := x.target(id)
		if err != nil {
			return err
		}
		if len(m.Evidence) == 0 && len(m.DerivedFrom) == 0 {
			m.Pool, m.Fiction = source.Pool, source.Fiction
		}
		if m.Kind == Chapter && source.Mentioned.After(m.Mentioned) {
			m.Mentioned = source.Mentioned
		}
		switch {
		case source.Status == Rejected || source.Forgetting:
			return invalid("nothing can derive from memory %s, which the user has turned down", source.ID)
		case source.Pool != m.Pool || source.Fiction != m.Fiction || m.Persona != "" && source.Persona != "" && source.Persona != m.Persona:
			return invalid("memory %s belongs to another pool, story or persona", source.ID)
		case source.Status == Pending && m.Status == Active && x.by == ByReview:
			if m.Num != 0 {
				return invalid("memory %s is not confirmed yet", source.ID)
			}
			m.Status = Pending
		}
		if source.ID != m.ID && !slices.Contains(m.DerivedFrom, source.ID) {
			m.DerivedFrom = append(slices.Clip(m.DerivedFrom), source.ID)
		}
		m.narrowTo(source)
	}
	return nil
}

// narrowTo makes m no more visible than source.
func (m *Memory) narrowTo(source *Memory) {
	m.Labels |= source.Labels
	m.Persona = cmp.Or(m.Persona, source.Persona)
	m.addScenes(source.Scenes...)
}

// narrowDerived narrows what derives from m, at any remove, to match m.
func (d *draft) narrowDerived(m *Memory) {
	for _, derived := range d.derivedFrom(m) {
		narrowed := *derived
		if narrowed.narrowTo(m); narrowed.Access() != derived.Access() {
			*d.edit(derived.ID) = narrowed
			d.narrowDerived(&narrowed)
		}
	}
}
