package importer

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/memory"
)

// isTelegram reports whether o is a chat of Telegram Desktop's export.
func isTelegram(o object) bool {
	first, _ := objectOf(o["messages"].Get("0"))
	return first.has("type") && first.has("date") && !first.has("role") || first.has("from_id")
}

func (f *chatFile) readTelegram(ctx context.Context, chat object) error {
	id := chat["id"].String()
	session := "telegram-" + cmp.Or(id, chat["name"].Str)
	read := func(o object, raw gjson.Result) (m memory.Message, err error) {
		if cmp.Or(o.word("type"), "message") != "message" {
			return m, nil // a call, a pin, someone joining
		}
		m = memory.Message{Role: memory.User, Speaker: o["from"].Str}
		for _, piece := range o["text"].Array() { // a text, or a list of plain and formatted pieces
			m.Text += cmp.Or(piece.Str, piece.Get("text").Str)
		}
		m.Text = cmp.Or(m.Text, o["sticker_emoji"].Str)
		if o.has("photo") {
			m.Attachments = []memory.Attachment{{Type: "image"}}
		}
		from := strings.TrimPrefix(o["from_id"].String(), "user")
		isPartner := from != "" && from == id // a chat of two has the id of the other side
		switch {
		case isBlank(m):
		case raw.Get("forwarded_from").Exists(): // null, if the author is hidden
			m.Speaker, m.SpeakerID = o["forwarded_from"].Str, sessionName("telegram:forwarded", o["forwarded_from"].Str)
		case chat.word("type") == "bot_chat" && isPartner:
			m.Role = memory.Assistant
		default:
			m.SpeakerID = f.people.meet("telegram", f.file, person{
				id: cmp.Or(from, m.Speaker), names: []string{m.Speaker, o["from_id"].String()},
				stranger: isPartner && chat.word("type") != "saved_messages" || strings.HasPrefix(from, "channel"),
			})
		}
		m.Time, err = o.time(f.Zone, f.Dates, "date_unixtime", "date")
		return m, err
	}
	return f.readMessenger(ctx, session, chat["messages"], read)
}

// readDiscord reads a channel as DiscordChatExporter writes it.
func (f *chatFile) readDiscord(ctx context.Context, chat object) error {
	channel, _ := objectOf(chat["channel"])
	session := "discord-" + cmp.Or(channel["id"].String(), channel["name"].Str)
	return f.readMessenger(ctx, session, chat["messages"], func(o object, _ gjson.Result) (m memory.Message, err error) {
		switch o.word("type") {
		case "", "default", "reply", "0", "19", "20", "23": // the last two are a bot's answers to commands
		default:
			return m, nil // a notice that Discord wrote
		}
		author, _ := objectOf(o["author"])
		m = memory.Message{Role: memory.User, Speaker: cmp.Or(author["nickname"].Str, author["name"].Str),
			Text: o["content"].Str, Attachments: picturesAmong(o["attachments"].Get("#.fileName").Array()...)}
		if author["isbot"].Bool() {
			m.Role = memory.Assistant
		} else if !isBlank(m) {
			m.SpeakerID = f.people.meet("discord", f.file, person{
				id: cmp.Or(author["id"].String(), m.Speaker), names: []string{m.Speaker, author["name"].Str}})
		}
		m.Time, err = o.time(f.Zone, f.Dates, "timestamp")
		return m, err
	})
}

// readMessenger adds the messages of a chat, or of one piece of a long chat. Blank ones are left out.
func (f *chatFile) readMessenger(ctx context.Context, session string, list gjson.Result,
	read func(object, gjson.Result) (memory.Message, error)) error {
	if f.editable = true; f.thread.session != session {
		f.thread = thread{session: session}
	}
	for i, raw := range list.Array() {
		var m memory.Message
		o, err := objectOf(raw)
		if err == nil {
			m, err = read(o, raw)
		}
		switch m.ID = o["id"].String(); {
		case err != nil:
			err = f.reject(f.line, badf("message %.30s: %v", cmp.Or(m.ID, "number "+strconv.Itoa(i+1)), err))
		case isBlank(m):
			f.report.Skipped++
		default:
			err = f.follow(ctx, &f.thread, m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var discordChannel = regexp.MustCompile(`^c?(\d+)$`)

// readDiscordPackage reads a message of Discord's own data package, which holds only what
// the user wrote, with times in UTC, in a folder for each channel.
func (f *chatFile) readDiscordPackage(o object) (err error) {
	m := memory.Message{ID: o["id"].String(), Role: memory.User, Text: o["contents"].Str}
	if isBlank(m) {
		f.report.Skipped++
		return nil
	}
	if m.Time, err = o.time(time.UTC, f.Dates, "timestamp"); err != nil {
		return err
	}
	m.Session, f.editable = "discord", true
	if folder := discordChannel.FindStringSubmatch(filepath.Base(filepath.Dir(f.file))); folder != nil {
		m.Session += "-" + folder[1]
	}
	f.held = append(f.held, exchange{prompt: m, label: promptLabel, line: f.line})
	return nil
}
