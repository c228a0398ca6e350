package companion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/planner"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/internal/usage"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

const (
	recentMessages = 8   // the earlier messages that the planner and the replyer see
	recentTokens   = 400 // the most of each
	recentScan     = 48  // the newest messages that are read to find the speaker's last
)

// knowledge is all that the model is to know in a turn, before it is worded.
type knowledge struct {
	setting
	conversation
	writer    prompt.Writer
	opening   opening
	start     int // the first earlier message that is sent
	unsettled unsettled
	pinned    pinned
	last      time.Time // when the speaker last wrote
	risk      risk
	gentle    bool // another talk of theirs has just been a crisis
	cautions  []string
	search    search
	plan      planner.Result
	found     recall.Result
	notes     []sourcedNote // those that ride with the newest message
}

// gather reads what the model is to know. Only a persona that cannot be found is an error; the trace has the others.
func (e *Engine) gather(ctx context.Context, s setting, c conversation, x exchange) (knowledge, error) {
	began := e.opts.Now()
	state, stateErr := e.loadSession(ctx, s)
	waiting, waitingErr := e.loadUnsettled(ctx, s)
	page, pageErr := e.loadStanding(ctx, s, 0)
	if page != nil {
		s.called = page.Called
	}
	last, lastErr := e.lastWrote(ctx, s)
	var historyErr, err error
	if s.in.Request == nil {
		c, historyErr = e.withHistory(ctx, s, c, state, waiting.hidden)
	}
	if s.builtin && s.language == "" {
		// The built-in persona speaks the language of the session's first message.
		if state = state.withLanguage(c); state.Language == string(lang.Chinese) {
			if s.voice, err = e.choosePersona(ctx, s, state.Language); err != nil || s.card == nil {
				return knowledge{}, cmp.Or(err, invalid("the session's persona changed during the turn"))
			}
		}
	}
	k := knowledge{setting: s, conversation: c, unsettled: waiting, last: last,
		writer: prompt.Writer{Language: c.notesLanguage(s.language), Now: s.now}}
	q := NoteQuery{TurnInfo: x.info(), Persona: s.card, Group: s.in.Group, Turns: len(c.userTexts()), Last: last,
		Repeated: x.Placed != nil && x.Placed.Said[len(x.Placed.Said)-1].Num != 0, MemoryErr: s.reads.down, rules: e.standingRules(s)}

	k.opening = e.open(ctx, s, c, q)
	if page != nil {
		state = state.withRoom(page.Tokens, e.standingRules(s).Tokens)
	}
	budget := e.budget(s, k.opening.layout, state.Room)
	k.start = prompt.Window(c.Past, budget.History, s.historyLimit())
	if s.in.Request == nil && k.start > 0 && historyErr == nil {
		state = state.startingAt(c.stored[min(k.start, len(c.stored)-1)].Num)
	} else if s.in.Request != nil && k.start != state.cut {
		state.cut, state.Pin.Seen = k.start, time.Time{} // the prefix changes anyway
	}
	k.pinned, state = e.pin(ctx, s, state, page)
	e.cacheSession(s, state)
	detail := ""
	if len(c.Said) == 0 {
		detail = "written by the host: not remembered"
	}
	s.trace.note("input", began, cmp.Or(stateErr, waitingErr, pageErr, lastErr, historyErr), detail)

	k.risk = e.assess(ctx, s, x)
	k.gentle = !k.risk.crisis() && e.troubledElsewhere(ctx, s)
	k.cautions = e.cautions(k)
	q.Language, q.risk = string(k.writer.Language), k.risk
	k.search = search{Session: s.session, SpeakerID: s.in.Speaker.ID, NoMessages: s.card.NoRawRecall,
		Sensitive: e.standingRules(s).Sensitive, Changes: e.mayChange(s), Reminders: e.mayRemind(s),
		Tokens: budget.Recall, Language: q.Language}
	k.plan = e.plan(ctx, k)
	q.History, q.MemoryErr = slices.Concat(c.stored[min(k.start, len(c.stored)):], x.History.Said), s.reads.down
	finishNotes := e.beginNotes(ctx, s.trace, q)
	k.found = e.recallFor(ctx, k, x)
	k.notes = finishNotes(lists.Map(k.found.Hits, func(hit recall.Hit) int64 { return hit.Num }))
	return k, nil
}

// lastWrote returns when the speaker last wrote in any session of the view, or the zero time.
func (e *Engine) lastWrote(ctx context.Context, s setting) (last time.Time, err error) {
	if s.card.MemoryOnly {
		return last, nil
	}
	q := memory.MessageQuery{ByTime: true, Newest: true, Until: s.now.Add(time.Microsecond)}
	if s.in.Group != nil {
		q.Session = s.session
	}
	err = s.reads.do(ctx, func(ctx context.Context) error {
		for m, err := range e.scanRecent(ctx, s.view, q) {
			if err != nil || m.Origin == memory.Human && m.SpeakerID == s.in.Speaker.ID {
				last = m.Time
				return err
			}
		}
		return nil
	})
	return last, err
}

// scanRecent lists at most [recentScan] messages, for a caller that mostly needs only the first few.
// A query with a Limit would read them all at once.
func (e *Engine) scanRecent(ctx context.Context, v memory.View, q memory.MessageQuery) iter.Seq2[memory.Message, error] {
	return func(yield func(memory.Message, error) bool) {
		left := recentScan
		for m, err := range e.store.Messages(ctx, v, q) {
			if left--; !yield(m, err) || left == 0 {
				return
			}
		}
	}
}

