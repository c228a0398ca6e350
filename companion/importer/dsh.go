package importer

import (
	"context"

	"github.com/companion-go/companion/memory"
)

// dshLogs matches DSH's session logs, compressed or not, of every format version.
var dshLogs = []string{"session.jsonl*", "session.v[0-9]*.jsonl*"}

// A dshLog is the state of a DeepSeek Harness session log: a header, then one event a line.
type dshLog struct {
	delegated bool            // a sub-agent's session, in which no person speaks
	inherited int64           // events that a fork copied from its parent, whose log has them
	reply     *memory.Message // the turn's last assistant message so far
}

func (f *chatFile) readDSHHeader(o object) *dshLog {
	f.thread = thread{session: o["id"].String()}
	return &dshLog{delegated: o["delegationdepth"].Int() > 0, inherited: o["seedlength"].Int()}
}

// readDSHEvent keeps what the person typed and the last reply of each turn. Text
// that DSH or a plugin put in, reasoning and tool steps are left out.
func (f *chatFile) readDSHEvent(ctx context.Context, o object) (err error) {
	kind, data := o["type"].Str, o["data"]
	m := memory.Message{Role: memory.User}
	switch kind {
	case "session":
		f.dsh = f.readDSHHeader(o)
		return nil
	case "turn/end":
		reply := f.dsh.reply
		if f.dsh.reply = nil; reply == nil {
			return nil
		}
		return f.follow(ctx, &f.thread, *reply)
	case "assistant/message":
		m.Role, data = memory.Assistant, data.Get("message")
	case "user/message":
	default:
		return nil
	}
	m.ID = data.Get("id").Str
	m.Text, m.Attachments = readParts(data.Get("content"))
	if f.dsh.delegated || o["seq"].Int() < f.dsh.inherited || isBlank(m) || m.Role == memory.User && data.Get("source.kind").Str != "user" {
		f.report.Skipped++
		return nil
	}
	if m.Time, err = o.time(f.Zone, f.Dates, "time"); err != nil {
		return err
	}
	if m.Role == memory.User {
		return f.follow(ctx, &f.thread, m)
	}
	if f.dsh.reply != nil {
		f.report.Skipped++
	}
	f.dsh.reply = &m
	return nil
}
