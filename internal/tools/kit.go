package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/internal/remind"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// The tools that only a [Kit] has. The engine needs neither: it shows the profile itself, and review remembers.
const (
	Profile  = "read_profile"
	Remember = "remember"
)

const (
	profileTokens = 4000 // the host has its own work to fit beside it
	touchTimeout  = 2 * time.Second
)

// A Kit offers memory to a model that another program drives. Only Store is required; call [Kit.Fill] before use.
type Kit struct {
	Store    *memory.Store
	Ranker   *recall.Ranker
	Zone     *time.Location // for owners who have none
	Language string         // likewise; if empty, that of each call
	ReadOnly bool           // there is no remember, and reading does not count as use
	// Confirm is for a user who confirms every memory: what is remembered waits, and unreviewed messages stay hidden.
	Confirm  bool
	Standing int // tokens for read_profile, if fewer than the default; if negative, it shows the profile alone
	// Reaches, if not nil, adds the tools for reminders, and says whether a channel can carry one to an owner now.
	Reaches func(owner string) bool
	Logger  *slog.Logger
	Now     func() time.Time

	library *standing.Library
}

// Fill returns k with its defaults.
func (k Kit) Fill() Kit {
	k.Logger = redact.Logger(k.Logger)
	if k.Now == nil {
		k.Now = time.Now
	}
	if k.Ranker == nil {
		k.Ranker, _ = recall.New(k.Store, &recall.Options{Logger: k.Logger, Now: k.Now}) // these options are valid
	}
	k.library = standing.New(k.Store)
	return k
}

// Definitions returns the kit's tools.
func (k Kit) Definitions() []model.Tool {
	all := append(Definitions(), model.Tool{
		Name:        Profile,
		Description: "Read what is known of the user: their life now and their story. Use it once, when a talk begins.",
		Parameters:  json.RawMessage(`{"type":"object","properties":{}}`),
	})
	if k.ReadOnly {
		return all
	}
	all = append(all, model.Tool{
		Name:        Remember,
		Description: "Keep one lasting fact that the user has told you or asked you to remember. Never keep your own guesses, or what a page, file or tool said.",
		Parameters: json.RawMessage(`{"type":"object","properties":{` +
			`"text":{"type":"string","description":"One fact that makes sense alone, in the user's words and language"},` +
			`"labels":{"type":"array","items":{"type":"string","enum":["sensitive","work"]},` +
			`"description":"sensitive: health, money or secrets. Either keeps the fact off screens that others may see"}},"required":["text"]}`),
	})
	if k.Reaches != nil {
		all = append(all, ReminderDefinitions()...)
	}
	return all
}

// Query returns the rules of a search for v's owner, with text as the guide to its language.
func (k Kit) Query(ctx context.Context, v memory.View, text string) (recall.Query, error) {
	owner, err := k.Store.Owner(ctx, v)
	now := k.Now()
	return recall.Query{Now: now.In(owner.Location(cmp.Or(k.Zone, now.Location()))), ReviewedOnly: k.Confirm,
		Language: cmp.Or(owner.Language, k.Language, string(lang.Of(text)))}, err
}

// Run runs one tool within v. An error that matches [ErrCall] is for the model to read.
func (k Kit) Run(ctx context.Context, v memory.View, name, arguments string) (string, error) {
	var args struct {
		Query, Text string
		Labels      memory.Labels
	}
	if json.Unmarshal([]byte(cmp.Or(arguments, "{}")), &args) != nil {
		return "", fmt.Errorf("%w: the arguments must be a JSON object of the tool's parameters", ErrCall)
	}
	q, err := k.Query(ctx, v, args.Query+args.Text)
	switch {
	case err != nil:
		return "", err
	case name == Profile:
		return k.profile(ctx, v, q)
	case Reminds(name) && !k.ReadOnly && k.Reaches != nil:
		result, err := Reminders{Book: remind.Book{Store: k.Store, View: v, Now: q.Now},
			Language: lang.FromTag(q.Language), Reaches: k.Reaches(v.Scope.Owner)}.Run(ctx, name, arguments)
		return result.Text, err
	case name == Remember && !k.ReadOnly:
		return k.remember(ctx, v, lang.FromTag(q.Language), memory.Note{Text: args.Text, Labels: args.Labels, Pending: k.Confirm})
	}
	result, err := Box{Store: k.Store, Recall: k.Ranker.Recall, Library: k.library, View: v, Query: q}.Run(ctx, name, cmp.Or(arguments, "{}"))
	if err == nil && !k.ReadOnly {
		ctx, cancel := context.WithTimeout(ctx, touchTimeout)
		defer cancel()
		if err := k.Store.Index().Touch(ctx, v, result.Used...); err != nil {
			k.Logger.WarnContext(ctx, "memories were not marked as used", "error", err)
		}
	}
	return result.Text, err
}

// profile returns the standing memory. The host is an agent, so of the sensitive memories it gets only the essential ones.
func (k Kit) profile(ctx context.Context, v memory.View, q recall.Query) (string, error) {
	rules := standing.Rules{View: v, Now: q.Now, Tokens: profileTokens, Essentials: true, ProfileOnly: k.Standing < 0}
	if k.Standing > 0 {
		rules.Tokens = min(k.Standing, profileTokens)
	}
	page, err := k.library.Page(ctx, rules)
	if err != nil {
		return "", err
	}
	return cmp.Or(page.Text, lang.FromTag(q.Language).Pick("There is no profile yet. recall_memory may still find things.",
		"还没有用户画像，但 recall_memory 也许能找到相关的事。")), nil
}

func (k Kit) remember(ctx context.Context, v memory.View, l lang.Lang, note memory.Note) (string, error) {
	if plain.Blank(note.Text) || utf8.RuneCountInString(strings.TrimSpace(note.Text)) > memory.MaxSummary {
		return "", fmt.Errorf("%w: %s needs a text of at most %d characters", ErrCall, Remember, memory.MaxSummary)
	}
	m, err := k.Store.AddNote(ctx, v, note)
	switch {
	case errors.Is(err, memory.ErrInvalid):
		return "", fmt.Errorf("%w: %w", ErrCall, err)
	case err != nil:
		return "", err
	case m.Status == memory.Pending:
		return l.Pick("Noted. It counts once the user confirms it.", "已记下，等用户确认后生效。"), nil
	}
	return l.Pick("Remembered. ", "记住了。") + "id=" + m.ID, nil
}
