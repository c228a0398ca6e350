package importer

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
)

// An object is a JSON object's members, by their keys in lower case. Null ones are left out.
type object map[string]gjson.Result

// parseObject reads valid JSON.
func parseObject(text string) (object, error) { return objectOf(gjson.Parse(text)) }

func objectOf(value gjson.Result) (object, error) {
	if !value.IsObject() {
		return nil, inputError{errors.New(`expected a JSON object, such as {"text":"..."}`)}
	}
	o := object{}
	for key, member := range value.ForEach {
		if member.Type != gjson.Null {
			o[strings.ToLower(strings.TrimSpace(key.Str))] = member
		}
	}
	return o, nil
}

func (o object) has(key string) bool { return o[key].Exists() }

// word returns a member that names a kind, trimmed and in lower case.
func (o object) word(key string) string { return strings.ToLower(strings.TrimSpace(o[key].String())) }

// first returns the first of the named members that is there.
func (o object) first(keys ...string) (string, gjson.Result) {
	for _, key := range keys {
		if o.has(key) {
			return key, o[key]
		}
	}
	return "", gjson.Result{}
}

// text returns the first of the named members as text. A number counts, digit for digit.
func (o object) text(keys ...string) (string, error) {
	switch key, value := o.first(keys...); value.Type {
	case gjson.Null, gjson.String:
		return value.Str, nil
	case gjson.Number:
		return value.Raw, nil
	default:
		return "", badf("%s must be text", key)
	}
}

// decode reads a member, if it is there, into target.
func (o object) decode(key string, target any) error {
	if !o.has(key) {
		return nil
	}
	if err := json.Unmarshal([]byte(o[key].Raw), target); err != nil {
		return badf("%s: %w", key, err)
	}
	return nil
}
