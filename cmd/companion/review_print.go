package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

// printChanges shows changes as a diff. A preview's new memories have no ids yet.
func (sh *shell) printChanges(changes []memory.Change, newIDs bool) {
	for _, c := range changes {
		before, after := c.Before, c.After
		switch {
		case after == nil:
			sh.printf("- %s %s: %s", before.ID, before.Kind, before.Summary)
			continue
		case before == nil:
			before = &memory.Memory{Status: memory.Active}
			id := ""
			if newIDs {
				id = after.ID + " "
			}
			sh.printf("+ %s%s: %s%s", id, after.Kind, after.Summary, sh.changeNotes(before, after))
		case after.Status == memory.Superseded && before.Status != after.Status:
			sh.printf("- %s %s: %s%s", after.ID, after.Kind, after.Summary, sh.changeNotes(before, after))
		default:
			sh.printf("~ %s %s: %s%s", after.ID, after.Kind, after.Summary, sh.changeNotes(before, after))
			if before.Summary != after.Summary {
				sh.printf(sh.pick("    was: %s", "    原为：%s"), before.Summary)
			}
		}
		if after.Detail != before.Detail && after.Detail != "" {
			sh.printf("    %s", plain.OneLine(after.Detail))
		}
		for _, e := range after.Evidence {
			if !slices.ContainsFunc(before.Evidence, func(o memory.Evidence) bool { return o.Num == e.Num && o.Quote == e.Quote }) {
				sh.printf("    “%s” (%s, %s)", plain.OneLine(e.Quote), e.Message, e.Time.Format(time.DateOnly))
			}
		}
	}
}

// changeNotes lists what a change does beside the words.
func (sh *shell) changeNotes(before, after *memory.Memory) string {
	var notes []string
	note := func(when bool, english, chinese string, args ...any) {
		if when {
			notes = append(notes, fmt.Sprintf(sh.pick(english, chinese), args...))
		}
	}
	flag := func(was, is bool, english, chinese string) {
		note(is && !was, english, chinese)
		note(was && !is, "no longer "+english, "不再"+chinese)
	}
	becomes := func(s memory.Status) bool { return after.Status == s && before.Status != s }
	note(becomes(memory.Pending), "waits for you", "等你确认")
	note(becomes(memory.Pending) && after.Conflicts != nil, "would replace %s", "将取代 %s", strings.Join(after.Conflicts, ", "))
	note(becomes(memory.Superseded), "replaced, kept as history", "已被取代，留作历史")
	note(becomes(memory.Rejected), "rejected", "已拒绝")
	note(becomes(memory.Active), "active", "生效")
	note(after.Subject != cmp.Or(before.Subject, memory.AboutUser), "about %s", "关于 %s", after.Subject)
	note(!after.Occurred.From.Equal(before.Occurred.From) && !after.Occurred.IsZero(), "happened %s", "发生于 %s", after.Occurred.From.Format(time.DateOnly))
	note(!after.Planned.From.Equal(before.Planned.From) && !after.Planned.IsZero(), "planned for %s", "计划于 %s", after.Planned.From.Format(time.DateOnly))
	flag(before.Core, after.Core, "core", "是核心记忆")
	flag(before.Protected, after.Protected, "protected", "受保护")
	flag(before.Frozen, after.Frozen, "frozen", "冻结")
	flag(before.Closed, after.Closed, "closed", "了结")
	flag(before.Forgetting, after.Forgetting, "hidden until you confirm its erasure", "隐藏，等你确认删除")
	for _, name := range (before.Labels ^ after.Labels).Names() {
		is := slices.Contains(after.Labels.Names(), name)
		flag(!is, is, name, "标为 "+name)
	}
	note(!slices.Equal(before.Links, after.Links), "links: %d", "关联：%d 条", len(after.Links))
	note(before.Detail != "" && after.Detail == "", "detail released", "细节已释放")
	if notes == nil {
		return ""
	}
	return " [" + strings.Join(notes, "; ") + "]"
}

func (sh *shell) estimateText(e review.Estimate) string {
	return fmt.Sprintf(sh.pick("Messages to review: %d. Model calls: about %d. Tokens: about %d.",
		"待整理的消息：%d 条。预计调用模型 %d 次，约 %d 个 token。"), e.Messages, e.Calls, e.Tokens)
}

func (sh *shell) printReport(r review.Report) {
	if r.Messages+r.Left+r.SetAside == 0 {
		sh.printf("%s", sh.pick("No message is waiting for review.", "没有等待整理的消息。"))
		return
	}
	sh.printf(sh.pick("Messages reviewed: %d. Changes: %d. Operations dropped: %d of %d. Model calls: %d. Tokens: %d.",
		"已整理 %d 条消息，改动 %d 处；丢弃操作 %d 个（共 %d 个）；调用模型 %d 次，用了 %d 个 token。"),
		r.Messages, r.Changed, len(r.Dropped), r.Proposed, r.Calls, r.Usage.Input+r.Usage.Output)
	if r.Left > 0 {
		sh.printf(sh.pick("Messages left for another run: %d.", "还有 %d 条消息留待下次整理。"), r.Left)
	}
}

func (sh *shell) noteDrop(d review.Drop, summary string) {
	sh.warnf(sh.pick("dropped %s %q: %s", "丢弃了 %s %q：%s"), d.Op, summary, strings.TrimPrefix(d.Reason, d.Op+": "))
}

func (sh *shell) printEntry(e memory.Entry, zone *time.Location) {
	state := ""
	if e.Undone {
		state = sh.pick(" (undone)", "（已撤销）")
	} else if e.Final {
		state = sh.pick(" (cannot be undone: something in it was forgotten)", "（其中有内容已被遗忘，无法撤销）")
	}
	sh.printf("#%d  %s  %s%s", e.ID, e.Time.In(zone).Format(minuteLayout), e.By, state)
	sh.printChanges(e.Changes, true)
}

func (sh *shell) printJob(j memory.Job, now time.Time) {
	sh.printf(sh.pick("#%d  %s  %-7s  messages %d/%d, calls %d, dropped %d/%d  %s", "#%d  %s  %-7s  消息 %d/%d，调用 %d，丢弃 %d/%d  %s"),
		j.ID, j.Updated.In(now.Location()).Format(minuteLayout), j.State, j.Messages-j.Left-j.SetAside, j.Messages, j.Calls, j.Dropped, j.Proposed, j.Scope.Pool)
	if j.Reason != "" {
		sh.printf("    %s", plain.OneLine(j.Reason))
	}
	if j.State == memory.JobQueued && j.Due.After(now) {
		sh.printf(sh.pick("    next try: %s", "    下次尝试：%s"), j.Due.In(now.Location()).Format(minuteLayout))
	}
}
