package companion

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/safety"
)

const (
	noticeSource                        = "notices"
	sittingRecords record.Kind[sitting] = "sitting"
	sittingGap                          = 30 * time.Minute // a silence that counts as a break
)

// A sitting is one person's chatting without a break, over all their sessions in a scene.
type sitting struct {
	Last    time.Time `json:"last"`
	Noticed time.Time `json:"noticed"` // when they were told that this is an AI
	Rested  time.Time `json:"rested"`  // when they began, or were reminded to rest

	Notice bool `json:"notice,omitempty"` // due in the last turn
	Break  bool `json:"break,omitempty"`
}

func sittingKey(turn TurnInfo) string {
	return viewKey(turn.View.Scope.View(), fmt.Sprintf("%q %q", sceneOf(turn.View), turn.Speaker.ID))
}

// noticeNote works out which notices are due. The model is told nothing.
func (e *Engine) noticeNote(ctx context.Context, q NoteQuery) (note Note, err error) {
	o := e.opts.Safety
	if o.NoticeEvery <= 0 && o.BreakEvery <= 0 {
		return note, nil
	}
	key := sittingKey(q.TurnInfo)
	s, _ := e.sittings.Get(key)
	if q.MemoryErr == nil { // without the record, a notice comes too often rather than too seldom
		if stored, _ := sittingRecords.Find(ctx, e.store, q.View.Scope.View(), key); stored.Value.Last.After(s.Last) {
			s = stored.Value
		}
	}
	if q.Time.Sub(s.Last).Abs() >= sittingGap {
		s = sitting{Rested: q.Time}
	}
	if s.Notice = o.NoticeEvery > 0 && q.Time.Sub(s.Noticed) >= o.NoticeEvery; s.Notice {
		s.Noticed = q.Time
	}
	if s.Break = o.BreakEvery > 0 && q.Time.Sub(s.Rested) >= o.BreakEvery && q.risk == ""; s.Break {
		s.Rested = q.Time
	}
	s.Last = q.Time
	note.Keep, err = json.Marshal(s)
	return note, err
}

// giveNotices puts those that are due beside a turn's last reply. Someone at risk is not asked to leave.
func (e *Engine) giveNotices(x exchange, reply *Reply) {
	var s sitting
	if json.Unmarshal(x.Kept[noticeSource], &s) != nil {
		return
	}
	if s.Notice {
		reply.AINotice = safety.AINotice(lang.FromTag(x.Language))
	}
	if s.Break && !reply.Risk {
		reply.BreakReminder = safety.BreakReminder(lang.FromTag(x.Language))
	}
	key := sittingKey(x.TurnInfo)
	e.sittings.Add(key, s)
	updateLater(e, sittingRecords, x.View.Scope.View(), x.Forgets, key, func(it *record.Item[sitting]) error {
		it.Value, it.Due = s, s.Last.Add(sittingGap)
		return nil
	})
}
