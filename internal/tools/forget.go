package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/erasure"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

// maxForgotten is the most memories and messages that one call hides.
const maxForgotten = 200

// forget hides a subject: its memories, their other wordings, and the user's words on it that no memory quotes.
func (c *change) forget(ctx context.Context) (Result, error) {
	if erasure.Refuses(c.quote) {
		return Result{}, badCall("those words ask you not to forget")
	}
	words, err := c.wordsOnSubject(ctx)
	if err != nil {
		return Result{}, err
	}
	subject, err := c.own(ctx, func(m memory.Memory) bool {
		return c.isAbout(m) || slices.ContainsFunc(words, func(w memory.Evidence) bool { return quotes(m, w, true) })
	})
	if err == nil && len(c.args.About) > 0 {
		subject, err = erasure.WithWordings(ctx, c.Store, c.View, subject)
	}
	switch n := len(subject) + len(words); {
	case err != nil:
		return Result{}, err
	case len(subject) == 0 && !slices.ContainsFunc(words, func(w memory.Evidence) bool { return w.Num != c.said.Num }):
		return Result{}, badCall("nothing fits about; try other words, or ids from %s", Recall)
	case n > maxForgotten:
		return Result{}, badCall("about fits %d memories and passages, and the limit is %d; use narrower words", n, maxForgotten)
	}
	// Only a memory can be hidden, so one is made for each passage. The request names the subject too.
	plan := memory.Plan{By: memory.ByReview}
	for i, w := range append(words, c.evidence()...) {
		if slices.ContainsFunc(subject, func(m memory.Memory) bool { return quotes(m, w, false) }) {
			continue
		}
		op := memory.Op{Op: memory.OpAdd, ID: fmt.Sprint("words", i), Content: memory.Content{Kind: memory.Episode,
			Summary: tokens.Head(plain.OneLine(w.Quote), 150), Evidence: []memory.Evidence{w}}}
		if w.Num == c.said.Num {
			op.Attribute = erasure.Request
		}
		plan.Ops = append(plan.Ops, op, memory.Op{Op: memory.OpHide, ID: op.ID})
	}
	for _, m := range subject {
		plan.Ops = append(plan.Ops, memory.Op{Op: memory.OpHide, ID: m.ID})
	}
	preview, err := c.Store.Preview(ctx, c.View, plan)
	if err != nil {
		return Result{}, err
	}
	entry, err := c.Store.Apply(ctx, c.View, preview.Plan)
	if err != nil {
		return Result{}, err
	}
	for _, change := range entry.Changes {
		if change.Before == nil {
			subject = append(subject, *change.After)
		}
	}
	if len(subject) == 0 {
		return Result{}, badCall("those words cannot be hidden from here; the owner can erase them with the command memory forget")
	}
	r, err := c.ask(ctx, "Hidden, not yet erased.", subject)
	if slices.ContainsFunc(words, func(w memory.Evidence) bool { return secret.Has(w.Quote) }) {
		r.Text += "\nSay too that a password or key stays stored, until the owner erases it with the command memory forget."
	}
	return r, err
}

func (c *change) isAbout(m memory.Memory) bool {
	return slices.Contains(c.args.About, m.ID) || names(m.Summary+"\n"+m.Detail+"\n"+strings.Join(m.Keywords, "\n"), c.args.About...)
}

// quotes reports whether m rests on all of some words or, if partly is set, on a part of them.
func quotes(m memory.Memory, words memory.Evidence, partly bool) bool {
	return slices.ContainsFunc(m.Evidence, func(e memory.Evidence) bool {
		return e.Num == words.Num && (strings.Contains(e.Quote, words.Quote) || partly && strings.Contains(words.Quote, e.Quote))
	})
}

