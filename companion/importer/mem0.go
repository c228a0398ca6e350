package importer

import (
	"cmp"
	"context"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/memory"
)

// readMem0List reads what mem0's get_all and search return.
func (f *chatFile) readMem0List(ctx context.Context, list gjson.Result) error {
	for i, item := range list.Array() {
		o, _ := objectOf(item)
		if o["memory"].Type != gjson.String {
			return badf(`result %d has no "memory", as those of mem0 do`, i+1)
		}
		if err := f.readMem0(ctx, o); err != nil {
			return err
		}
	}
	return nil
}

// readMem0 reads one memory. It has no evidence, so it becomes a message: it is recalled
// at once, and review can make a memory of it. Those of other users are left out.
func (f *chatFile) readMem0(ctx context.Context, o object) (err error) {
	m := memory.Message{Session: "mem0", Role: cmp.Or(roleOf(o["role"]), memory.User), Text: o["memory"].Str}
	user := o["user_id"].String()
	if user == "" && o.has("agent_id") && !o.has("role") {
		m.Role = memory.Assistant
	}
	if isBlank(m) || o.word("event") == "delete" || o.word("state") == "deleted" ||
		user != "" && f.people.meet("mem0", f.file, person{id: user, names: []string{user}}) != "" {
		f.report.Skipped++
		return nil
	}
	if m.Time, err = o.time(f.Zone, f.Dates, "created_at"); err != nil {
		return err
	}
	new(memory.Numbering).Assign(&m) // a memory can be edited under its id, so the id is taken from the content
	return f.say(ctx, m)
}
