package companion

import (
	"time"

	"github.com/companion-go/companion/companion/model"
)

// A Trace says what each stage of one turn did.
type Trace struct {
	ID      string        `json:"id"` // sorts by time
	Time    time.Time     `json:"time"`
	Status  Status        `json:"status"` // [OK], [Degraded] or [Failed]
	Session string        `json:"session,omitempty"`
	Persona string        `json:"persona,omitempty"`
	Took    time.Duration `json:"took_ns"`
	Usage   model.Usage   `json:"usage"`
	Stages  []Stage       `json:"stages"`
}

// A Stage is one step of a turn.
type Stage struct {
	Name   string        `json:"name"`
	Status Status        `json:"status"`
	Reason string        `json:"reason,omitempty"` // never holds message text
	Took   time.Duration `json:"took_ns,omitempty"`
	Usage  model.Usage   `json:"usage,omitzero"`
}

// Status says how a turn or a stage went.
type Status string

// The statuses. A whole turn has one of the first three.
const (
	OK       Status = "ok"
	Degraded Status = "degraded" // it went on with less
	Failed   Status = "failed"
	Skipped  Status = "skipped" // switched off, or not needed
	Pending  Status = "pending" // not done yet
	Unknown  Status = "unknown"
)
