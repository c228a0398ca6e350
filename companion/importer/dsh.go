package importer

import (
	"context"
	"errors"

	"github.com/companion-go/companion/memory"
)

// dshLogs matches DSH's session logs, compressed or not, of every format version.
var dshLogs = []string{"session.jsonl*", "session.v[0-9]*.jsonl*"}

// dshPetPreset is the preset of the desktop pet's session. The companion words its prompts, and records what was said.
const dshPetPreset = "pet-chat"

// A dshLog is the state of a DeepSeek Harness session log: a header, then one event a line.
// Its messages are held until it ends, since a late event can say that they are another session's.
type dshLog struct {
	session   string
	scripted  bool  // no person wrote its prompts: it is a sub-agent's or the pet's
	inherited int64 // events that a fork copied from its parent, whose log has them, if the header counts them

	exchanges []dshExchange
	open      bool        // no step has ended since the last exchange's newest message
	turnStart int         // the index of the turn's first exchange
	reply     *dshMessage // the turn's last assistant message so far
}

// A dshExchange is what the person said before one step, and the reply if the turn ended with no more from them.
type dshExchange struct {
	said  []dshMessage
	reply []dshMessage // one at most
}

type dshMessage struct {
	memory.Message
	line int
}

func (f *chatFile) readDSHHeader(o object) *dshLog {
	return &dshLog{session: o["id"].String(), inherited: o["seedlength"].Int(),
		scripted: o["delegationdepth"].Int() > 0 || o["agentpreset"].Str == dshPetPreset}
}

// readDSHEvent keeps what the person typed and the last reply of each turn. Text
// that DSH or a plugin put in, reasoning and tool steps are left out.
func (f *chatFile) readDSHEvent(ctx context.Context, o object) (err error) {
	log, data := f.dsh, o["data"]
	switch o["type"].Str {
	case "session":
		err = f.endDSHLog(ctx)
		f.dsh = f.readDSHHeader(o)
	case "session/end-seed":
		if data.Get("inherited").Bool() { // all so far is the parent's
			for _, x := range log.exchanges {
				f.report.Skipped += len(x.said) + len(x.reply)
			}
			f.dsh = &dshLog{session: log.session, scripted: log.scripted}
		}
	case "step/end":
		log.open = false
	case "turn/end":
		log.endTurn()
	case "assistant/message":
		log.open = false
		err = f.readDSHMessage(o, memory.Assistant)
	case "user/message":
		err = f.readDSHMessage(o, memory.User)
	}
	return err
}

func (f *chatFile) readDSHMessage(o object, role memory.Role) (err error) {
	log, data := f.dsh, o["data"]
	if role == memory.Assistant {
		data = data.Get("message")
	}
	m := dshMessage{memory.Message{Role: role, ID: data.Get("id").Str}, f.line}
	m.Text, m.Attachments = readParts(data.Get("content"))
	injected := role == memory.User && data.Get("source.kind").Str != "user"
	if log.scripted || o["seq"].Int() < log.inherited || isBlank(m.Message) || injected {
		f.report.Skipped++
		return nil
	}
	if m.Time, err = o.time(f.Zone, f.Dates, "time"); err != nil {
		return err
	}
	if role == memory.Assistant {
		if log.reply != nil {
			f.report.Skipped++
		}
		log.reply = &m
		return nil
	}
	if !log.open {
		log.exchanges, log.open = append(log.exchanges, dshExchange{}), true
	}
	last := &log.exchanges[len(log.exchanges)-1]
	last.said = append(last.said, m)
	return nil
}

func (l *dshLog) endTurn() {
	if l.reply != nil {
		if len(l.exchanges) == l.turnStart { // a timer or a job began the turn
			l.exchanges = append(l.exchanges, dshExchange{})
		}
		l.exchanges[len(l.exchanges)-1].reply = []dshMessage{*l.reply}
	}
	l.reply, l.open, l.turnStart = nil, false, len(l.exchanges)
}

// endDSHLog adds the messages of the log that was being read, but for those that the plugin has recorded.
func (f *chatFile) endDSHLog(ctx context.Context) error {
	defer func(line int) { f.line = line }(f.line)
	t := thread{session: f.dsh.session}
	for _, x := range f.dsh.exchanges {
		recorded, err := f.recordedByPlugin(ctx, x)
		if err != nil {
			return err
		}
		if recorded {
			f.report.Known += len(x.said) + len(x.reply)
			t.last = "" // it may be in another pool
			continue
		}
		for _, m := range append(x.said, x.reply...) {
			f.line = m.line
			err := f.follow(ctx, &t, m.Message)
			if _, bad := errors.AsType[inputError](err); bad {
				err = f.reject(m.line, err)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// recordedByPlugin reports whether an exchange was stored as it happened. The plugin stores all that was said
// under the last message's id, in any pool. Unlike an import, it gives it a time and the reply an id of its own.
func (f *chatFile) recordedByPlugin(ctx context.Context, x dshExchange) (bool, error) {
	if len(x.said) == 0 {
		return false, nil
	}
	last := x.said[len(x.said)-1]
	stored, err := f.store.Message(ctx, f.view(f.partner.pool), f.dsh.session, last.ID)
	if errors.Is(err, memory.ErrNotFound) {
		return false, nil
	}
	return err == nil && (stored.Pool != f.partner.pool || !stored.Time.Equal(last.Time)), err
}
