// Package settings reads and writes the fields of a struct by key, as text, and keeps them in a JSON file with
// comments.
//
// A key is the path of a field's JSON names, such as "model.url". A field's tag "env" names its
// environment variable, "oneof" its choices, and "is" one of the [rules]. "within" holds the least and
// the most that [Field.InRange] takes.
package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/problem"
	"github.com/companion-go/companion/internal/texts"
)

const day = 24 * time.Hour

// A Field is one setting, read and written as text.
type Field struct {
	Key     string
	Env     string // the variable that sets it, if any
	Choices []string
	is      string
	within  []string
	Value   reflect.Value
}

// Fields lists settings in the order of their declaration.
type Fields []Field

// Of returns the settings of the struct that pointer points to.
func Of(pointer any) Fields { return appendFields(nil, "", reflect.ValueOf(pointer).Elem()) }

func appendFields(list []Field, prefix string, group reflect.Value) []Field {
	for i := range group.NumField() {
		tag, value := group.Type().Field(i).Tag, group.Field(i)
		key := prefix + tag.Get("json")
		if value.Kind() == reflect.Struct {
			list = appendFields(list, key+".", value)
		} else if only := onlyIn[tag.Get("json")]; only == nil || slices.Contains(only, prefix) {
			env := cmp.Or(tag.Get("env"), EndpointVariables[key])
			list = append(list, Field{key, env, strings.Fields(tag.Get("oneof")), tag.Get("is"), strings.Fields(tag.Get("within")), value})
		}
	}
	return list
}

// foldKey makes keys that differ in letter case or word separators equal.
func foldKey(key string) string { return separators.Replace(strings.ToLower(key)) }

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// HoldsObject reports whether key names a setting whose value is a JSON object, and not a group of settings.
func HoldsObject(key string) bool { return strings.HasSuffix(foldKey(key), ".extrabody") }

// Find returns a setting, or explains what may have been meant.
func (all Fields) Find(key string, l lang.Lang) (Field, error) {
	want := foldKey(key)
	group, _, _ := strings.Cut(want, ".")
	var near []string
	for _, f := range all {
		have := foldKey(f.Key)
		if have == want {
			return f, nil
		}
		if strings.HasPrefix(have, group+".") || strings.HasSuffix(have, "."+want) {
			near = append(near, f.Key)
		}
	}
	hint := texts.In(l, "`companion config get` lists them all")
	if strings.HasSuffix(want, "key") {
		hint = texts.In(l, "keys are not stored here: set COMPANION_API_KEY, or name your own variable in model.key_env")
	} else if len(near) > 0 {
		hint = texts.In(l, "try ") + strings.Join(near, ", ")
	}
	return Field{}, fmt.Errorf(texts.In(l, "unknown setting %.60q; %s"), key, hint)
}

// Set checks text and stores it. Its errors never quote text that may hold a key.
func (f Field) Set(text string, l lang.Lang) error {
	return problem.Want(f.set(text, l), f.Key, f.kind())
}

// kind names what the field takes, for a [problem.Malformed].
func (f Field) kind() string {
	switch f.Value.Interface().(type) {
	case string:
		return strings.Replace(f.is, "object", "json", 1)
	case int:
		return "whole"
	case time.Duration:
		return "duration"
	}
	return "json"
}

// InRange refuses a number or a length of time that is neither 0 nor within the field's range.
// Only a change is held to it, so that a file which was once accepted still loads.
func (f Field) InRange() error {
	if len(f.within) == 0 || f.Value.IsZero() {
		return nil
	}
	bound := func(text string) int64 {
		b := Field{Value: reflect.New(f.Value.Type()).Elem()}
		_ = b.set(text, lang.FromTag("")) // a tag of ours
		return b.Value.Int()
	}
	if low, high := f.within[0], f.within[1]; f.Value.Int() < bound(low) || f.Value.Int() > bound(high) {
		return problem.Range(fmt.Errorf("use 0, or %s to %s", low, high), f.Key, low, high)
	}
	return nil
}

