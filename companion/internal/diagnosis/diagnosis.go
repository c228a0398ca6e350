// Package diagnosis says which [problem.Problem] an error of this module is.
package diagnosis

import (
	"errors"
	"net/http"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/jsonfile"
	"github.com/companion-go/companion/internal/problem"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/memory"
)

// The first row that matches counts.
var known = []struct {
	err   error
	code  problem.Code
	field string
}{
	{refusal.ErrContent, problem.ModelContent, ""},
	{companion.ErrTooLong, problem.ModelContext, ""},
	{review.ErrUnusable, problem.ModelWeak, ""},
	{companion.ErrBlank, problem.ModelWeak, ""},
	{model.ErrUnreachable, problem.ModelUnreachable, ""},
	{memory.ErrStale, problem.Stale, ""},
	{memory.ErrNewer, problem.Newer, ""},
	{jsonfile.ErrEncoding, problem.BadEncoding, "encoding"},
	{importer.ErrNothing, problem.NoHistory, ""},
}

// Of returns the problem that err is marked with or is known to be, or nil.
func Of(err error) *problem.Problem {
	if p := problem.Of(err); p != nil {
		return p
	}
	for _, row := range known {
		if errors.Is(err, row.err) {
			return &problem.Problem{Code: row.code, Field: row.field}
		}
	}
	if refused, ok := errors.AsType[*model.StatusError](err); ok {
		return &problem.Problem{Code: ofStatus(refused.Status)}
	}
	if bad, ok := errors.AsType[*importer.LineError](err); ok {
		return &problem.Problem{Code: problem.BadLine, Params: problem.Params{"line": bad.Line}}
	}
	return nil
}

func ofStatus(status int) problem.Code {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return problem.ModelKey
	case status == http.StatusPaymentRequired:
		return problem.ModelBalance
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return problem.ModelBusy
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity:
		return problem.ModelRefuses
	}
	return problem.ModelUnknown
}
