package prompt

import (
	"fmt"
	"time"

	"github.com/companion-go/companion/memory"
)

// ComingDay words a yearly day that is so many days away.
func (w Writer) ComingDay(summary string, date time.Time, in int, sad bool) string {
	pick := w.Language.Pick
	when := fmt.Sprintf(pick("In %d days", "%d 天后"), in)
	if in < 2 {
		when = [...]string{pick("Today", "今天"), pick("Tomorrow", "明天")}[in]
	}
	text := fmt.Sprintf(pick("%s, %s %s: %s", "%s，%s %s：%s"), when, date.Format(time.DateOnly),
		pick(date.Weekday().String(), weekdays[date.Weekday()]), Excerpt(summary, lineTokens))
	if sad {
		text += pick(" (a sad day: do not congratulate; be gentle, and let them lead)", "（伤心的日子：不要祝贺，温柔些，对方想聊再聊）")
	}
	return text
}

// ComingDays lists what [Writer.ComingDay] has worded.
func (w Writer) ComingDays(items []string) string {
	return list(w.Language.Pick("Days that come round. Mark one on its day, or earlier if that helps, and only once:",
		"快到的日子。当天记得提，需要准备的可以早点提，提过就别再提："), items)
}

// OwedReminder words a reminder that was not sent or, if that is not certain, may not have arrived.
func (w Writer) OwedReminder(text string, at time.Time, certain bool) string {
	text = w.Appointment(at) + " " + Excerpt(text, 5*lineTokens)
	if !certain {
		text += w.Language.Pick(" (it may not have arrived)", "（可能没送到）")
	}
	return text
}

// OwedReminders lists what [Writer.OwedReminder] has worded.
func (w Writer) OwedReminders(items []string) string {
	return list(w.Language.Pick("These reminders did not reach the user on time. Pass them on in this reply, and say briefly that they are late:",
		"这些提醒没能按时送到。在这次回复里转告用户，并简短说明提醒晚了："), items)
}

// Lapsed words a promise whose time has passed.
func (w Writer) Lapsed(m memory.Memory) string {
	when := w.Days(m.Planned)
	if m.Planned.To.Sub(m.Planned.From) < 23*time.Hour {
		when = w.moment(m.Planned.From)
	}
	return fmt.Sprintf(w.Language.Pick("You promised %s for %s, and sent no message then.", "你答应过 %s，定在 %s，但到时没有发消息。"),
		Excerpt(m.Summary, lineTokens), when)
}

// Corrected words a reply that may rest on a memory which was wrong.
func (w Writer) Corrected(reply memory.Message, wrong, right memory.Memory) string {
	return fmt.Sprintf(w.Language.Pick("On %s you said %s, believing %s. That has been corrected to %s.", "%s 你说过 %s，当时你以为 %s，后来更正为 %s。"),
		w.Date(reply.Time), Excerpt(reply.Text, lineTokens), Excerpt(wrong.Summary, lineTokens), Excerpt(right.Summary, lineTokens))
}

// Slips lists what the companion may have to own up to.
func (w Writer) Slips(items []string) string {
	return list(w.Language.Pick("If you let the user down or misled them here, and have not said so yet, admit it in one sentence, with no excuse, and go on:",
		"下面的事，如果确实是你没做到或说错了，而且还没认过，就用一句话承认，不找借口，然后接着聊："), items)
}
