package companion

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/companion-go/companion/companion/internal/generate"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

const (
	recentMessages = 8    // the earlier messages that the planner and the replyer see
	recentTokens   = 400  // the most of each
	languageTokens = 1000 // how much of a message decides its language
)

// A snapshot is all that is settled once per human message, and reused over its tool steps.
type snapshot struct {
	layout prompt.Layout // without the conversation
	start  int           // the first earlier message that is sent
	system string        // layout's system text without the client's
	keep   exchange
	style  style
	search search
	steps  *ownSteps
}

// ownSteps holds our own tool calls and their results, which a client never sees and so cannot resend.
type ownSteps struct {
	mu     sync.Mutex
	before map[int]generate.Steps // by the client's step that they came before
}

func (s *ownSteps) set(step int, steps generate.Steps) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before[step] = steps
}

// splice returns the client's newest turn with our steps put back.
func (s *ownSteps) splice(turn []model.Message) []model.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return generate.Splice(turn, s.before)
}

// prepare reads the input and gives the turn its snapshot.
func (t *turn) prepare(ctx context.Context) error {
	if t.in.Request == nil {
		said := t.newest()
		t.talk = prompt.Conversation{System: t.in.System, Turn: []model.Message{t.spoken(said)}}
		if t.in.Text == "" || !t.e.injected(t.in.Text) {
			t.talk.Said = []model.Message{said}
		}
	} else {
		t.talk = prompt.Split(t.in.Request.Messages, t.e.wordings, t.e.injected)
	}
	t.request = generate.Choose(t.in.Request, t.card, !t.e.opts.NoTools && !t.card.MemoryOnly && t.down == nil)
	var earlier *snapshot
	if t.talk.Steps() > 0 {
		earlier, _ = t.e.snapshots.Get(t.key())
	}
	if earlier != nil && earlier.keep.Forgets == t.owner.Forgets {
		t.snapshot, t.session = earlier, earlier.keep.session()
		t.trace.add(Stage{Name: "input", Status: OK, Reason: "a tool step: the snapshot is reused"})
		t.trace.Session = t.session
		return nil
	}
	t.snapshot = &snapshot{steps: &ownSteps{before: map[int]generate.Steps{}},
		keep: exchange{View: t.view, Time: t.now, Forgets: t.owner.Forgets, Personal: !t.card.MemoryOnly}}
	if err := t.place(ctx); err != nil {
		return err
	}
	if earlier != nil && earlier.keep.Placed != nil {
		// Placed anew, a message that was forgotten between two steps would count as said again.
		t.keep.Placed, t.keep.Pictures, t.session = earlier.keep.Placed, nil, earlier.keep.session()
	}
	t.trace.Session = t.session
	return t.take(ctx)
}

// key identifies a client's conversation up to the human's newest message.
func (t *turn) key() (key [32]byte) {
	h := sha256.New()
	fmt.Fprintf(h, "%s %q", t.view.Key(), t.in.Session)
	for _, m := range slices.Concat(t.talk.Past, t.talk.Turn[:t.talk.Carrier+1], t.talk.Replied) {
		text := m.Content()
		fmt.Fprintf(h, "%s %d ", m.Role, len(text))
		_, _ = io.WriteString(h, text) // a hash cannot fail
		for _, p := range m.Parts {
			_, _ = io.WriteString(h, p.ImageURL)
		}
	}
	return [32]byte(h.Sum(key[:0]))
}

// take gathers what the model is to know in this turn.
func (t *turn) take(ctx context.Context) error {
	began := t.e.opts.Now()
	state, stateErr := t.loadState(ctx)
	known, knownErr := t.loadKnown(ctx)
	var sources []memory.Message
	var historyErr error
	if t.in.Request == nil {
		sources, historyErr = t.loadHistory(ctx, state, known.hidden)
	}
	said, first := t.userTexts()
	if err := t.speak(ctx, &state, first); err != nil {
		return err
	}
	w := prompt.Writer{Language: t.language(said), Now: t.now}
	env := t.env()
	seed := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", t.session, t.now.UnixNano(), said))
	env.Seed = binary.LittleEndian.Uint64(seed[:])

	t.open(env, w)
	budget := t.budget()
	t.start = prompt.Window(t.talk.Past, budget.History, t.historyLimit())
	if t.in.Request == nil && t.start > 0 && historyErr == nil {
		// The prefix changes anyway, so this is the time to bring the profile up to date.
		if next := sources[min(t.start, len(sources)-1)].Num; next > state.Start {
			state.Start, state.Pinned, state.unsaved = next, false, true
		}
	}
	changes, pinErr := t.pin(ctx, &state, known, budget.Pinned)
	t.keepState(state)
	recent, recentErr := t.loadRecent(ctx)
	t.note("input", began, cmp.Or(stateErr, knownErr, historyErr, pinErr, recentErr), t.inputReason())

	t.style = style{Message: said, Recent: t.recent()}
	t.search = search{Session: t.session, SpeakerID: t.in.Speaker.ID, NoMessages: t.card.NoRawRecall,
		Tokens: budget.Recall, Language: string(w.Language)}
	plan := t.plan(ctx, said)
	recalled := t.recall(ctx, said, plan.Queries, known.shown())
	part := t.renderer.Turn(env, t.lines())
	t.layout.Before, t.layout.Replace, t.layout.After = part.Before, part.Replace, part.After
	t.style.Tone = part.Tone

	clock := ""
	if !t.card.NoTime {
		clock = w.Clock(recent.last)
	}
	t.layout.Notes = []string{clock, t.audience(w), t.recallHub(ctx, said), recalled}
	if !t.card.MemoryOnly {
		t.style.Expressions = known.expressions
		t.layout.Notes = append(t.layout.Notes, w.ProfileChanges(changes.added, changes.outdated), w.Conflicts(known.conflicts),
			plan.Hint(w.Language), t.feel(ctx, said, w.Language), t.continuity(ctx, w, recent),
			t.backlog(w, sources), w.Expressions(known.expressions))
	}
	if t.card.UsesReplyer(t.in.Agent) && !t.card.MemoryOnly {
		t.style.Voice, t.style.Model = t.renderer.Voice(env), t.card.Model.Name
	}
	return ctx.Err()
}

