// Package redact keeps an outside service's error text from where the user's words may not go.
//
// A service may quote its input in an error, in any form. So an error keeps its whole text only for the owner
// who made the call. Logs, traces, health checks, stored records and limited tokens get its [Reason].
package redact

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
)

// A summarized error has a service's words in its text, and none in its summary.
type summarized interface {
	error
	Summary() string
}

type kind struct{ text string }

func (k *kind) Error() string { return k.text }

// Kind returns a sentinel error that names a way for a service to fail. Its text survives [Mark].
func Kind(text string) error { return &kind{text} }

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

func (m marked) Summary() string {
	if s, ok := errors.AsType[summarized](m.error); ok {
		return s.Summary()
	}
	var known []string
	if k, ok := errors.AsType[*kind](m.error); ok {
		known = append(known, k.text)
	}
	if op, ok := errors.AsType[*net.OpError](m.error); ok {
		known = append(known, op.Error())
	}
	for _, ended := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(m.error, ended) {
			known = append(known, ended.Error())
		}
	}
	if known == nil {
		return "the service failed; its own words are left out"
	}
	return strings.Join(known, ": ")
}

// Mark says that any part of err's text may be a service's. The text stays as it is. Nil gives nil.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return marked{err}
}

// Reason returns err's text with every part that may be a service's replaced by a summary.
func Reason(err error) string {
	var causes []error
	switch err := err.(type) { //nolint:errorlint // this is the walk through the chain
	case summarized:
		return err.Summary()
	case interface{ Unwrap() error }:
		causes = []error{err.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = err.Unwrap()
	}
	text := err.Error()
	for _, cause := range causes {
		if _, ok := errors.AsType[summarized](cause); !ok {
			continue
		}
		if !strings.Contains(err.Error(), cause.Error()) { // it was reworded or shortened, so none of the text is safe
			return Reason(cause)
		}
		text = strings.ReplaceAll(text, cause.Error(), Reason(cause))
	}
	return text
}

// Logger returns a logger that writes each error as its [Reason]. If log is nil, it writes nothing.
func Logger(log *slog.Logger) *slog.Logger {
	if log == nil {
		return slog.New(slog.DiscardHandler)
	}
	return slog.New(handler{log.Handler()})
}

type handler struct{ slog.Handler }

func (h handler) Handle(ctx context.Context, r slog.Record) error {
	clean := slog.NewRecord(r.Time, r.Level, r.Message, r.PC)
	for a := range r.Attrs {
		if err, ok := a.Value.Any().(error); ok && Reason(err) != err.Error() {
			a.Value = slog.StringValue(Reason(err))
		}
		clean.AddAttrs(a)
	}
	return h.Handler.Handle(ctx, clean)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs)}
}

func (h handler) WithGroup(name string) slog.Handler { return handler{h.Handler.WithGroup(name)} }
