package dsh

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/dsh/internal/notes"
	"github.com/companion-go/companion/memory"
)

// ImportNotes makes the Markdown files in a workspace's folder "memories" recallable in scope. Dates in
// file names are in zone. Another call follows the edits since: it adds the new passages, and withdraws
// those that have left the files. What the user has forgotten stays forgotten.
func ImportNotes(ctx context.Context, store *memory.Store, scope memory.Scope, workspace string, zone *time.Location) (added, withdrawn int, err error) {
	folder, err := notes.Open(workspace)
	if err != nil {
		return 0, 0, fmt.Errorf("open the notes of %s: %w", workspace, err)
	}
	defer folder.Close()
	passages, err := folder.Messages(zone)
	if err != nil {
		return 0, 0, err
	}
	// Several workspaces may share the scope, and each follows only its own files.
	prefix, view := "notes:"+digest(WorkspaceID(workspace))[:8]+"/", scope.View()
	stored := map[memory.MessageRef]memory.Message{}
	for m, err := range store.Messages(ctx, view, memory.MessageQuery{AllStates: true}) {
		if err != nil {
			return 0, 0, err
		}
		if strings.HasPrefix(m.Session, prefix) {
			stored[memory.MessageRef{Session: m.Session, ID: m.ID}] = m
		}
	}
	var fresh, back []memory.Message
	present := map[memory.MessageRef]bool{}
	for _, m := range passages {
		m.Session = prefix + m.Session
		ref := memory.MessageRef{Session: m.Session, ID: m.ID}
		if old, known := stored[ref]; !known && !present[ref] {
			fresh = append(fresh, m)
		} else if old.State == memory.Replaced && !present[ref] {
			back = append(back, m)
		}
		present[ref] = true
	}
	counts, err := store.Append(ctx, view, fresh...)
	if err != nil {
		return counts.Added, 0, err
	}
	added = counts.Added
	for _, m := range back { // saving a replaced message again revives it
		if _, err := store.Chat().SaveExchange(ctx, view, memory.Exchange{Session: m.Session, Said: []memory.Message{m}, ReplyID: "none"}, nil); err != nil {
			return added, 0, err
		}
		added++
	}
	var gone []int64
	for ref, m := range stored {
		if m.State == memory.Live && !present[ref] {
			gone = append(gone, m.Num)
		}
	}
	for batch := range slices.Chunk(gone, 200) { // no reply waits long for the store
		if err := store.Chat().Withdraw(ctx, view, batch...); err != nil {
			return added, withdrawn, err
		}
		withdrawn += len(batch)
	}
	return added, withdrawn, nil
}
