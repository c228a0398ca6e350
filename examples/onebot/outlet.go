package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/companion-go/companion/companion/care"
)

// An outlet is the [care.Channel] that sends reminders to QQ, over the connection that is open.
type outlet struct {
	conn    atomic.Pointer[websocket.Conn]
	waiting sync.Map // by echo, a chan string for the status that answers an action
}

func (o *outlet) Reaches(string) bool { return o.conn.Load() != nil }

// Deliver sends m to the chat in which it was asked for, and waits for OneBot's answer.
func (o *outlet) Deliver(ctx context.Context, m care.Message) (confirmed bool, err error) {
	user, err := strconv.ParseInt(strings.TrimPrefix(m.Scope.Owner, "qq:"), 10, 64)
	var group int64
	message := []segment{text(m.Text)}
	if id, ok := strings.CutPrefix(m.Scene, "group:"); ok && err == nil {
		at := segment{Type: "at"}
		at.Data.QQ = strconv.AppendQuote(nil, cmp.Or(m.SpeakerID, fmt.Sprint(user)))
		message = []segment{at, text(" " + m.Text)}
		group, err = strconv.ParseInt(id, 10, 64)
	}
	conn := o.conn.Load()
	if conn == nil || err != nil {
		return false, care.ErrUndelivered
	}
	answer := make(chan string, 1)
	o.waiting.Store(m.ID, answer)
	defer o.waiting.Delete(m.ID)
	action := sendAction(user, group, message...)
	action["echo"] = m.ID
	if err := wsjson.Write(ctx, conn, action); err != nil {
		return false, err
	}
	select {
	case status := <-answer:
		if status == "failed" {
			return false, fmt.Errorf("%w: OneBot refused it", care.ErrUndelivered)
		}
		return status == "ok", nil
	case <-ctx.Done():
		return false, errors.New("OneBot did not answer")
	}
}

// answered hands the status of an action to the delivery that waits for it, if any.
func (o *outlet) answered(frame []byte) {
	var a struct{ Echo, Status string }
	if json.Unmarshal(frame, &a) != nil {
		return
	}
	if answer, ok := o.waiting.LoadAndDelete(a.Echo); ok {
		answer.(chan string) <- a.Status
	}
}

// text returns a segment, in which nothing is taken for a CQ code.
func text(s string) segment {
	t := segment{Type: "text"}
	t.Data.Text = s
	return t
}

// sendAction returns the action that sends a message to a group or, if that is 0, to a user.
func sendAction(user, group int64, message ...segment) map[string]any {
	if group != 0 {
		return map[string]any{"action": "send_group_msg", "params": map[string]any{"group_id": group, "message": message}}
	}
	return map[string]any{"action": "send_private_msg", "params": map[string]any{"user_id": user, "message": message}}
}
