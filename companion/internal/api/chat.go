package api

import (
	"errors"
	"net/http"
	"slices"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
)

// around is how many messages are shown on each side of one.
const around = 3

func (b *Backend) chatRoutes() []httpx.Route {
	return []httpx.Route{
		httpx.JSON("GET /api/sessions", "List the conversations, the last written to first", paged(b.sessions)).Query("limit",
			"after"),
		httpx.JSON("GET /api/messages", "List messages, the last stored first; or, oldest first, those around one",
			paged(b.messages)).
			Query("session", "pool", "since", "until", "around", "limit", "after"),
		httpx.JSON("GET /api/opening", "Show how a conversation began: its greeting, and the name of its persona, even a deleted one",
			b.opening).Query("session", "persona"),
		httpx.JSON("GET /api/why", "Show what the model was given for a reply, named by its trace or its message",
			b.why).Query("trace", "message"),
	}
}

type chatRequest struct {
	ID      string   `json:"id,omitempty" jsonschema:"Of the message, in its session. A repeat gets the first answer, and is not stored again."`
	Text    string   `json:"text,omitempty"`
	Images  []string `json:"images,omitempty" jsonschema:"Data URLs."`
	Session string   `json:"session,omitempty"`
	Persona string   `json:"persona,omitempty"`
}

type chatResult struct {
	Text    string `json:"text"`
	Session string `json:"session"`
	Persona string `json:"persona"`
	Unsaved bool   `json:"unsaved,omitempty"`
	Lost    bool   `json:"lost,omitempty"`
	Trace   string `json:"trace,omitempty"`

	Risk          bool   `json:"risk,omitempty"`
	AINotice      string `json:"ai_notice,omitempty"`
	BreakReminder string `json:"break_reminder,omitempty"`
}

func (b *Backend) chat(c *httpx.Call, in chatRequest, events *httpx.Events) (chatResult, error) {
	if in.ID != "" {
		done, err := b.awaitTurn(c, in)
		if err != nil {
			return chatResult{}, err
		}
		defer done()
		if first, ok := b.answered(c, in); ok {
			return first, events.Delta(first.Text)
		}
	}
	input := companion.Input{View: &c.View, ID: in.ID, Text: in.Text, Images: in.Images, Session: in.Session, PersonaName: in.Persona}
	reply, err := b.Engine.Chat(c, input, func(d model.Delta) error { return events.Delta(d.Text) })
	if why := b.NeedModel(); errors.Is(err, companion.ErrNoModel) && why != nil {
		return chatResult{}, httpx.Refuse(http.StatusServiceUnavailable, "no_model", "%v", why)
	} else if err != nil {
		return chatResult{}, err
	}
	result := chatResult{Text: reply.Text, Session: reply.Session, Persona: reply.Persona, Unsaved: reply.Unsaved, Lost: reply.Lost,
		Risk: reply.Risk, AINotice: reply.AINotice, BreakReminder: reply.BreakReminder}
	if reply.Trace != nil {
		result.Trace = reply.Trace.ID
	}
	return result, nil
}

type opening struct {
	Greeting string `json:"greeting"`
	Deleted  string `json:"deleted,omitempty" jsonschema:"The persona's name, if it has been deleted."`
}

func (b *Backend) opening(c *httpx.Call, _ httpx.None) (out opening, err error) {
	if out.Deleted, err = b.shelf(c).DeletedName(c, c.Text("persona")); err != nil || out.Deleted != "" {
		return out, err
	}
	out.Greeting, err = b.Engine.Greeted(c, companion.Input{View: &c.View, Session: c.Text("session"), PersonaName: c.Text("persona")})
	if errors.Is(err, catalog.ErrNotFound) {
		return out, nil
	}
	return out, err
}

type session struct {
	Session string         `json:"session"`
	Pool    string         `json:"pool,omitempty"`
	Last    memory.Message `json:"last"`
}

func messageNum(m memory.Message) int64 { return m.Num }

func (b *Backend) sessions(c *httpx.Call, w window) (Page[session], error) {
	last, err := take(w, b.Store.Chat().Sessions(c, c.View, w.after), nil, messageNum)
	return convert(last, func(m memory.Message) session { return session{m.Session, m.Pool, m} }), err
}

func (b *Backend) messages(c *httpx.Call, w window) (page Page[memory.Message], err error) {
	p, badPeriod := b.period(c)
	num, badNum := c.Number("around")
	if err := errors.Join(badPeriod, badNum); err != nil {
		return page, err
	}
	if num != 0 {
		found, err := b.conversationAt(c, num)
		if err == nil && len(found) == 0 {
			err = memory.ErrNotFound
		}
		return All(found), err
	}
	q := memory.MessageQuery{Session: c.Text("session"), Since: p.since, Until: p.until, Newest: true, After: w.after}
	q.NoSession = q.Session == "" && c.Has("session")
	return take(w, b.Store.Messages(c, poolView(c), q), nil, messageNum)
}

// conversationAt returns a message among its neighbours, oldest first, or nothing if it is gone.
func (b *Backend) conversationAt(c *httpx.Call, num int64) ([]memory.Message, error) {
	found, _, err := b.Store.Index().Fetch(c, c.View, []int64{num})
	m, ok := found[num]
	if !ok {
		return []memory.Message{}, err
	}
	all := []memory.Message{m}
	if m.Session == memory.NoteSession { // notes have nothing to do with each other
		return all, nil
	}
	for _, earlier := range []bool{true, false} {
		q := memory.MessageQuery{Session: m.Session, NoSession: m.Session == "", After: num, Newest: earlier, Limit: around}
		others, err := lists.Collect(b.Store.Messages(c, only(c, m.Pool), q))
		if err != nil {
			return nil, err
		}
		if all = append(all, others...); earlier {
			slices.Reverse(all)
		}
	}
	return all, nil
}
