package review

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/erasure"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/script"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

// These spot a request to remember or forget. They decide when a review starts and
// whether a forget is believed; what is worth keeping stays the model's choice.
var (
	asksNow = regexp.MustCompile(`(?i)(^|[.,!;:]\s*|\b(please|pls|just|you|actually|and|oh|ok)\s+)(remember (this|that|:)|remember:|(don'?t|do not|never) (forget|remember|save|keep)|forget (that|this|what|about|everything|i |my ))` +
		`|(^|[\s，。！,.!]|[请你我要])(记住|記住|记一下|记下来|别忘了|不要忘)|忘掉|忘了[它这那刚吧]|忘记[这那刚我]|[别別]记|不要记|当我没说|删掉.{0,12}记忆`)
	mentionsForgetting = regexp.MustCompile(`(?i)forget|delete|erase|remove|wipe|scratch that|off the record|(not|n't|never|stop) (remember|sav|keep|stor)` +
		`|[忘删刪]|[别別不].?[记記]|没说|olvid|oubli|vergiss|vergess|dimentic|esque[cç]|забу|잊`)
	bareForget = regexp.MustCompile(`(?i)^((please|pls|oh|ok|actually|just|wait)\W+)*forget (that|this|what i (just )?(said|told you))(\W+(please|pls))?[\s.!]*$` +
		`|^(算了[，, ]?)?[请你]*(把刚才[那说的话句个些]*忘[掉了]|忘[掉了记](刚才[那说的话句个些]*|我刚才?说的话?|[这那][个句件些][话事]?))吧?[\s。.!！]*$`)
	// bareErase and bareKeep are the plain answers to "shall I erase it?".
	bareErase = regexp.MustCompile(`(?i)^((yes|yeah|yep|ok|okay|sure|please)\W+)*(delete|erase) (it|that|them)( all| for good)?(\W+please)?[\s.!]*$` +
		`|^([对是好嗯][的啊]?[，,。！! ]*)*(确认|都|全部?|彻底)*删(掉|除|了)[吧了]?[\s。.!！]*$`)
	bareKeep = regexp.MustCompile(`(?i)^((no|wait|actually|please)\W+)*(don'?t|do not) (delete|erase) (it|that|them)[\s.!]*$` +
		`|^((不|算了|等等)[，,。！! ]*)*(还是)?(别|不要)删[掉除]?了?吧?[\s。.!！]*$`)
	// rememberThis captures what is to be remembered, which is empty if that is the message before.
	rememberThis = regexp.MustCompile(`(?is)^(?:(?:please\W+)?remember(?: this\s*(?:[:,.!]|$)|\s*:| that (?:(i\b|my\b|we\b)))|(?:请|你要|帮我|给我)*记住(?:这个|这一?点|这件事)?(?:[：:，,。！! ]|$|(我)))\s*([^?？]*)$`)
)

// requestText returns the start of what a user said, where any request to remember or forget is looked for.
func requestText(m memory.Message) string {
	if m.Role != memory.User || m.Origin != memory.Human || m.Fiction {
		return ""
	}
	return strings.TrimSpace(strings.ReplaceAll(script.Simplify(tokens.Head(m.Text, 500)), "’", "'"))
}

// Obey carries out the plain requests to forget among an owner's queued messages, and erases what has had its day of
// grace. It calls no model. [Reviewer.Run] does both, so this is for a program that ends after each turn.
func (r *Reviewer) Obey(ctx context.Context, owner string) error {
	backlogs, err := r.store.ReviewQueue().Backlogs(ctx)
	for _, b := range backlogs {
		if b.Scope.Owner == owner {
			s := r.session(b.Scope, nil)
			err = errors.Join(err, s.findRequests(ctx, &scopeWatch{}))
			r.tellPending(ctx, b.Scope, s.pending)
		}
	}
	return errors.Join(err, erasure.Sweep(ctx, r.store, r.now()))
}

// findRequests looks through a scope's newly queued messages for requests.
func (s *session) findRequests(ctx context.Context, w *scopeWatch) error {
	for m, err := range s.store.Messages(ctx, s.scope.View(), memory.MessageQuery{Review: memory.Waiting, After: w.read}) {
		if err == nil {
			err = s.obeyForgetThat(ctx, m)
		}
		if err != nil {
			return err
		}
		w.read, w.urgent = m.Num, w.urgent || asksNow.MatchString(requestText(m)) || bareForget.MatchString(requestText(m))
	}
	return nil
}

