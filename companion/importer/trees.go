package importer

import (
	"cmp"
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/memory"
)

// A node is an entry of a ChatGPT conversation's tree.
type node struct {
	id, parent string
	message    gjson.Result
}

// readChatGPT reads one conversation of ChatGPT's export: the branch that the user
// last saw, without the edits and regenerated replies beside it.
func (f *chatFile) readChatGPT(ctx context.Context, o object) error {
	if !o["mapping"].IsObject() || o["is_do_not_remember"].Bool() {
		f.report.Skipped++
		return nil
	}
	branch := currentBranch(o["mapping"], o["current_node"].Str)
	t := thread{session: cmp.Or(o["conversation_id"].Str, o["id"].Str, sessionName("chatgpt", o["title"].Str, o["create_time"].Raw))}
	last, err := o.time(f.Zone, f.Dates, "create_time")
	if err != nil {
		return err
	}
	for _, n := range branch {
		said, err := objectOf(n.message)
		if err != nil {
			continue // the root has no message
		}
		m := memory.Message{ID: n.id, Role: memory.Role(said["author"].Get("role").Str)}
		if kind := said["content"].Get("content_type").Str; kind == "text" || kind == "multimodal_text" {
			m.Text, m.Attachments = readParts(said["content"].Get("parts"))
		}
		if m.Role != memory.User && m.Role != memory.Assistant || isBlank(m) || cmp.Or(said["recipient"].Str, "all") != "all" ||
			said["metadata"].Get("is_visually_hidden_from_conversation").Bool() {
			f.report.Skipped++
			continue
		}
		if m.Time, err = said.time(f.Zone, f.Dates, "create_time"); err != nil {
			return err
		} else if m.Time.IsZero() {
			m.Time = last
		}
		last = m.Time
		if err := f.follow(ctx, &t, m); err != nil {
			return err
		}
	}
	return nil
}

// currentBranch returns the nodes from the root down to current or, if that is not there, to the newest leaf.
func currentBranch(mapping gjson.Result, current string) []node {
	nodes, parents := map[string]node{}, map[string]bool{}
	var order []string
	for id, value := range mapping.ForEach {
		n := node{id: id.Str}
		for key, member := range value.ForEach {
			switch key.Str {
			case "parent":
				n.parent = member.Str
			case "message":
				n.message = member
			}
		}
		nodes[n.id], parents[n.parent], order = n, true, append(order, n.id)
	}
	if _, ok := nodes[current]; !ok {
		newest := -1.0
		for _, id := range order {
			if at := nodes[id].message.Get("create_time").Float(); !parents[id] && at >= newest {
				current, newest = id, at
			}
		}
	}
	var branch []node
	for n, ok := nodes[current]; ok; n, ok = nodes[n.parent] {
		branch = append(branch, n)
		delete(nodes, n.id) // so that a cycle ends
	}
	slices.Reverse(branch)
	return branch
}