// recent returns the last few real messages before this turn, as plain text.
func (k knowledge) recent() (recent []model.Message) {
	earlier := k.Earlier
	if k.in.Request == nil {
		earlier = k.Past // with their speakers and attachments
	}
	for _, m := range earlier[max(len(earlier)-recentMessages, 0):] {
		recent = append(recent, model.Message{Role: m.Role, Text: tokens.Head(m.Content(), recentTokens)})
	}
	return recent
}

// plan asks the planner what kind of message this is, and what to search for.
func (e *Engine) plan(ctx context.Context, k knowledge) (plan planner.Result) {
	began := e.opts.Now()
	if !k.card.UsesPlanner(k.in.Agent) || k.card.MemoryOnly || e.opts.Aux == nil || plain.Blank(k.said()) {
		k.trace.note("plan", began, errOff, "")
		return plan
	}
	plan = planner.Plan(ctx, e.opts.Aux, planner.Input{Message: k.said(), Recent: k.recent()})
	e.usage.Add(k.view.Scope.Owner, k.now, usage.Planner.By(k.caller()), plan.Usage)
	var err error
	if plan.Failure != "" {
		err = errors.New(plan.Failure)
	}
	k.trace.note("plan", began, err, fmt.Sprintf("%s; queries: %d", plan.Intent, len(plan.Queries))).Usage = plan.Usage
	return plan
}

func (e *Engine) query(s search, now time.Time) recall.Query {
	return recall.Query{Now: now, Session: s.Session, SpeakerID: s.SpeakerID, NoMessages: s.NoMessages,
		ReviewedOnly: e.opts.ReviewedOnly, Tokens: s.Tokens, Language: s.Language}
}

// recallFor returns what memory holds on the message, apart from what the prompt shows anyway.
func (e *Engine) recallFor(ctx context.Context, k knowledge, x exchange) recall.Result {
	began := e.opts.Now()
	if e.opts.Recaller == nil && k.reads.down != nil && (e.store != nil || e.opts.Sources == nil) {
		k.trace.note("recall", began, k.reads.down, "")
		return recall.Result{}
	}
	q := e.query(k.search, k.now)
	q.Text, q.Also = x.Text, k.plan.Queries
	for _, line := range slices.Concat(k.pinned.Lines, k.pinned.changes) {
		q.Shown = append(q.Shown, line.ID)
	}
	for _, pair := range k.unsettled.conflicts {
		q.Shown = append(q.Shown, pair[0].ID, pair[1].ID)
	}
	// A replaced turn stays in the store until this one is saved, and must not be recalled into its own edit.
	if x.Placed != nil {
		if from := slices.DeleteFunc(append([]int64{x.Placed.Said[0].Num}, x.Placed.Replaces...), isZero); len(from) > 0 {
			replaced, _ := e.sessionMessages(ctx, k.setting, slices.Min(from), historyMessages) // recall reports a failing store
			for _, m := range replaced {
				q.History = append(q.History, m.Text)
			}
		}
	}
	for i, m := range k.Past[k.start:] {
		if k.in.Request == nil {
			q.History = append(q.History, k.stored[k.start+i].Text)
		} else if own, human := e.wordings.Own(m, e.injected); human || m.Role == model.Assistant {
			q.History = append(q.History, own.Content())
		}
	}
	found, err := e.recall(ctx, k.view, q)
	if err == nil && len(found.Degraded) > 0 {
		err = errors.New(strings.Join(found.Degraded, "; "))
	}
	stage := k.trace.note("recall", began, err, fmt.Sprintf("hits: %d; core facts: %d", len(found.Known)+len(found.Hits), len(found.Background)))
	for _, hit := range slices.Concat(found.Known, found.Hits) {
		stage.Candidates = append(stage.Candidates, Candidate{Num: hit.Num, Memory: hit.Memory, Score: hit.Score, Why: hit.Why})
	}
	for _, hit := range found.Background {
		stage.Candidates = append(stage.Candidates, Candidate{Num: hit.Num, Memory: hit.Memory})
	}
	return found
}

func isZero(num int64) bool { return num == 0 }

// recall asks the caller's recaller or else the ranker, and then the further sources.
func (e *Engine) recall(ctx context.Context, v memory.View, q recall.Query) (found recall.Result, err error) {
	if e.opts.Recaller != nil {
		found, err = recallFrom(ctx, e.opts.Recaller, v, q)
	} else if e.store != nil {
		found, err = recallFrom(ctx, e.opts.Ranker, v, q)
	}
	for i, source := range e.opts.Sources {
		more, err := recallFrom(ctx, source, v, q)
		if err != nil {
			found.Degraded = append(found.Degraded, fmt.Sprintf("source %d: %s", i+1, reason(err)))
		}
		found.Hits, found.Text = slices.Concat(found.Hits, more.Hits), plain.Paragraphs(found.Text, more.Text)
	}
	return found, err
}

func recallFrom(ctx context.Context, recaller Recaller, v memory.View, q recall.Query) (found recall.Result, err error) {
	found, err = guard(ctx, recallTimeout, func(ctx context.Context) (recall.Result, error) { return recaller.Recall(ctx, v, q) })
	if err != nil {
		return recall.Result{}, err
	}
	var texts []string
	for _, hit := range slices.Concat(found.Background, found.Hits) {
		if texts = append(texts, hit.Text); hit.Labels&v.Deny != 0 {
			return recall.Result{}, errDenied
		}
	}
	if found.Text == "" {
		found.Text = prompt.Writer{Language: lang.FromTag(q.Language)}.Found(texts, q.Tokens)
	}
	return found, nil
}

var errDenied = errors.New("it holds something with a label that the view denies")