func (f Field) set(text string, l lang.Lang) (err error) {
	if !strings.HasSuffix(f.Key, "_prefix") { // "query: " needs its space
		text = strings.TrimSpace(text)
	}
	wrong := func(what string) error {
		return fmt.Errorf(texts.In(l, "%.40q is not %s"), text, texts.In(l, what))
	}
	switch target := f.Value.Addr().Interface().(type) {
	case *string:
		if len(f.Choices) > 0 {
			if text = strings.ToLower(text); !slices.Contains(f.Choices, text) {
				return wrong(texts.In(l, "one of ") + strings.Join(f.Choices, ", "))
			}
		}
		if check := rules[f.is]; check != nil {
			if err := check(text, l); err != nil {
				return err
			}
		}
		*target = text
	case *int:
		if *target, err = strconv.Atoi(text); err != nil || *target < 0 {
			return wrong("a whole number, 0 or more")
		}
	case *[]string:
		*target = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", ", r) })
		if strings.HasPrefix(text, `["`) || text == "[]" {
			if json.Unmarshal([]byte(text), target) != nil {
				return wrong("a list of texts")
			}
		}
	case *bool:
		if *target, err = strconv.ParseBool(text); err != nil {
			return wrong("true or false")
		}
	case *time.Duration:
		if *target, err = parseDuration(text); err != nil {
			return wrong("a length of time such as 15s, 5m, 12h or 90d")
		}
	default:
		f.Value.SetZero()
		dec := json.NewDecoder(strings.NewReader(text))
		dec.DisallowUnknownFields()
		if err := dec.Decode(target); err != nil {
			return fmt.Errorf(texts.In(l, "not the JSON that this setting takes: %w"), err)
		}
	}
	if wordings, ok := f.Value.Interface().([]companion.Wording); ok {
		for _, w := range wordings {
			err = cmp.Or(err, w.Validate())
		}
	}
	return err
}

// Get returns the value as it is written in JSON.
func (f Field) Get() any {
	d, ok := f.Value.Interface().(time.Duration)
	if !ok {
		return f.Value.Interface()
	}
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if d > 0 && d%unit.size == 0 {
			return strconv.Itoa(int(d/unit.size)) + unit.name
		}
	}
	return d.String()
}

// parseDuration is [time.ParseDuration] with days, and without negative values.
func parseDuration(text string) (time.Duration, error) {
	text, scale := strings.ToLower(strings.ReplaceAll(text, " ", "")), int64(1)
	if count, ok := strings.CutSuffix(text, "d"); ok && !strings.ContainsAny(count, "hms") {
		text, scale = count+"h", 24
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 || int64(d) > math.MaxInt64/scale {
		return 0, errors.New("not a duration")
	}
	return d * time.Duration(scale), nil
}

// EndpointVariables names the environment variables of the endpoints, which share
// a type and so cannot have tags. A group's own entry is the variable of its key.
var EndpointVariables = map[string]string{
	"model": "COMPANION_API_KEY", "model.url": "COMPANION_MODEL_URL", "model.name": "COMPANION_MODEL", "model.provider": "COMPANION_PROVIDER",
	"aux": "COMPANION_AUX_KEY", "aux.url": "COMPANION_AUX_URL", "aux.name": "COMPANION_AUX_MODEL", "aux.provider": "COMPANION_AUX_PROVIDER",
	"vision": "COMPANION_VISION_KEY", "vision.url": "COMPANION_VISION_URL", "vision.name": "COMPANION_VISION_MODEL",
	"embed": "COMPANION_EMBED_KEY", "embed.url": "COMPANION_EMBED_URL", "embed.name": "COMPANION_EMBED_MODEL",
	"care":   "COMPANION_WEBHOOK_KEY",
	"hub":    "COMPANION_HUB_TOKEN",
	"rerank": "COMPANION_RERANK_KEY", "rerank.url": "COMPANION_RERANK_URL", "rerank.name": "COMPANION_RERANK_MODEL",
}

// onlyIn names the groups that have a field of an endpoint, where not all do.
var onlyIn = map[string][]string{
	"provider": {"model.", "aux.", "vision."}, "query_prefix": {"embed."}, "passage_prefix": {"embed."}, "path": {"rerank."},
}
