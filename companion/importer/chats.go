package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/memory"
)

// A chatFile is a file of messages, in any of the formats, as it is being read.
type chatFile struct {
	*pass
	partner   partner
	numbering memory.Numbering
	thread    thread  // of a format that has one conversation in a file
	dsh       *dshLog // once its header has been seen
	held      []exchange
}

// A thread is a conversation whose messages follow one another.
type thread struct {
	session, last string
	numbering     memory.Numbering
}

func (p *pass) readChats(ctx context.Context, s source) error {
	f := &chatFile{pass: p, partner: p.partner}
	if with, ok := p.partners[s.persona]; ok {
		f.partner = with
	}
	if err := p.values(ctx, s, func(o object) error { return f.read(ctx, o) }); err != nil {
		return err
	}
	if f.dsh != nil {
		return f.endDSHLog(ctx)
	}
	return f.addHeld(ctx)
}

// read tells a value's format by its keys.
func (f *chatFile) read(ctx context.Context, o object) error {
	switch {
	case f.dsh != nil:
		return f.readDSHEvent(ctx, o)
	case isExported(o):
		return f.readExported(ctx, o)
	case o.has("text"):
		return f.readLine(ctx, o)
	case o.has("mes"):
		return f.readTavernMessage(ctx, o)
	case o.has("chat_metadata"), o.has("user_name") && o.has("character_name"):
		return nil // SillyTavern's header, whose names are not to be relied on
	case o.has("mapping"), o.has("current_node"), o.has("create_time") && !o.has("content"):
		return f.readMapping(ctx, o)
	case o["chat_messages"].IsArray():
		return f.readClaude(ctx, o)
	case isActivity(o):
		return f.readActivity(o)
	case o["type"].Str == "session" && o.has("id"):
		f.dsh = f.readDSHHeader(o)
		return nil
	case o["messages"].IsArray() && o["channel"].IsObject():
		return f.readDiscord(ctx, o)
	case o["messages"].IsArray() && isTelegram(o):
		return f.readTelegram(ctx, o)
	case o["messages"].IsArray():
		return f.readList(ctx, o)
	case o.has("content"):
	case o["contents"].Type == gjson.String && o.has("timestamp"):
		return f.readDiscordPackage(o)
	case o["memory"].Type == gjson.String:
		return f.readMem0(ctx, o)
	case o["results"].IsArray():
		return f.readMem0List(ctx, o["results"])
	case o.has("first_mes"), o.has("spec"), o.has("entries"):
		return badf("this is a character card or a world book: use `companion persona import`")
	}
	return f.readLine(ctx, o)
}

// readLine reads a message that stands alone.
func (f *chatFile) readLine(ctx context.Context, o object) error {
	m, ok, err := f.listed(o)
	if !ok {
		return err
	}
	f.numbering.Assign(&m)
	return f.say(ctx, m)
}

// listed reads a message. What an OpenAI-style list holds beside the conversation is not ok, and no error.
func (f *chatFile) listed(o object) (m memory.Message, ok bool, err error) {
	if m, err = o.message(f.Zone, f.Dates); err != nil {
		return m, false, err
	}
	aside := slices.Contains([]memory.Role{"system", "developer", "tool", "function"}, m.Role) && o.has("content") ||
		isBlank(m) && (o.has("content") && o.has("role") || o.has("tool_calls") || o.has("function_call"))
	if aside && !o.has("text") {
		f.report.Skipped++
		return m, false, nil
	}
	if isBlank(m) && !o.has("text") && !o.has("content") && m.State != memory.Erased {
		keys := strings.Join(slices.Sorted(maps.Keys(o)), ", ")
		return m, false, badf(`text is missing, and no format that can be imported has just these keys: %.200s`, keys)
	}
	if m.Role == memory.User && m.Speaker != "" && m.SpeakerID == "" {
		m.SpeakerID = f.people.meet(namedLines, f.file, person{id: m.Speaker, names: []string{m.Speaker}})
	}
	return m, true, nil
}

// readList reads {"messages":[...]}: a chat request, or a line of a fine-tuning file.
func (f *chatFile) readList(ctx context.Context, o object) error {
	var messages []memory.Message
	for i, item := range o["messages"].Array() {
		inner, err := objectOf(item)
		if err == nil {
			var m memory.Message
			var ok bool
			if m, ok, err = f.listed(inner); ok {
				messages = append(messages, m)
			}
		}
		if err != nil {
			return badf("message %d: %v", i+1, err)
		}
	}
	session, err := o.text("session", "session_id", "conversation_id", "id")
	if err != nil || len(messages) == 0 {
		return err
	}
	// Named by its opening, a list that has grown is still the same conversation.
	t := thread{session: cmp.Or(session, sessionName("list", messages[0].Text, messages[min(1, len(messages)-1)].Text))}
	for _, m := range messages {
		if m.Session != "" {
			t.numbering.Assign(&m)
			err = f.say(ctx, m)
		} else {
			err = f.follow(ctx, &t, m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// follow adds a message to a thread.
func (f *chatFile) follow(ctx context.Context, t *thread, m memory.Message) error {
	m.Session, m.Parent = t.session, t.last
	t.numbering.Assign(&m)
	t.last = m.ID
	return f.say(ctx, m)
}

// say adds a message that was exchanged with the file's partner.
func (f *chatFile) say(ctx context.Context, m memory.Message) error {
	m.Scene = cmp.Or(m.Scene, memory.MainScene)
	m.Persona, m.Pool = cmp.Or(m.Persona, f.partner.persona), cmp.Or(m.Pool, f.partner.pool)
	m.Fiction = m.Fiction || f.partner.fiction
	return f.add(ctx, m)
}

// sessionName names a conversation that has no id by what it starts with.
func sessionName(format string, opening ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", opening))
	return fmt.Sprintf("%s-%x", format, sum[:8])
}
