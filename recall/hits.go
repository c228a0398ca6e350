package recall

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

// The most tokens that are shown of one text.
const (
	searchPassage = 400
	askedPassage  = 320 // where a model looks for a detail
	promptPassage = 110
	promptDetail  = 60
)

// fetch reads the candidates' texts. What the store no longer shows to the view drops out.
func (s *search) fetch(ctx context.Context, store *memory.Store, found []candidate, added []addedScores) ([]Hit, error) {
	found, err := s.keepBoundaries(ctx, store, found)
	hits := make([]Hit, 0, len(found))
	if len(found) == 0 || err != nil {
		return hits, err
	}
	nums := make([]int64, len(found))
	for i, c := range found {
		nums[i] = c.num
	}
	messages, memories, err := store.Index().Fetch(ctx, s.view, nums)
	if err != nil {
		return nil, err
	}
	for _, c := range found {
		var hit Hit
		if m, ok := messages[c.num]; ok {
			hit = s.messageHit(&m, c.flags)
		} else if m, ok := memories[c.num]; ok && (!s.forModel || standingOfMemory(&m)&withheld == 0) {
			hit = s.memoryHit(&m, c.flags)
		} else {
			continue
		}
		if c.flags&outdated != 0 && s.neverTrue(c.slot) {
			hit.Marks = append(hit.Marks, Untrue)
		}
		if hit.Num, hit.Score = c.num, float64(c.score); c.score > 0 {
			hit.Why = s.shares(c, added)
		}
		hits = append(hits, hit)
	}
	return hits, nil
}

// neverTrue reports whether an outdated item is, or rests on, a memory that was corrected.
func (s *search) neverTrue(at slot) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.restsOn(at, func(at slot) bool { return s.notes[at] != nil && s.notes[at].untrue })
}

func marksOf(f flags, fiction bool) (marks []Mark) {
	for i, mark := range []Mark{Outdated, Disputed, Frozen, Pending, Rejected, Forgetting} {
		if f&(outdated<<i) != 0 {
			marks = append(marks, mark)
		}
	}
	if fiction {
		marks = append(marks, Fiction)
	}
	return marks
}

func (s *search) messageHit(m *memory.Message, f flags) Hit {
	size := searchPassage
	if s.forModel && s.Asked {
		size = min(askedPassage, max(promptPassage, s.Tokens/6))
	} else if s.forModel {
		size = promptPassage
	}
	hit := Hit{Text: s.passage(textOf(m), size), Sources: []string{m.ID}, Marks: marksOf(f, m.Fiction),
		Session: m.Session, SpeakerID: m.SpeakerID, Speaker: m.Speaker, Role: m.Role, Labels: m.Labels, Mentioned: m.Time}
	if m.Role == memory.Assistant || m.Origin == memory.Backlog {
		hit.Marks = append(hit.Marks, Unverified)
	}
	return hit
}

func (s *search) memoryHit(m *memory.Memory, f flags) Hit {
	hit := Hit{Text: m.Summary, Sources: []string{}, Marks: marksOf(f, m.Fiction), Memory: m.ID, Kind: m.Kind, Detail: m.Detail,
		SpeakerID: m.SpeakerID, Labels: m.Labels, Mentioned: m.Mentioned, Occurred: m.Occurred, Planned: m.Planned}
	if m.Status == memory.Pending && f&pending == 0 && !s.forModel {
		hit.Marks = append(hit.Marks, Pending)
	}
	if m.Closed {
		hit.Marks = append(hit.Marks, Closed)
	}
	if m.Ended {
		hit.Marks = append(hit.Marks, Ended)
	}
	if m.Died {
		hit.Marks = append(hit.Marks, Died)
	}
	var latest *memory.Evidence
	s.mu.RLock()
	for i, e := range m.Evidence {
		if !slices.Contains(hit.Sources, e.Message) {
			hit.Sources = append(hit.Sources, e.Message)
		}
		// The same words may also prove something that the user turned down.
		if (latest == nil || !e.Time.Before(latest.Time)) && (!s.forModel || s.inherited(e.Num)&withheld == 0) {
			latest = &m.Evidence[i]
		}
	}
	s.mu.RUnlock()
	if latest != nil {
		hit.Session, hit.Speaker, hit.Role = latest.Session, latest.Speaker, latest.Role
		if !s.forModel || !s.NoMessages {
			hit.Quote = s.passage(latest.Quote, promptDetail)
		}
	}
	return hit
}

