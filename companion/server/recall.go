package server

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

const (
	maxHits      = 100
	tokensPerHit = 400 // room enough that k, not the budget, ends the list
	frameTokens  = 150 // what the heading and the date of a single hit can take
	maxMinutes   = 7 * 24 * 60
	liveScan     = 1000 // the newest messages that are read for the live ones
)

type recallRequest struct {
	Query    string `json:"query,omitempty"`
	Scene    string `json:"scene,omitempty"`
	K        int    `json:"k,omitempty"`
	MaxChars int    `json:"maxChars,omitempty"`
	Live     *struct {
		K        int      `json:"k,omitempty"`
		Minutes  int      `json:"minutes,omitempty"`
		Scenes   []string `json:"scenes,omitempty"`
		MaxChars int      `json:"maxChars,omitempty"`
	} `json:"live,omitempty" jsonschema:"Also return what was just said in other scenes."`
	forUser
}

func (q *recallRequest) check() error {
	switch live := q.Live; {
	case strings.TrimSpace(q.Query) == "" && live == nil:
		return httpx.Invalid("query is required")
	case q.K < 0 || q.K > maxHits || live != nil && (live.K < 0 || live.K > maxHits):
		return httpx.Invalid("k must be from 1 to %d", maxHits)
	case q.MaxChars < 0 || live != nil && live.MaxChars < 0:
		return httpx.Invalid("maxChars cannot be negative")
	case live != nil && (live.Minutes < 0 || live.Minutes > maxMinutes):
		return httpx.Invalid("live.minutes must be from 1 to %d", maxMinutes)
	}
	return nil
}

// view returns what the caller may read at the request's scene. A scene never widens a view.
func (q *recallRequest) view(v memory.View) (memory.View, error) {
	own := cmp.Or(v.Scene, memory.MainScene)
	switch q.Scene = cmp.Or(q.Scene, own); {
	case q.Scene != own && len(v.Scenes) > 0 && !slices.Contains(v.Scenes, q.Scene):
		return v, httpx.Refuse(http.StatusForbidden, "forbidden_scene", "this token cannot read that scene")
	case talk.InGroup(q.Scene):
		// What is recalled for a group is shown to all in it, so it must have been said there.
		v.Scene, v.Scenes = q.Scene, []string{q.Scene}
		if q.Scene != own && v.Deny != 0 && !v.Unreviewed {
			return v, httpx.Refuse(http.StatusForbidden, "forbidden_scene", "this token cannot speak in that scene")
		}
	}
	return v, nil
}

type recalledHit struct {
	recall.Hit
	Live  bool   `json:"live,omitempty"`
	Scene string `json:"scene,omitempty"` // of a live hit
}

type recalled struct {
	Hits     []recalledHit `json:"hits"`
	Text     string        `json:"text"`
	Degraded []string      `json:"degraded,omitempty"`
}

func (s *Server) recall(c *httpx.Call, q recallRequest) (out recalled, err error) {
	backend := s.backend()
	view, err := q.view(c.View)
	if err = cmp.Or(q.check(), err); err != nil {
		return out, err
	}
	if backend.Ranker == nil || backend.Store == nil && q.Live != nil {
		return out, httpx.ErrNoMemory
	}
	now := s.now(c, view)
	live, err := s.live(c, backend.Store, view, &q, now)
	if err != nil {
		return out, err
	}
	query := recall.Query{Text: q.Query, Limit: cmp.Or(q.K, recall.DefaultLimit), Asked: true, ReviewedOnly: s.options.ReviewedOnly, Now: now}
	hits := []recalledHit{}
	for _, m := range live {
		query.History = append(query.History, m.Text)
		hits = append(hits, recalledHit{Live: true, Scene: m.Scene,
			Hit: recall.Hit{Text: m.Text, Sources: []string{m.ID}, Why: []recall.Share{},
				Num: m.Num, Session: m.Session, Speaker: m.Speaker, Role: m.Role, Mentioned: m.Time}})
	}
	var result recall.Result
	if strings.TrimSpace(q.Query) != "" {
		if result, err = recallWithin(c, backend.Ranker, view, query, q.MaxChars); err != nil {
			return out, err
		}
	}
	for _, hit := range result.Hits {
		hits = append(hits, recalledHit{Hit: hit})
	}
	return recalled{hits, plain.Paragraphs(prompt.Writer{Language: lang.Of(q.Query), Now: now}.Elsewhere(live),
		result.Text), result.Degraded}, nil
}

// recallWithin recalls hits whose texts have at most maxChars characters in all, if that is positive.
func recallWithin(ctx context.Context, ranker *recall.Ranker, v memory.View, q recall.Query, maxChars int) (recall.Result, error) {
	q.Tokens = q.Limit * tokensPerHit
	result, err := ranker.Recall(ctx, v, q)
	if err != nil || maxChars == 0 {
		return result, err
	}
	hits := result.Hits
	n, cut := fit(len(hits), maxChars, func(i int) *string { return &hits[i].Text })
	if n == len(hits) && !cut {
		return result, nil
	}
	// The worded text must show no more than the hits do.
	if q.Limit = n; cut {
		q.Tokens = tokens.Count(hits[0].Text) + frameTokens
	}
	result, err = ranker.Recall(ctx, v, q)
	result.Hits = hits[:n]
	return result, err
}

// fit returns how many of count texts fit in limit characters. If even the first does not, it is cut to fit.
func fit(count, limit int, text func(int) *string) (n int, cut bool) {
	for left := limit; n < count; n++ {
		if left -= utf8.RuneCountInString(*text(n)); left < 0 && n > 0 {
			break
		} else if left < 0 {
			*text(0) = string([]rune(*text(0))[:limit-1]) + "…"
			return 1, true
		}
	}
	return n, false
}

// live returns what the owner was just saying in other scenes, oldest first.
func (s *Server) live(ctx context.Context, store *memory.Store, v memory.View, q *recallRequest, now time.Time) (said []memory.Message, err error) {
	if q.Live == nil {
		return nil, nil
	}
	since := now.Add(-time.Duration(cmp.Or(q.Live.Minutes, 30)) * time.Minute)
	for m, err := range store.Messages(ctx, v, memory.MessageQuery{ByTime: true, Newest: true, Since: since, Until: now.Add(time.Minute), Limit: liveScan}) {
		if err != nil {
			return nil, err
		}
		wanted := slices.Contains(q.Live.Scenes, m.Scene) || len(q.Live.Scenes) == 0 && m.Scene != q.Scene
		if !wanted || m.Origin != memory.Human || m.SpeakerID != "" || m.Fiction || m.Text == "" || s.options.ReviewedOnly && m.Review != memory.Reviewed {
			continue
		}
		if ok, err := sight.Plain(ctx, store, v, m); err != nil {
			return nil, err
		} else if !ok {
			continue
		}
		m.Text = secret.Mask(m.Text)
		if said = append(said, m); len(said) == cmp.Or(q.Live.K, 6) {
			break
		}
	}
	n, _ := fit(len(said), cmp.Or(q.Live.MaxChars, 400), func(i int) *string { return &said[i].Text })
	slices.Reverse(said[:n])
	return said[:n], nil
}
