package importer

import (
	"context"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/memory"
)

// readTavernMessage reads a line of a SillyTavern chat. Discarded swipes and reasoning are not looked at.
func (f *chatFile) readTavernMessage(ctx context.Context, o object) (err error) {
	m := memory.Message{Role: memory.Assistant, Speaker: o["name"].Str, Text: o["mes"].Str}
	if o["mes"].Type != gjson.String {
		m.Text = o["mes"].Get("message").Str // as some converters write it
		if m.Text == "" {
			return badf("mes must be text")
		}
	}
	if o["is_user"].Bool() {
		m.Role = memory.User
	}
	if m.Time, err = o.time(f.Zone, f.Dates, "send_date"); err != nil {
		return err
	}
	// A branch is a new file that starts with a copy of the old one. Named by its
	// start, it is the same session, where the copied messages are known.
	if f.thread.session == "" {
		start := m.Text
		if !m.Time.IsZero() {
			start = strconv.FormatInt(m.Time.UnixMilli(), 10)
		}
		f.thread.session = sessionName("tavern", m.Speaker, start)
	}
	if isTavernNotice(o) || isBlank(m) {
		f.report.Skipped++
		return nil
	}
	return f.follow(ctx, &f.thread, m)
}

// isTavernNotice reports whether SillyTavern itself wrote a message. Its mark is_system
// does not tell, since the messages that the user hid from the model have it too.
func isTavernNotice(o object) bool {
	extra := o["extra"]
	kind := extra.Get("type").Str
	return o["is_system"].Bool() && !o["is_user"].Bool() && (kind != "" && kind != "narrator" ||
		extra.Get("isSmallSys").Bool() || extra.Get("tool_invocations").Exists() ||
		o.word("name") == "system" || o.word("name") == "sillytavern system")
}
