package prompt

import (
	"fmt"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

const (
	lineTokens = 120              // the most that is shown of one summary or message
	leastGap   = 10 * time.Minute // a shorter pause is no gap
)

// A Writer words the notes of one turn. Each method returns nothing if there is nothing to say.
type Writer struct {
	Language lang.Lang
	Now      time.Time // in the user's zone
}

var weekdays = [...]string{"周日", "周一", "周二", "周三", "周四", "周五", "周六"}

// Date words the day of t in the user's zone.
func (w Writer) Date(t time.Time) string { return t.In(w.Now.Location()).Format(time.DateOnly) }

func (w Writer) moment(t time.Time) string { return t.In(w.Now.Location()).Format("2006-01-02 15:04") }

// Clock states the time now, and the gap since last, which is zero before the first talk.
func (w Writer) Clock(last time.Time) string {
	pick := w.Language.Pick
	text := fmt.Sprintf(pick("Now: %s, %s (UTC%s).", "现在：%s，%s（UTC%s）。"),
		w.moment(w.Now), pick(w.Now.Weekday().String(), weekdays[w.Now.Weekday()]), w.Now.Format("-07:00"))
	if gap := w.Now.Sub(last); !last.IsZero() && gap >= leastGap {
		text += fmt.Sprintf(pick(" The user last wrote %s ago.", "用户上次说话是 %s前。"), w.span(gap))
	}
	return text
}

// Appointment words the day, weekday and time of t in the user's zone.
func (w Writer) Appointment(t time.Time) string {
	t = t.In(w.Now.Location())
	return w.moment(t) + " " + w.Language.Pick(t.Weekday().String(), weekdays[t.Weekday()])
}

// Today states the date and the day of the week.
func (w Writer) Today() string {
	pick := w.Language.Pick
	return fmt.Sprintf(pick("Today is %s, %s.", "今天是 %s，%s。"), w.Date(w.Now), pick(w.Now.Weekday().String(), weekdays[w.Now.Weekday()]))
}

func (w Writer) span(d time.Duration) string {
	const day = 24 * time.Hour
	n, english, chinese := d/time.Minute, "minute", "分钟"
	switch {
	case d >= 2*day:
		n, english, chinese = d.Round(day)/day, "day", "天"
	case d >= time.Hour:
		n, english, chinese = d.Round(time.Hour)/time.Hour, "hour", "小时"
	}
	if n != 1 {
		english += "s"
	}
	return fmt.Sprintf("%d %s", int64(n), w.Language.Pick(english, chinese))
}

// Changes words the lines of the standing memory that are new, or have changed, since the system message was made.
func (w Writer) Changes(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return w.Language.Pick("New or changed in what you know of the user:\n", "你对用户的了解有这些更新：\n") + strings.Join(lines, "\n")
}

// Conflicts words pairs of an earlier memory and a later one that contradicts it.
func (w Writer) Conflicts(pairs [][2]memory.Memory) string {
	var items []string
	for _, p := range pairs {
		items = append(items, fmt.Sprintf(w.Language.Pick("%s %s, but %s %s", "%s %s，但 %s %s"),
			w.Date(p[0].Mentioned), Excerpt(p[0].Summary, lineTokens), w.Date(p[1].Mentioned), Excerpt(p[1].Summary, lineTokens)))
	}
	return list(w.Language.Pick("These disagree. Assume neither side; if the subject comes up, you may ask which holds:",
		"这些说法互相矛盾。哪边都别当真；聊到时可以问一句："), items)
}

// Boundaries words what the user has asked not to be brought up.
func (w Writer) Boundaries(boundaries []memory.Memory) string {
	var items []string
	for _, m := range boundaries {
		items = append(items, Excerpt(m.Summary, lineTokens))
	}
	return list(w.Language.Pick("The user has set these limits. Keep to them, and do not mention them:",
		"用户划过这些界限。照做，也不要提起这些界限："), items)
}

// Found words texts that a search has found, in about that many tokens.
func (w Writer) Found(texts []string, budget int) string {
	var items []string
	for _, text := range texts[:min(len(texts), budget/20+1)] {
		items = append(items, Excerpt(text, max(budget/len(texts), 20)))
	}
	return list(w.Language.Pick("Found for this message:", "为这条消息找到的资料："), items)
}

// Elsewhere words the user's last messages in other conversations.
func (w Writer) Elsewhere(messages []memory.Message) string {
	var items []string
	for _, m := range messages {
		items = append(items, w.moment(m.Time)+" "+Excerpt(Stored(m), lineTokens))
	}
	return list(w.Language.Pick("What the user last said in other conversations. It is past, and needs no answer:",
		"用户最近在别的对话里说过的话。都是过去的，不用回答："), items)
}

// CheckIns words what the companion said first since the user last wrote.
func (w Writer) CheckIns(messages []memory.Message) string {
	var items []string
	for _, m := range messages {
		items = append(items, w.moment(m.Time)+" "+Excerpt(m.Text, lineTokens))
	}
	return list(w.Language.Pick("You wrote to the user first, and they may be answering that. Do not ask it again, or remark on their silence:",
		"你之前主动给用户发过消息，对方可能是在回这个。不要再问一遍，也不要提对方没回："), items)
}

// Threads words what is still open, the user's apart from the companion's own.
func (w Writer) Threads(threads []memory.Memory) string {
	pick := w.Language.Pick
	var theirs, own []string
	for _, m := range threads {
		item := Excerpt(m.Summary, lineTokens) + fmt.Sprintf(pick(" (mentioned %s", "（%s 提到"), w.Date(m.Mentioned))
		if !m.Planned.IsZero() {
			item += fmt.Sprintf(pick("; planned for %s", "；计划在 %s"), w.Days(m.Planned))
		}
		if m.Subject == memory.AboutCompanion {
			own = append(own, item+pick(")", "）"))
			continue
		}
		if !m.Planned.IsZero() && !m.Planned.To.After(w.Now) {
			item += pick(". That has passed, and you do not know whether it took place: ask, do not assume",
				"。时间已过，你不知道有没有发生：问一问，别当成已经发生")
		}
		theirs = append(theirs, item+pick(")", "）"))
	}
	return plain.Paragraphs(list(pick("Still open in the user's life:", "用户那边还没有下文的事："), theirs),
		list(pick("What you yourself meant to do. These are not the user's tasks:", "你自己打算做的事，不是用户的待办："), own))
}

// Days words the first and last day of a span.
func (w Writer) Days(s memory.Span) string {
	if hour, minute, _ := s.From.Clock(); hour+minute == 0 && s.To.Sub(s.From) >= 23*time.Hour {
		w.Now = s.From // whole days keep the zone in which they were meant
	}
	from := w.Date(s.From)
	if to := w.Date(s.To.Add(-time.Nanosecond)); to > from {
		return from + ".." + to
	}
	return from
}

// Marks words what m's summary may not say: that it never was true, an end, a death, and a yearly date.
func Marks(m memory.Memory, pick func(english, chinese string) string) (marks []string) {
	if m.Untrue {
		marks = append(marks, pick("never true", "从不属实"))
	}
	if m.Ended {
		marks = append(marks, pick("ended", "已结束"))
	}
	if m.Died {
		marks = append(marks, pick("has died", "已去世"))
	}
	if y := m.Yearly; y.Lunar {
		marks = append(marks, fmt.Sprintf(pick("every year on lunar %02d-%02d", "每年农历%d月%d日"), y.Month, y.Day))
	} else if y.Month != 0 {
		marks = append(marks, fmt.Sprintf(pick("every year on %02d-%02d", "每年%d月%d日"), y.Month, y.Day))
	}
	return marks
}

// Stored returns a stored message's text with a note of what was attached.
func Stored(m memory.Message) string {
	text := m.Text
	for _, a := range m.Attachments {
		note := a.Type
		if a.Description != "" {
			note += ": " + Quote(a.Description)
		}
		text = strings.TrimPrefix(text+"\n["+note+"]", "\n")
	}
	return text
}