// open lays out the start of the prompt.
func (t *turn) open(env persona.Env, w prompt.Writer) {
	stable := t.renderer.Stable(env, t.talk.System)
	t.layout = prompt.Layout{System: stable.System, Language: w.Language, Merge: t.in.Request == nil}
	for _, m := range stable.Opening {
		t.layout.Opening = append(t.layout.Opening, model.Message{Role: model.Role(m.Role), Text: m.Text})
	}
	if t.in.Group != nil {
		// Members write in any language, and the system message must not change with them.
		rules := prompt.Writer{Language: lang.Of(stable.System)}.GroupRules()
		t.layout.System = plain.Paragraphs(t.layout.System, rules)
	}
	if t.system = t.layout.System; t.talk.System != "" {
		t.system = t.renderer.Stable(env, "").System
	}
}

func (t *turn) inputReason() string {
	if len(t.talk.Said) == 0 {
		return "written by the host: not remembered"
	}
	return ""
}

// userTexts returns what the human said in this turn, and first said in the conversation.
func (t *turn) userTexts() (said, first string) {
	var texts []string
	for _, m := range t.talk.Said {
		texts = append(texts, m.Content())
	}
	said = strings.Join(texts, "\n")
	if i := slices.IndexFunc(t.talk.Earlier, isUser); i >= 0 {
		return said, t.talk.Earlier[i].Content()
	}
	if said == "" && t.talk.Carrier >= 0 {
		return said, t.talk.Turn[t.talk.Carrier].Content()
	}
	return said, said
}

func isUser(m model.Message) bool { return m.Role == model.User }

// language picks the language of the notes. A word or two, such as "ok", keeps that of the talk so far.
func (t *turn) language(said string) lang.Lang {
	telling := func(text string) (lang.Lang, bool) {
		text = tokens.Head(text, languageTokens)
		l := lang.Of(text)
		return l, l == lang.Chinese || len(strings.Fields(text)) > 2 || tokens.Count(text) > 4
	}
	if l, ok := telling(said); ok {
		return l
	}
	for _, m := range slices.Backward(t.talk.Earlier) {
		if isUser(m) {
			if l, ok := telling(m.Content()); ok {
				return l
			}
		}
	}
	if said == "" && t.talk.Carrier >= 0 && t.setLanguage() == "" {
		return lang.Of(t.talk.Turn[t.talk.Carrier].Content())
	}
	return lang.FromTag(t.setLanguage())
}

// recent returns the last few real messages before this turn, as plain text.
func (t *turn) recent() (recent []model.Message) {
	earlier := t.talk.Earlier
	if t.in.Request == nil {
		earlier = t.talk.Past // with their speakers and attachments
	}
	for _, m := range earlier[max(len(earlier)-recentMessages, 0):] {
		recent = append(recent, model.Message{Role: m.Role, Text: tokens.Head(m.Content(), recentTokens)})
	}
	return recent
}

// lines returns the conversation as the persona's world book scans it.
func (t *turn) lines() (lines []persona.Message) {
	newest := t.talk.Said
	if len(newest) == 0 && t.talk.Carrier >= 0 {
		newest = t.talk.Turn[t.talk.Carrier : t.talk.Carrier+1]
	}
	for _, m := range slices.Concat(t.talk.Earlier, newest) {
		lines = append(lines, persona.Message{Role: persona.Role(m.Role), Text: m.Content()})
	}
	if len(newest) > 0 { // a template may copy it into the prompt
		last := &lines[len(lines)-1]
		last.Text = prompt.Defuse(t.spoken(model.Message{Text: last.Text}).Text)
	}
	return lines
}
