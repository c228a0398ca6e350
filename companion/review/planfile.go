package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/companion-go/companion/internal/jsonfile"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

// maxPlanFile is the size, in bytes, of the largest plan that [ReadPlan] takes.
const maxPlanFile = 32 << 20

// ReadPlan reads a plan as people save it: JSON in UTF-8 or UTF-16, with or without comments
// and trailing commas. A [Draft] as JSON will do too. A misspelt field is an error, as is more than 32 MiB.
// A date without an offset is in zone, the user's; if that is nil, in UTC.
func ReadPlan(r io.Reader, zone *time.Location) (memory.Plan, error) {
	data, err := io.ReadAll(plain.Reader(io.LimitReader(r, maxPlanFile+1)))
	switch {
	case err != nil:
		return memory.Plan{}, err
	case len(data) > maxPlanFile:
		return memory.Plan{}, fmt.Errorf("the plan is over %d MiB", maxPlanFile>>20)
	case len(bytes.TrimSpace(data)) == 0:
		return memory.Plan{}, errors.New("the plan is empty")
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return memory.Plan{}, errors.New("the plan is not UTF-8 text: save it as UTF-8")
	}
	if err := jsonfile.Count(data, 200*memory.MaxOps); err != nil {
		return memory.Plan{}, fmt.Errorf("the plan is over a limit: %w", err)
	}
	if !json.Valid(data) {
		if data, err = hujson.Standardize(append(data, '\n')); err != nil {
			return memory.Plan{}, fmt.Errorf("the plan is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	return decodePlan(data, cmp.Or(zone, time.UTC))
}

func decodePlan(data []byte, zone *time.Location) (plan memory.Plan, err error) {
	var outline struct {
		Format int
		Plan   json.RawMessage
		Ops    *[]json.RawMessage
	}
	switch err := json.Unmarshal(data, &outline); {
	case outline.Format > memory.LatestPlanFormat:
		return plan, fmt.Errorf("the plan has format %d: %w", outline.Format, memory.ErrNewer)
	case err == nil && outline.Ops == nil && outline.Plan != nil:
		data = outline.Plan
		if json.Unmarshal(data, &outline) == nil && outline.Ops != nil {
			return decodePlan(data, zone)
		}
		fallthrough
	case outline.Ops == nil:
		return plan, errors.New(`a plan is an object with a list of operations: {"ops":[...]}`)
	}
	file := struct {
		*memory.Plan
		Ops json.RawMessage `json:"ops"`
	}{Plan: &plan}
	if err := decodeStrictly(data, &file); err != nil {
		return plan, err
	}
	plan.Ops = make([]memory.Op, len(*outline.Ops))
	for i, text := range *outline.Ops {
		op := &plan.Ops[i]
		typed := struct {
			*memory.Op
			Occurred *typedSpan `json:"occurred"`
			Planned  *typedSpan `json:"planned"`
		}{op, &typedSpan{&op.Occurred, zone}, &typedSpan{&op.Planned, zone}}
		if err := decodeStrictly(text, &typed); err != nil {
			return plan, fmt.Errorf("operation %d: %w", i+1, err)
		}
	}
	return plan, nil
}

// A typedSpan is a span as a person types it: a date alone, or from and to.
type typedSpan struct {
	span *memory.Span
	zone *time.Location
}

func (t *typedSpan) UnmarshalJSON(data []byte) (err error) {
	s := t.span
	var ends struct{ From, To string }
	if json.Unmarshal(data, &ends.From) != nil {
		if err := decodeStrictly(data, &ends); err != nil {
			return err
		}
	}
	if s.From, err = typedTime(ends.From, t.zone); ends.To == "" {
		s.To = s.From.AddDate(0, 0, 1)
	} else if err == nil {
		s.To, err = typedTime(ends.To, t.zone)
	}
	return err
}

func typedTime(text string, zone *time.Location) (time.Time, error) {
	plain := strings.NewReplacer("/", "-", " ", "T").Replace(strings.ToUpper(strings.TrimSpace(text)))
	for _, clock := range []string{"", "T15:04", "T15:04:05"} {
		for _, offset := range []string{"", "Z07:00", "Z0700"} {
			if at, err := time.ParseInLocation("2006-1-2"+clock+offset, plain, zone); err == nil {
				return at, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is no date: write it as 2025-03-01 or 2025-03-01T09:00:00+08:00", text)
}

func decodeStrictly(data []byte, into any) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	err := dec.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("field %q cannot be a JSON %s", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], wrong.Value)
	} else if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}
