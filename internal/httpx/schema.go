package httpx

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/responses"
	"github.com/companion-go/companion/memory"
)

// written holds the schemas of the types whose JSON does not follow from their fields.
var written = map[reflect.Type]string{
	reflect.TypeFor[time.Time]():       `{"type":"string","format":"date-time"}`,
	reflect.TypeFor[[]byte]():          `{"type":"string","contentEncoding":"base64"}`,
	reflect.TypeFor[json.RawMessage](): `{}`,
	reflect.TypeFor[memory.Labels]():   `{"type":"array","items":{"enum":["sensitive","work"]}}`,
	reflect.TypeFor[memory.Kind]():     `{"enum":["fact","episode","relation","expression","profile","thread","diary","chapter","boundary"]}`,
	reflect.TypeFor[memory.Status]():   `{"enum":["active","pending","superseded","rejected"]}`,
	reflect.TypeFor[model.Request](): `{"description":"As at OpenAI. Other fields go to the model unchanged.","type":"object","required":["messages"],"properties":{
		"model":{"type":"string","description":"A persona."},"stream":{"type":"boolean"},"user":{"type":"string"},"tools":{"type":"array"},
		"messages":{"type":"array","minItems":1,"items":{"type":"object","required":["role"],"properties":{
			"role":{"type":"string"},"content":{"type":["string","array","null"]}}}}}}`,
	reflect.TypeFor[responses.Request](): `{"description":"As at OpenAI.","type":"object","required":["input"],"properties":{
		"model":{"type":"string","description":"A persona."},"stream":{"type":"boolean"},"input":{"type":["string","array"]}}}`,
	reflect.TypeFor[model.Response](): completion("chat.completion", "message"),
	reflect.TypeFor[model.Chunk]():    completion("chat.completion.chunk", "delta"),
	reflect.TypeFor[otherErrorBody](): `{"description":"The usual error, or one in the protocol's own shape.","type":"object","required":["error"]}`,
}

type otherErrorBody struct{}

func completion(kind, field string) string {
	return `{"description":"As at OpenAI.","type":"object","required":["object","choices"],"properties":{"object":{"const":"` + kind + `"},
		"choices":{"type":"array","maxItems":1,"items":{"type":"object","required":["index","` + field + `"]}},"usage":{"type":"object"},
		"companion":{"type":"object","properties":{"session":{"type":"string"},"persona":{"type":"string"},"unsaved":{"type":"boolean"}}}}}`
}

// schemas derives JSON schemas from Go types. Each named struct becomes a component.
type schemas struct {
	known map[reflect.Type]*jsonschema.Schema // what stands for a type inside another
	named map[string]any
	err   error
}

func newSchemas() *schemas {
	return &schemas{known: map[reflect.Type]*jsonschema.Schema{}, named: map[string]any{}}
}

func (s *schemas) of(t reflect.Type) any {
	s.learn(t)
	return s.derive(t, s.known)
}

// own reports whether t was declared for a route, whose lists are never null.
func own(t reflect.Type) bool {
	return slices.Contains([]string{".", "api", "app", "dsh", "httpx", "ops", "panel", "server"}, path.Base(t.PkgPath()))
}

func (s *schemas) learn(t reflect.Type) {
	if s.known[t] != nil {
		return
	}
	text, isWritten := written[t]
	schema := new(jsonschema.Schema)
	switch kind := t.Kind(); {
	case isWritten:
		s.err = errors.Join(s.err, json.Unmarshal([]byte(text), schema))
		if s.known[t] = schema; kind == reflect.Struct && t.PkgPath() != "time" {
			s.name(t, schema)
		}
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
		s.learn(t.Elem())
	case kind == reflect.Struct:
		var embedded []reflect.Type
		for _, field := range reflect.VisibleFields(t) {
			if field.Anonymous {
				embedded = append(embedded, field.Type)
			} else if field.IsExported() && field.Tag.Get("json") != "-" {
				s.learn(field.Type)
			}
		}
		if t.Name() != "" && !strings.Contains(t.Name(), "[") {
			known := maps.Clone(s.known)
			maps.DeleteFunc(known, func(t reflect.Type, _ *jsonschema.Schema) bool { return slices.Contains(embedded, t) })
			s.name(t, s.derive(t, known))
		}
	}
}

func (s *schemas) name(t reflect.Type, schema any) {
	name := strings.ToUpper(t.Name()[:1]) + t.Name()[1:]
	if !own(t) {
		name = path.Base(t.PkgPath()) + "." + name
	}
	if s.named[name] != nil {
		s.err = errors.Join(s.err, errors.New("two types are called "+name))
	}
	s.named[name], s.known[t] = schema, &jsonschema.Schema{Ref: "#/components/schemas/" + name}
}

func (s *schemas) derive(t reflect.Type, known map[reflect.Type]*jsonschema.Schema) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: known})
	if s.err = errors.Join(s.err, err); err == nil {
		tighten(schema, own(t))
	}
	return schema
}

// tighten takes null from where it cannot stand: a pointer to a struct is left out instead.
func tighten(schema *jsonschema.Schema, lists bool) {
	if schema == nil {
		return
	}
	if schema.Ref != "" {
		schema.Types = nil
	} else if lists && slices.Equal(schema.Types, []string{"null", "array"}) {
		schema.Type, schema.Types = "array", nil
	}
	for _, inner := range append(slices.Collect(maps.Values(schema.Properties)), schema.Items, schema.AdditionalProperties) {
		tighten(inner, lists)
	}
}
