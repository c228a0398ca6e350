package companion

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/companion-go/companion/internal/erasure"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/memory"
)

const forgettingSource = "forgetting"

// forgettingNote has the model ask once about what review has hidden, and tells it when the answer is due.
// It shows none of the hidden words.
func (e *Engine) forgettingNote(ctx context.Context, q NoteQuery) (Note, error) {
	if q.MemoryErr != nil || q.Text == "" || q.Fiction || q.Persona.MemoryOnly {
		return Note{}, nil //nolint:nilerr // the input stage reports it
	}
	all, err := erasure.List(ctx, e.store, q.View, q.Speaker.ID)
	if err != nil || len(all) == 0 {
		return Note{}, err
	}
	pick := lang.FromTag(q.Language).Pick
	if open, err := erasure.Open(ctx, e.store, q.View, all, memory.Message{SpeakerID: q.Speaker.ID}); err != nil || len(open) > 0 {
		return Note{Text: pick(
			"What the user has just asked you to forget is hidden from you. If this message confirms that it is to be erased, "+
				"it goes for good after a day; they may also keep it. Use change_memory (erase or keep) if you have it.",
			"对方刚才要你忘掉的内容已经隐藏。如果这条消息确认删除，一天后会彻底删掉；对方也可以选择保留。有 change_memory 就用它（erase 或 keep）。")}, err
	}
	var unasked []string
	for _, h := range all {
		if h.After == 0 {
			unasked = append(unasked, h.ID)
		}
	}
	if unasked == nil {
		return Note{}, nil
	}
	keep, err := json.Marshal(unasked)
	return Note{Keep: keep, Text: pick(
		`Something that the user asked you to forget is hidden from you, but not erased. Ask whether to erase it for good: they can say "delete it" or "don't delete it". `+
			"Ask it apart, and never as a hint at what they are talking about.",
		"对方之前要你忘掉的内容已经隐藏，但还没删除。问一句要不要彻底删掉：对方可以说“删掉吧”或“别删”。单独问，不要暗示它和眼下的话题有关。")}, err
}

// forgettingHook notes that the reply has asked, so that the user's next message can confirm.
func (e *Engine) forgettingHook(ctx context.Context, x Exchange) error {
	kept, n := x.Kept[forgettingSource], len(x.Messages)
	if kept == nil || x.Reply == "" || n < 2 {
		return nil
	}
	var ids []string
	if err := json.Unmarshal(kept, &ids); err != nil {
		return err
	}
	all, err := erasure.List(ctx, e.store, x.View, x.Speaker.ID)
	for _, h := range all {
		if err == nil && h.After == 0 && slices.Contains(ids, h.ID) {
			err = erasure.Ask(ctx, e.store, x.View, x.Messages[n-2].Num, h.Memory)
		}
	}
	return err
}
