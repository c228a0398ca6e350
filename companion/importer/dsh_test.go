package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/memory"
)

// dshSession returns a log in the shape of DSH 0.2.1. Each item is an event, or a turn given as the
// texts that were said in it, which are their ids too. Its reply is "re " and the last of them.
func dshSession(header string, items ...string) string {
	lines := []string{`{"type":"session","version":4,"id":"s",` + header + `}`}
	event := func(kind, data string) {
		lines = append(lines, fmt.Sprintf(`{"type":%q,"seq":%d,"time":%d,"data":%s}`, kind, len(lines), 1709274000000+int64(len(lines)), data))
	}
	for _, item := range items {
		if strings.HasPrefix(item, "{") {
			event("session/end-seed", item)
			continue
		}
		var text string
		for text = range strings.FieldsSeq(item) {
			event("user/message", fmt.Sprintf(`{"id":%q,"content":[{"type":"text","text":%[1]q}],"source":{"kind":"user"}}`, text))
		}
		event("assistant/message", fmt.Sprintf(`{"message":{"id":%q,"content":[{"type":"text","text":%[1]q}]}}`, "re "+text))
		event("turn/end", "{}")
	}
	return strings.Join(lines, "\n")
}

func TestDSHForksAndThePet(t *testing.T) {
	const cut = `{"inherited":true}`
	for name, tc := range map[string]struct{ log, want string }{
		"a fork of a fork":  {dshSession(`"isSeeded":true`, "祖", cut, "父", cut, "子"), "user: 子, assistant: re 子"},
		"a resumed session": {dshSession(`"isSeeded":false`, "a", "{}", "b"), "user: a, assistant: re a, user: b, assistant: re b"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.file("own/session.v4.jsonl", tc.log)
			h.file("pet/session.v4.jsonl", dshSession(`"agentPreset":"pet-chat"`, "the persona's text"))
			h.load(h.dir)
			is.New(t).Equal(strings.Join(h.said(), ", "), tc.want)
		})
	}
}

func TestDSHTurnsThatThePluginRecorded(t *testing.T) {
	for _, pool := range []string{"", memory.WorkspacePool("/ws")} {
		is, h, view := is.New(t), newHome(t), memory.Scope{Owner: owner.Owner, Pool: pool}.View()
		x, err := h.store.Chat().Place(t.Context(), view, memory.History{Session: "s", Said: []memory.Message{{ID: "猫", Text: "我有\n猫"}}})
		is.NoErr(err)
		_, err = h.store.Chat().SaveExchange(t.Context(), view, x, &memory.Message{Text: "re 猫"})
		is.NoErr(err)

		log := dshSession(`"cwd":"/ws"`, "before", "我有 猫", "after")
		inMidTurn := log[:strings.LastIndex(log, `{"type":"assistant/message"`)]
		is.Equal(h.load(h.file("session.v4.jsonl", inMidTurn)).Added, 3)
		report := h.load(h.file("session.v4.jsonl", log))
		is.True(report.Added == 1 && report.Known == 6) // only the reply that came since
	}
}
