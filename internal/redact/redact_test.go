package redact_test

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/redact"
)

type shortened struct{ error }

func (s shortened) Error() string { return s.error.Error()[1:] }
func (s shortened) Unwrap() error { return s.error }

func TestAServicesWordsAreLeftOut(t *testing.T) {
	is := is.New(t)
	refusal := &model.StatusError{Status: 400, Code: "content_filter", Message: "榴莲"}
	for want, err := range map[string]error{
		"review: the provider answered 400 content_filter":     fmt.Errorf("review: %w", refusal),
		"the provider answered 400 content_filter":             shortened{refusal},
		"the provider answered 429":                            redact.Mark(&model.StatusError{Status: 429, Code: "榴莲"}),
		"the model timed out":                                  redact.Mark(fmt.Errorf("榴莲: %w", model.ErrTimeout)),
		"full\nthe service failed; its own words are left out": errors.Join(errors.New("full"), redact.Mark(errors.New("榴莲"))),
	} {
		is.Equal(redact.Reason(err), want)
		var log strings.Builder
		redact.Logger(slog.New(slog.NewTextHandler(&log, nil))).With("a", 1).Warn("failed", "error", err)
		is.True(strings.Contains(log.String(), "error=") && !strings.Contains(log.String(), "榴莲"))
	}
	is.True(errors.Is(redact.Mark(refusal), refusal) && strings.Contains(redact.Mark(refusal).Error(), "榴莲")) // the caller still has it all
}
