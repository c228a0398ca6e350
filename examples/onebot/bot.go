package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"strings"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/memory"
)

const (
	maxFrame   = 4 << 20
	lanes      = 8    // chats that are answered at once
	laneLength = 64   // messages that may wait in a lane
	quotable   = 4096 // the latest group messages, which a reply can quote
)

// An event is what this bot reads of a OneBot event.
type event struct {
	PostType  string      `json:"post_type"`
	Type      string      `json:"message_type"`
	SelfID    int64       `json:"self_id"`
	UserID    int64       `json:"user_id"`
	GroupID   int64       `json:"group_id"`
	MessageID json.Number `json:"message_id"`
	Sender    struct{ Nickname, Card string }
	Message   []segment

	quote *memory.Message // what it replies to, if the bot saw that
}

type segment struct {
	Type string `json:"type"`
	Data struct {
		Text string          `json:"text,omitempty"`
		QQ   json.RawMessage `json:"qq,omitempty"` // a number, quoted or not, or "all"
		ID   json.RawMessage `json:"id,omitempty"` // of the message that a reply quotes, likewise
	} `json:"data"`
}

// serve answers the events of one connection until it ends.
func serve(ctx context.Context, engine *companion.Engine, out *outlet, owner int64, url, token string) error {
	conn, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}})
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxFrame)
	out.conn.Store(conn)

	// A chat always takes the same lane, so its messages stay in order.
	var queues [lanes]chan event
	var workers sync.WaitGroup
	defer workers.Wait()
	for i := range queues {
		queues[i] = make(chan event, laneLength)
		defer close(queues[i])
		workers.Go(func() {
			for e := range queues[i] {
				if err := handle(ctx, engine, conn, owner, e); err != nil {
					log.Printf("message %s: %v", e.MessageID, err)
				}
			}
		})
	}
	seen, _ := lru.New[string, *memory.Message](quotable) // fails only for a size below 1
	for {
		_, frame, err := conn.Read(ctx)
		if err != nil {
			out.conn.Store(nil)
			return err
		}
		var e event
		switch err := json.Unmarshal(frame, &e); {
		case e.PostType == "":
			out.answered(frame)
		case e.PostType != "message" || e.UserID == e.SelfID:
		case err != nil:
			log.Print("a message cannot be read: set the message format to array")
		default:
			if e.Type == "private" { // a private chat that was opened from a group names that group too
				e.GroupID = 0
			}
			e.quote = quoted(seen, owner, e)
			queues[uint64(cmp.Or(e.GroupID, e.UserID))%lanes] <- e
		}
	}
}

// quoted notes a group's message, and returns the earlier one of that group which it replies to.
func quoted(seen *lru.Cache[string, *memory.Message], owner int64, e event) (quote *memory.Message) {
	if e.GroupID == 0 {
		return nil
	}
	for _, s := range e.Message {
		if s.Type == "reply" {
			quote, _ = seen.Get(fmt.Sprintf("%d/%s", e.GroupID, strings.Trim(string(s.Data.ID), `"`)))
		}
	}
	in, _ := input(owner, e)
	seen.Add(fmt.Sprintf("%d/%s", e.GroupID, e.MessageID), &memory.Message{SpeakerID: in.Speaker.ID, Speaker: in.Speaker.Name, Text: in.Text})
	return quote
}

func handle(ctx context.Context, engine *companion.Engine, conn *websocket.Conn, owner int64, e event) error {
	in, addressed := input(owner, e)
	if !addressed {
		return engine.Observe(ctx, in)
	}
	reply, err := engine.Chat(ctx, in, nil)
	if err != nil {
		return err
	}
	return wsjson.Write(ctx, conn, sendAction(e.UserID, e.GroupID, text(reply.Text)))
}

// input turns an event into an input, and says whether it is addressed to the bot.
// Groups belong to the owner's scope. Anyone else who writes in private has a scope of their own.
func input(owner int64, e event) (in companion.Input, addressed bool) {
	member := func(qq, name string) companion.Speaker {
		if qq == fmt.Sprint(owner) { // the number decides, never the nickname
			return companion.Speaker{Name: name}
		}
		return companion.Speaker{ID: qq, Name: name}
	}
	in = companion.Input{Scope: memory.Scope{Owner: fmt.Sprint("qq:", e.UserID)}, ID: e.MessageID.String()}
	if e.GroupID != 0 {
		in.Scope.Owner, in.Group = fmt.Sprint("qq:", owner), &companion.Group{ID: fmt.Sprint(e.GroupID), Quote: e.quote}
		in.Speaker = member(fmt.Sprint(e.UserID), cmp.Or(e.Sender.Card, e.Sender.Nickname))
	}
	for _, s := range e.Message {
		switch qq := strings.Trim(string(s.Data.QQ), `"`); {
		case s.Type == "text":
			in.Text += s.Data.Text
		case s.Type == "at" && qq == fmt.Sprint(e.SelfID):
			addressed = true
		case s.Type == "at" && in.Group != nil:
			in.Group.Mentions = append(in.Group.Mentions, member(qq, ""))
		case s.Type != "reply":
			in.Text += "[" + s.Type + "]" // a picture's URL is never fetched
		}
	}
	in.Text = cmp.Or(strings.TrimSpace(in.Text), "@")
	return in, addressed || in.Group == nil
}
