// Package problem marks errors with a code, a field and parameters, so that a page can word them in its reader's
// language. The panel has a wording for each code, in web/js/lib/problems.js.
package problem

import "errors"

// A Code says what is wrong.
type Code string

// The codes, with the parameters that each takes.
const (
	Required   Code = "required"
	Malformed  Code = "malformed" // want: what the value must be, such as url, zone or whole
	OutOfRange Code = "range"     // min, max
	TooLong    Code = "too_long"  // max, in characters or bytes
	Stale      Code = "stale"
	Locked     Code = "locked" // by: a variable or a flag, or empty for the file
	CannotBind Code = "cannot_bind"
	Overlaps   Code = "overlaps" // a token's prefix would cover the owner

	EmptyFile   Code = "empty_file"
	BadLine     Code = "bad_line" // line
	BadEncoding Code = "bad_encoding"
	NoHistory   Code = "no_history"
	WhoAreYou   Code = "who_are_you" // people
	NoBackup    Code = "no_backup"
	Newer       Code = "newer"

	ModelKey         Code = "model_key"
	ModelBalance     Code = "model_balance"
	ModelBusy        Code = "model_busy"
	ModelRefuses     Code = "model_refuses"
	ModelContent     Code = "model_content"
	ModelContext     Code = "model_context"
	ModelWeak        Code = "model_weak"
	ModelUnknown     Code = "model_unknown"
	ModelUnreachable Code = "model_unreachable"
	ModelIncomplete  Code = "model_incomplete"
	ModelForgetful   Code = "model_forgetful"
	ModelOllama      Code = "model_ollama"
	ModelLoop        Code = "model_loop"
)

// A Problem is an error as a page needs it.
type Problem struct {
	Code   Code   `json:"code"`
	Field  string `json:"field,omitempty" jsonschema:"The setting, or the field of the request, that is at fault."`
	Params Params `json:"params,omitempty"`
}

// Params fill the gaps in a code's wording.
type Params map[string]any

type marked struct {
	error
	problem Problem
}

func (m *marked) Unwrap() error { return m.error }

// Mark returns err, with the same message, marked with a problem. It returns nil for nil.
func Mark(err error, code Code, field string, params Params) error {
	if err == nil {
		return nil
	}
	return &marked{err, Problem{code, field, params}}
}

// Want marks err as a value of field that is not of the kind wanted.
func Want(err error, field, kind string) error {
	return Mark(err, Malformed, field, Params{"want": kind})
}

// Range marks err as a value of field that is not from low to high.
func Range(err error, field string, low, high any) error {
	return Mark(err, OutOfRange, field, Params{"min": low, "max": high})
}

// Of returns the outermost mark of err, or nil.
func Of(err error) *Problem {
	if m, ok := errors.AsType[*marked](err); ok {
		return &m.problem
	}
	return nil
}