// passage returns text with its secrets masked, cut down to the stretch of at most size tokens that matches best.
func (s *search) passage(text string, size int) string {
	text = secret.Mask(text)
	if len(text) <= size || tokens.Count(text) <= size {
		return text
	}
	pieces := s.pieces(text, size/2)
	// Slide a window over the pieces, and keep the first of those that match best.
	var from, to, first, cost int
	var sum float32
	most := float32(-1)
	for last, p := range pieces {
		sum, cost = sum+p.score, cost+p.tokens
		for ; cost > size && first < last; first++ {
			sum, cost = sum-pieces[first].score, cost-pieces[first].tokens
		}
		if sum > most+1e-3 || first == from && last > to {
			most, from, to = max(sum, most), first, last
		}
	}
	// What follows a match tends to say more than what leads up to it.
	for from+1 < to && pieces[from].score == 0 && pieces[from+1].score == 0 && most > 0 {
		from++
	}
	cost = 0
	for to = from; to < len(pieces) && cost+pieces[to].tokens <= size; to++ {
		cost += pieces[to].tokens
	}
	start, end := pieces[from].start, pieces[max(to-1, from)].end
	shown := strings.TrimSpace(text[start:end])
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(text) {
		shown += "…"
	}
	return shown
}

// A piece is a sentence, or a part of a long one.
type piece struct {
	start, end, tokens int
	score              float32
}

func (s *search) pieces(text string, size int) (pieces []piece) {
	if s.termWeights == nil {
		s.termWeights = make(map[string]float32, len(s.terms))
		for _, t := range s.terms {
			s.termWeights[t.text] = t.weight
		}
	}
	seen := map[string]int{}
	for start := 0; start < len(text); {
		head := tokens.Head(text[start:], size)
		if at := sentenceEnd(head); at > 0 {
			head = head[:at]
		} else if at := strings.LastIndexAny(head, " ,，"); at > len(head)/2 && start+len(head) < len(text) {
			_, width := utf8.DecodeRuneInString(head[at:])
			head = head[:at+width]
		}
		p := piece{start: start, end: start + len(head), tokens: tokens.Count(head)}
		terms.Scan(terms.Fold(head), func(term string, kind terms.Kind, _ int) {
			if kind == terms.Word {
				term = s.cutter.word(term).stem
			}
			if weight := s.termWeights[term]; weight > 0 && seen[term] != p.end {
				p.score, seen[term] = p.score+weight, p.end
			}
		})
		pieces, start = append(pieces, p), p.end
	}
	return pieces
}

func sentenceEnd(text string) int {
	for i, r := range text {
		switch r {
		case '\n', '。', '！', '？', '；':
			return i + utf8.RuneLen(r)
		case '.', '!', '?':
			if strings.HasPrefix(text[i+1:], " ") {
				return i + 1
			}
		}
	}
	return 0
}

// background returns the core memories as candidates, oldest first, so that their order holds from turn to turn.
func (s *search) background() (found []candidate) {
	s.look()
	for at := range s.core {
		if s.usable(at) && s.inBackground(at) {
			found = append(found, candidate{slot: at, num: s.items[at].num, flags: s.briefs[at].flags})
		}
	}
	slices.SortFunc(found, func(a, b candidate) int { return cmp.Compare(a.num, b.num) })
	return found
}