// obeyForgetThat carries out each bare "forget that" here and now, with no model, and each plain answer
// to it. A second time changes nothing.
func (s *session) obeyForgetThat(ctx context.Context, messages ...memory.Message) error {
	for _, m := range messages {
		var err error
		switch text := requestText(m); {
		case bareForget.MatchString(text):
			err = s.hideLast(ctx, m)
		case bareErase.MatchString(text), bareKeep.MatchString(text):
			err = s.answerErasure(ctx, m, bareKeep.MatchString(text))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// answerErasure confirms the erasure that m answers, or takes back the last one before m.
func (s *session) answerErasure(ctx context.Context, m memory.Message, keep bool) error {
	v := laneOf(m).view(s.scope)
	all, err := erasure.List(ctx, s.store, v, m.SpeakerID)
	if err != nil {
		return err
	}
	open, err := erasure.Open(ctx, s.store, v, all, m)
	if err != nil || !keep {
		return cmp.Or(err, erasure.Confirm(ctx, s.store, v, open, s.now()))
	}
	if len(open) == 0 {
		open = slices.DeleteFunc(all, func(h erasure.Hidden) bool { return !h.Confirmed || h.After >= m.Num })
	}
	return erasure.Keep(ctx, s.store, v, open)
}

// hideEarlier hides the other wordings of what a review has just hidden. The user is yet to be asked about any of it.
func (s *session) hideEarlier(ctx context.Context, pending []memory.Memory) error {
	v, plan := s.scope.View(), memory.Plan{By: memory.ByReview}
	all, err := erasure.WithWordings(ctx, s.store, v, slices.DeleteFunc(pending, func(m memory.Memory) bool { return !m.Forgetting }))
	for _, m := range all {
		if !m.Forgetting {
			plan.Ops = append(plan.Ops, memory.Op{Op: memory.OpHide, ID: m.ID})
		}
	}
	if plan.Ops != nil {
		var entry memory.Entry
		entry, err = s.store.Apply(ctx, v, plan)
		s.pending = append(s.pending, newlyPending(entry)...)
	}
	return cmp.Or(err, erasure.Ask(ctx, s.store, v, 0, all...))
}

// hideLast hides what the speaker of m said just before it.
func (s *session) hideLast(ctx context.Context, m memory.Message) error {
	v := laneOf(m).view(s.scope)
	before, err := lists.Collect(s.store.Messages(ctx, v, memory.MessageQuery{Session: m.Session, Newest: true, After: m.Num, AllStates: true, Limit: 8}))
	i := slices.IndexFunc(before, func(o memory.Message) bool { return sameVoice(o, m) })
	if err != nil || i < 0 || before[i].State != memory.Live || bareForget.MatchString(requestText(before[i])) {
		return err
	}
	resting, err := lists.Collect(s.store.Memories(ctx, v, memory.MemoryQuery{Quoting: before[i].Num}))
	if err != nil || slices.ContainsFunc(resting, func(o memory.Memory) bool {
		return o.Forgetting || o.Updated.After(m.Time) && o.Updated.After(o.Created)
	}) {
		return err // it was done already, and the user may have declined since
	}
	b := newBuilder(&reading{}, s.opts.Confirm, 0)
	for _, o := range resting {
		b.all = append(b.all, &o)
	}
	b.hideWords(sources{whole(before[i])})
	preview, err := s.store.Preview(ctx, v, memory.Plan{By: memory.ByReview, Ops: b.ops})
	if err == nil && len(preview.Plan.Ops) > 0 {
		var entry memory.Entry
		entry, err = s.store.Apply(ctx, v, preview.Plan)
		s.pending = append(s.pending, newlyPending(entry)...)
		named := slices.DeleteFunc(newlyPending(entry), func(o memory.Memory) bool { return !sources{whole(before[i])}.quotedBy(&o) })
		err = cmp.Or(err, erasure.Ask(ctx, s.store, v, m.Num, named...))
	}
	if errors.Is(err, memory.ErrInvalid) {
		return nil
	}
	return err
}

func sameVoice(a, b memory.Message) bool {
	return a.Role == memory.User && a.Origin == memory.Human && a.SpeakerID == b.SpeakerID && a.Session == b.Session && a.Fiction == b.Fiction
}

// whole quotes as much of a message as a quote may hold, up to any secret.
func whole(m memory.Message) source {
	text := []rune(m.Text)
	quote := string(text[:min(len(text), memory.MaxDetail)])
	if found := secret.Find(quote); len(found) > 0 {
		quote = quote[:found[0][0]]
	}
	return source{Message: m, quote: strings.TrimSpace(quote)}
}

// previous returns what the speaker of m said before it.
func (r *reading) previous(m memory.Message) (s source, ok bool) {
	for _, o := range slices.Concat(r.earlier, r.lines) {
		if o.Num == m.Num {
			break
		} else if sameVoice(o, m) {
			s, ok = whole(o), true
		}
	}
	return s, ok
}

// forget hides a memory, or words that have none yet, until the user confirms the erasure.
func (b *builder) forget(target *memory.Memory, ss sources) error {
	ss = ss.where(func(s source) bool { return s.Role == memory.User })
	asked := -1
	for i, m := range b.lines {
		if m.Role == memory.User && b.asksToForget(m, target, ss) && (asked < 0 || target == nil || m.SpeakerID == target.SpeakerID) {
			asked = i
		}
	}
	if asked < 0 {
		return b.notForgotten(target)
	}
	ask := b.lines[asked]
	ss = ss.where(func(s source) bool {
		text := requestText(s.Message)
		return s.SpeakerID == ask.SpeakerID && !bareForget.MatchString(text) && !bareErase.MatchString(text)
	})
	if target == nil && len(ss) == 0 {
		return errNotNamed
	}
	if target != nil {
		switch {
		case target.SpeakerID != ask.SpeakerID:
			return errSpeaker
		case target.Mentioned.After(ask.Time):
			return errOlder
		}
		// "Forget that I have X" says X once more, so the erasure must take those words too.
		if ss = ss.where(func(s source) bool { return kept(target.Summary, s.quote, b.commonWords(s)) > 0 }); len(ss) > 0 {
			b.aside(memory.Op{Op: memory.OpRefine, ID: target.ID, Content: memory.Content{Evidence: ss.evidence()}})
			target.Evidence = append(target.Evidence, ss.evidence()...)
		}
		b.hide(target)
		return nil
	}
	if !slices.ContainsFunc(b.hidden, ss.quotedBy) {
		b.hideWords(ss)
	}
	return nil
}

// asksToForget reports whether m can be the request that a model takes it for. With no word of forgetting in it,
// the model must quote it, and it must speak of the memory without just saying it again.
func (b *builder) asksToForget(m memory.Message, target *memory.Memory, ss sources) bool {
	if mentionsForgetting.MatchString(erasure.WithoutRefusals(m.Text)) {
		return true
	}
	if target == nil || erasure.Refuses(m.Text) || !slices.ContainsFunc(ss, func(s source) bool { return s.Num == m.Num }) {
		return false
	}
	words := target.Summary
	for _, e := range target.Evidence {
		if _, again := align(m.Text, e.Quote, false); again {
			return false
		}
		words += "\n" + e.Quote
	}
	return kept(words, m.Text, b.commonWords(source{Message: m})) > 0
}

// notForgotten handles a deletion that nobody asked for. Models propose one when a fact is repeated.
func (b *builder) notForgotten(target *memory.Memory) error {
	for _, m := range b.lines {
		if target == nil || m.Role != memory.User || m.SpeakerID != target.SpeakerID {
			continue
		}
		for _, e := range target.Evidence {
			if quote, ok := align(m.Text, e.Quote, false); ok && 2*len(quote) >= len(m.Text) && negations(quote) == negations(m.Text) {
				b.aside(memory.Op{Op: memory.OpRefine, ID: target.ID, Content: memory.Content{Evidence: sources{{Message: m, quote: quote}}.evidence()}})
				break
			}
		}
	}
	return errNotAsked
}

func (b *builder) hide(m *memory.Memory) {
	b.emit(memory.Op{Op: memory.OpHide, ID: m.ID})
	b.retire(m.ID)
	b.hidden = append(b.hidden, m)
}

// hideWords hides the memories made from some words, and makes one to stand for any words that are left.
func (b *builder) hideWords(ss sources) {
	covered := false
	for _, m := range slices.Clone(b.all) {
		if ss.quotedBy(m) {
			b.hide(m)
			covered = covered || len(ss) == 1 && slices.ContainsFunc(m.Evidence, func(e memory.Evidence) bool { return strings.Contains(bare(e.Quote), bare(ss[0].quote)) })
		}
	}
	if !covered {
		m := &memory.Memory{ID: b.newName(), Content: memory.Content{Kind: memory.Episode, Summary: verbatim(ss[0].quote), Evidence: ss.evidence()}}
		b.emit(memory.Op{Op: memory.OpAdd, ID: m.ID, Content: m.Content})
		b.hide(m)
	}
}

// honourRemember keeps, word for word, what the user plainly asked to have remembered and the model passed over.
func (b *builder) honourRemember() {
	for _, m := range b.lines {
		match := rememberThis.FindStringSubmatchIndex(requestText(m))
		if match == nil {
			continue
		}
		start := match[6]
		if pronoun := max(match[2], match[4]); pronoun >= 0 {
			start = pronoun
		}
		s := source{Message: m}
		var ok bool
		if s.quote, ok = align(m.Text, requestText(m)[start:], false); !ok {
			s, ok = b.previous(m)
		}
		quotes := func(evidence []memory.Evidence) bool {
			return slices.ContainsFunc(evidence, func(e memory.Evidence) bool { return e.Num == s.Num })
		}
		if !ok || slices.ContainsFunc(slices.Concat(b.all, b.hidden), func(o *memory.Memory) bool { return quotes(o.Evidence) }) ||
			slices.ContainsFunc(b.ops, func(op memory.Op) bool { return op.Op != memory.OpLabel && quotes(op.Evidence) }) {
			continue
		}
		c := memory.Content{Kind: memory.Fact, Subject: memory.AboutUser, Summary: verbatim(s.quote), Evidence: sources{s}.evidence()}
		b.add(&memory.Memory{Content: c, SpeakerID: s.SpeakerID})
	}
}

func verbatim(quote string) string { return tokens.Head(plain.OneLine(quote), 150) }
