package importer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

// A node is a message of a conversation that branches where it was edited or regenerated.
type node struct {
	id, parent string
	message    object // nil for the root
}

// nodeTimes are the names that ChatGPT, DeepSeek and Claude give a time.
var nodeTimes = []string{"create_time", "inserted_at", "created_at"}

// readMapping reads one conversation of ChatGPT's or DeepSeek's export.
func (f *chatFile) readMapping(ctx context.Context, o object) error {
	if !o["mapping"].IsObject() || o["is_do_not_remember"].Bool() {
		f.report.Skipped++
		return nil
	}
	var nodes []node
	for id, value := range o["mapping"].ForEach {
		entry, _ := objectOf(value)
		message, _ := objectOf(entry["message"])
		nodes = append(nodes, node{id.Str, entry["parent"].String(), message})
	}
	return f.readBranch(ctx, o, nodes, f.branch(nodes, o["current_node"].String()), func(said object) []memory.Message {
		if said.has("fragments") {
			return deepSeekMessages(said)
		}
		return chatGPTMessages(said)
	})
}

// readClaude reads one conversation of Claude's export. Older exports name no parents.
func (f *chatFile) readClaude(ctx context.Context, o object) error {
	var nodes []node
	for i, value := range o["chat_messages"].Array() {
		said, err := objectOf(value)
		if err != nil {
			return badf("message %d: %v", i+1, err)
		}
		nodes = append(nodes, node{said["uuid"].Str, said["parent_message_uuid"].Str, said})
	}
	branch := nodes
	if slices.ContainsFunc(nodes, func(n node) bool { return n.parent != "" }) {
		for i := 1; i < len(nodes); i++ {
			nodes[i].parent = cmp.Or(nodes[i].parent, nodes[i-1].id)
		}
		branch = f.branch(nodes, o["current_leaf_message_uuid"].Str)
	}
	return f.readBranch(ctx, o, nodes, branch, claudeMessages)
}

// branch returns the nodes from the root down to current or, if that is not there, to the newest leaf.
func (f *chatFile) branch(nodes []node, current string) (branch []node) {
	byID, parents := map[string]node{}, map[string]bool{}
	for _, n := range nodes {
		byID[n.id], parents[n.parent] = n, true
	}
	if _, ok := byID[current]; !ok {
		var newest time.Time
		for _, n := range nodes {
			if at, _ := n.message.time(f.Zone, f.Dates, nodeTimes...); !parents[n.id] && !at.Before(newest) {
				current, newest = n.id, at
			}
		}
	}
	for n, ok := byID[current]; ok; n, ok = byID[n.parent] {
		branch = append(branch, n)
		delete(byID, n.id) // so that a cycle ends
	}
	slices.Reverse(branch)
	return branch
}

// readBranch adds what was said along one branch of the conversation o.
func (f *chatFile) readBranch(ctx context.Context, o object, all, branch []node, read func(object) []memory.Message) error {
	f.editable = true
	_, started := o.first(nodeTimes...)
	t := thread{session: cmp.Or(o["conversation_id"].Str, o["id"].Str, o["uuid"].Str,
		sessionName("chatgpt", cmp.Or(o["title"].Str, o["name"].Str), started.Raw))}
	last, err := o.time(f.Zone, f.Dates, nodeTimes...)
	if err != nil {
		return err
	}
	for _, n := range branch {
		if n.message == nil {
			continue
		}
		messages := slices.DeleteFunc(read(n.message), func(m memory.Message) bool {
			return m.Role != memory.User && m.Role != memory.Assistant || isBlank(m)
		})
		if len(messages) == 0 {
			f.report.Skipped++
			continue
		}
		if at, err := n.message.time(f.Zone, f.Dates, nodeTimes...); err != nil {
			return err
		} else if !at.IsZero() {
			last = at
		}
		for _, m := range messages {
			m.ID, m.Time, n.id = n.id, last, "" // a second message of the node is named by its content
			if err := f.follow(ctx, &t, m); err != nil {
				return err
			}
		}
	}
	return f.withdrawOthers(ctx, t.session, all, branch)
}

func chatGPTMessages(said object) []memory.Message {
	kind := said["content"].Get("content_type").Str
	if kind != "text" && kind != "multimodal_text" || cmp.Or(said["recipient"].Str, "all") != "all" ||
		said["metadata"].Get("is_visually_hidden_from_conversation").Bool() {
		return nil
	}
	m := memory.Message{Role: roleOf(said["author"].Get("role"))}
	m.Text, m.Attachments = readParts(said["content"].Get("parts"))
	return []memory.Message{m}
}

// deepSeekMessages leaves out the fragments that hold thinking, searches and files.
func deepSeekMessages(said object) []memory.Message {
	texts := map[string][]string{}
	for _, value := range said["fragments"].ForEach {
		fragment, _ := objectOf(value)
		texts[fragment.word("type")] = append(texts[fragment.word("type")], fragment["content"].Str)
	}
	return []memory.Message{
		{Role: memory.User, Text: plain.Paragraphs(texts["request"]...)},
		{Role: memory.Assistant, Text: plain.Paragraphs(texts["response"]...)},
	}
}

// claudeMessages prefers the blocks to the text beside them, which has the thinking in it too.
// The text of an attached file is not the user's own, and is left out.
func claudeMessages(said object) []memory.Message {
	m := memory.Message{Role: roleOf(said["sender"]), Text: said["text"].Str}
	if said["content"].Get("0").Exists() {
		m.Text, m.Attachments = readParts(said["content"])
	}
	if len(m.Attachments) == 0 {
		m.Attachments = picturesAmong(said["files"].Get("#.file_name").Array()...)
	}
	return []memory.Message{m}
}

// roleOf is empty for a missing or unknown role.
func roleOf(value gjson.Result) memory.Role {
	if value.Str == "" {
		return ""
	}
	return roles[strings.ToLower(strings.TrimSpace(value.Str))]
}