// wordsOnSubject returns the speaker's clauses that name the subject or, if none is named, their previous message.
func (c *change) wordsOnSubject(ctx context.Context) (words []memory.Evidence, err error) {
	q, previous := memory.MessageQuery{Newest: true}, len(c.args.About) == 0
	if previous {
		q.Session, q.After = c.said.Session, c.said.Num
	}
	for m, err := range c.Store.Messages(ctx, c.View, q) {
		switch {
		case err != nil:
			return nil, err
		case m.Origin != memory.Human || m.SpeakerID != c.said.SpeakerID || m.Pool != c.View.Scope.Pool || m.Fiction:
		case previous:
			return []memory.Evidence{{Num: m.Num, Quote: strings.TrimSpace(string(lists.First([]rune(m.Text), memory.MaxDetail)))}}, nil
		case names(m.Text, c.args.About...):
			for _, text := range clause.FindAllString(m.Text, -1) {
				if names(text, c.args.About...) {
					words = append(words, memory.Evidence{Num: m.Num, Quote: strings.TrimSpace(text)})
				}
			}
		}
	}
	return words, nil
}

// ask says what an erasure would take, and lets the user's next message confirm just that.
func (c *change) ask(ctx context.Context, state string, hidden []memory.Memory) (Result, error) {
	target := memory.Target{Memories: lists.Map(hidden, func(m memory.Memory) string { return m.ID }), DryRun: true}
	n, err := c.Store.Erase(ctx, c.View, target)
	if err != nil {
		return Result{}, err
	}
	r := listed(fmt.Sprintf("%s Tell the user briefly what would go, and ask whether to erase it for good; "+
		"only their next message can confirm. Memories that would go: %d. Messages, whole or in part: %d.",
		state, n.Memories, n.Messages+n.Passages), n.Gone)
	if len(n.Replaced) > 0 {
		earlier := listed("These earlier facts stay, unless the user asks to forget them too.", n.Replaced)
		r.Text, r.Labels = r.Text+"\n"+earlier.Text, r.Labels|earlier.Labels
	}
	return r, erasure.Ask(ctx, c.Store, c.View, c.last, hidden...)
}

func (c *change) erase(ctx context.Context) (Result, error) {
	if erasure.Refuses(c.quote) {
		return Result{}, badCall("those words ask you not to erase")
	}
	all, err := erasure.List(ctx, c.Store, c.View, c.said.SpeakerID)
	if err != nil {
		return Result{}, err
	}
	open, err := erasure.Open(ctx, c.Store, c.View, all, c.said)
	if err != nil {
		return Result{}, err
	} else if len(open) > 0 {
		return Result{Text: "It stays hidden, and will be erased for good after a day. Until then the user can take it back."},
			erasure.Confirm(ctx, c.Store, c.View, open, c.Now)
	}
	if all = slices.DeleteFunc(all, func(h erasure.Hidden) bool { return h.Confirmed }); len(all) == 0 {
		return Result{}, badCall("nothing waits to be confirmed; forget comes first")
	}
	return c.ask(ctx, "Not confirmed: this message does not answer the question.", memories(erasure.Latest(all)))
}

// keep takes back the latest request to forget, or the latest that about fits.
func (c *change) keep(ctx context.Context) (Result, error) {
	all, err := erasure.List(ctx, c.Store, c.View, c.said.SpeakerID)
	if err != nil {
		return Result{}, err
	}
	meant := erasure.Latest(slices.DeleteFunc(slices.Clone(all), func(h erasure.Hidden) bool {
		return len(c.args.About) > 0 && !c.isAbout(h.Memory)
	}))
	if len(meant) == 0 {
		return Result{}, badCall("nothing hidden fits; what has been erased cannot come back")
	}
	all = slices.DeleteFunc(all, func(h erasure.Hidden) bool { return h.After != meant[0].After })
	return listed("Kept, and no longer hidden.", memories(all)), erasure.Keep(ctx, c.Store, c.View, all)
}

func memories(hidden []erasure.Hidden) []memory.Memory {
	return lists.Map(hidden, func(h erasure.Hidden) memory.Memory { return h.Memory })
}
