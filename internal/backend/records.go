package backend

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// OwnKinds starts the kind of every record that this module keeps for itself. A caller's
// kind never could hold a control character, such as this tab, so the two cannot collide.
const OwnKinds = "companion\t"

// ReminderKind, after [OwnKinds], is the kind of reminders. Their words are in the field "text".
const ReminderKind = "reminder"

// A shape describes the keys and data that this module wrote under one kind in format 1.
type shape struct {
	kind     string
	key      *regexp.Regexp
	data     *regexp.Regexp // if nil, the data is a JSON object with the fields below
	required string
	optional string // "*" allows any other field
}

var re = regexp.MustCompile

const (
	datePattern = `^\d{4}-\d\d-\d\d`
	moodPattern = `^".*" ".*"`
)

var format1Shapes = []shape{
	{"session", re(`^[0-9a-f]{32}$`), nil, "", "language greeting start pinned profile revision"},
	{"mood", re(moodPattern + `$`), nil, "mood bond at", ""},
	{"mood-change", re(moodPattern + ` \d{20}$`), nil, "time cause message after", ""},
	{"image", re(`^[0-9a-f]{64}/\d+$`), re(``), "", ""},
	{"trace", re(`^\d{8}-\d{6}\.\d{3}-`), nil, "id time status stages", "*"},
	{"talk", re(datePattern + ` `), nil, "date persona queued", "written tries strikes"},
	{"diary", re(datePattern + ` `), nil, "text", "next plain"},
	{"outbox", re(`^pace$`), nil, "enabled quiet_from daily_cap forgets", "*"},
	{"outbox", re(`^message/\d{8}-\d{6}\.`), nil, "id status", "*"},
	{"outbox", re(`^text/\d{8}-\d{6}\.`), re(`^"`), "", ""},
	{"usage", re(datePattern + `$`), nil, "", "reply planner replyer review care vision side"},
	{"token", re(`^[0-9a-f]{64}$`), nil, "name view", "users per_minute id created"},
	{"persona-index", re(`^index$`), nil, "revision", "default workspaces personas books"},
	{"persona", re(`^[a-z2-7]{12}$`), nil, "name", "*"},    // a card
	{"persona", re(`^[a-z2-7]{12}$`), nil, "entries", "*"}, // a book
	{"persona-choice", re(``), re(`^([a-z2-7]{12}|none|companion|memory)$`), "", ""},
	{"dsh-pet-session", re(`^[0-9a-f]{64}$`), nil, "id persona card compacted", ""},
}

func (s shape) fits(key string, data []byte) bool {
	if !s.key.MatchString(key) {
		return false
	}
	if s.data != nil {
		return s.data.Match(data)
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(data, &fields) != nil || fields == nil {
		return false
	}
	for _, name := range strings.Fields(s.required) {
		if fields[name] == nil {
			return false
		}
		delete(fields, name)
	}
	for _, name := range strings.Fields(s.optional) {
		delete(fields, name)
	}
	return len(fields) == 0 || s.optional == "*"
}

// OwnInFormat1 reports whether a record of format 1, in which callers shared
// this module's kinds, has the key and the data of one that this module wrote.
func OwnInFormat1(kind, key string, data []byte) bool {
	return slices.ContainsFunc(format1Shapes, func(s shape) bool { return s.kind == kind && s.fits(key, data) })
}

// MoveOwnRecords takes a store from format 1 to 2: it moves this module's records under [OwnKinds].
func MoveOwnRecords(t Tx) error {
	var moves [][]any
	// A picture is known by its key, so its data need not be read.
	const list = `SELECT owner, pool, kind, name, CASE WHEN kind <> 'image' THEN data END FROM records`
	err := t.Query(list, nil, func(r Row) {
		if kind, key := r.Text(2), r.Text(3); OwnInFormat1(kind, key, r.Bytes(4)) {
			moves = append(moves, []any{OwnKinds + kind, r.Text(0), r.Text(1), kind, key})
		}
	})
	for i := 0; i < len(moves) && err == nil; i++ {
		_, err = t.Exec(`UPDATE records SET kind = ? WHERE owner = ? AND pool = ? AND kind = ? AND name = ?`, moves[i]...)
	}
	return err
}
