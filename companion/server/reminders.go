package server

import (
	"net/http"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/internal/httpx"
)

// reminderRoutes returns the routes of reminders, and of the days that come round.
func (s *Server) reminderRoutes() []httpx.Route {
	return []httpx.Route{
		careRoute(s, "GET /v1/reminders", "List the reminders that are still to be sent, the next first", listReminders),
		careRoute(s, "POST /v1/reminders", "Set a reminder",
			func(k *care.Scheduler, c *httpx.Call, req care.ReminderRequest) (care.Reminder, error) {
				return k.AddReminder(c, c.View, req)
			}).Status(http.StatusCreated),
		careRoute(s, "PATCH /v1/reminders/{id}", "Move or reword a reminder", changeReminder),
		careRoute(s, "DELETE /v1/reminders/{id}", "Cancel a reminder",
			func(k *care.Scheduler, c *httpx.Call, _ httpx.None) (httpx.None, error) {
				return httpx.None{}, k.CancelReminder(c, c.View, c.Path("id"))
			}),
		careRoute(s, "GET /v1/days", "List birthdays and anniversaries, each on its next date", listDays),
	}
}

type reminders struct {
	Reminders []care.Reminder `json:"reminders"`
	Reachable bool            `json:"reachable"` // a channel of this server could deliver one now
}

func listReminders(k *care.Scheduler, c *httpx.Call, _ httpx.None) (reminders, error) {
	all, err := k.Reminders(c, c.View)
	return reminders{all, k.Reaches(c.View.Scope.Owner)}, err
}

func changeReminder(k *care.Scheduler, c *httpx.Call, req care.ReminderRequest) (care.Reminder, error) {
	if req == (care.ReminderRequest{}) { // a misspelt field must not look like success
		return care.Reminder{}, httpx.Invalid("set text, at, repeat or labels")
	}
	return k.ChangeReminder(c, c.View, c.Path("id"), req)
}

type days struct {
	Days []care.Day `json:"days"`
}

func listDays(k *care.Scheduler, c *httpx.Call, _ httpx.None) (days, error) {
	all, err := k.Days(c, c.View)
	return days{all}, err
}
