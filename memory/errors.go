package memory

import (
	"errors"
	"fmt"

	"github.com/companion-go/companion/internal/backend"
)

var (
	// ErrNoScope is returned for a scope or view with no owner.
	ErrNoScope = errors.New("the scope has no owner")
	// ErrNotFound is returned for something that does not exist, and equally for something outside the view.
	ErrNotFound = errors.New("not found")
	// ErrInvalid is returned for input that breaks a rule or a limit. The message names which.
	ErrInvalid = errors.New("invalid input")
	// ErrConflict is returned when a message's id is already in use with other content.
	ErrConflict = errors.New("the id is already in use with other content")
	// ErrStale is returned when something has changed since the plan, undo or record was made.
	ErrStale = errors.New("stale")
	// ErrNewer is returned for a store or a plan that a newer version wrote. It is left untouched.
	ErrNewer = backend.ErrNewer
)

// An ItemError says which item of a list was refused: a message, a memory or a plan's operation.
type ItemError struct {
	Index int // counted from 0
	Err   error
}

func (e *ItemError) Error() string { return fmt.Sprintf("item %d: %v", e.Index+1, e.Err) }

func (e *ItemError) Unwrap() error { return e.Err }

// ruleError is an [ErrInvalid] whose message is only the rule that was broken.
type ruleError string

func (e ruleError) Error() string { return string(e) }

func (ruleError) Is(target error) bool { return target == ErrInvalid }

func invalid(format string, args ...any) error { return ruleError(fmt.Sprintf(format, args...)) }

// wrap names the operation that failed, if one did.
func wrap(operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", operation, err)
}
