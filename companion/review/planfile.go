package review

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/companion-go/companion/memory"
)

// MaxPlanFile is the size, in bytes, of the largest plan that [ReadPlan] takes.
const MaxPlanFile = 32 << 20

// ReadPlan reads a plan as people save it: JSON in UTF-8 or UTF-16, with or without comments
// and trailing commas. A [Draft] as JSON will do too. A misspelt field is an error.
func ReadPlan(r io.Reader) (memory.Plan, error) {
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(r, MaxPlanFile+1), unicode.BOMOverride(transform.Nop)))
	switch {
	case err != nil:
		return memory.Plan{}, err
	case len(data) > MaxPlanFile:
		return memory.Plan{}, fmt.Errorf("the plan is over %d MiB", MaxPlanFile>>20)
	case len(bytes.TrimSpace(data)) == 0:
		return memory.Plan{}, errors.New("the plan is empty")
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return memory.Plan{}, errors.New("the plan is not UTF-8 text: save it as UTF-8")
	}
	if !json.Valid(data) {
		if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > 100*memory.MaxOps { // the lenient parser recurses
			return memory.Plan{}, errors.New("the plan is not valid JSON")
		}
		if data, err = hujson.Standardize(append(data, '\n')); err != nil {
			return memory.Plan{}, fmt.Errorf("the plan is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	return decodePlan(data)
}

func decodePlan(data []byte) (plan memory.Plan, err error) {
	var outline struct {
		Format int
		Plan   json.RawMessage
		Ops    *[]json.RawMessage
	}
	switch err := json.Unmarshal(data, &outline); {
	case outline.Format > memory.PlanFormat:
		return plan, fmt.Errorf("the plan has format %d: %w", outline.Format, memory.ErrNewer)
	case err == nil && outline.Ops == nil && outline.Plan != nil:
		data = outline.Plan
		if json.Unmarshal(data, &outline) == nil && outline.Ops != nil {
			return decodePlan(data)
		}
		fallthrough
	case outline.Ops == nil:
		return plan, errors.New(`a plan is an object with a list of operations: {"ops":[...]}`)
	}
	for i, op := range *outline.Ops {
		if err := decodeStrictly(op, &memory.Op{}); err != nil {
			return plan, fmt.Errorf("operation %d: %w", i+1, err)
		}
	}
	return plan, decodeStrictly(data, &plan)
}

func decodeStrictly(data []byte, into any) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	err := dec.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("field %q cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "Content."), wrong.Value)
	} else if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}
