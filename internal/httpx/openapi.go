package httpx

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// parameters describes each query parameter: its type, and what it means.
var parameters = map[string][2]string{
	"limit":      {"integer", "The most items. Below /api it is 50 by default, and at most 200."},
	"after":      {"string", "The field next of the page before."},
	"q":          {"string", "What to search for."},
	"kind":       {"string", "Kinds of memory, with commas between them."},
	"status":     {"string", "Statuses, with commas between them."},
	"core":       {"boolean", "Only core memories."},
	"pool":       {"string", "Empty for the default pool. Without it, a list covers every pool."},
	"since":      {"string", "From this date or time on."},
	"until":      {"string", "Before this date or time."},
	"session":    {"string", "A conversation's name."},
	"around":     {"integer", "A message's num."},
	"trace":      {"string", "A trace's id."},
	"message":    {"integer", "A reply's num."},
	"focus":      {"string", "A node's id. Only what is within two hops of it is shown."},
	"search":     {"boolean", "Show weak matches too, and what is pending or rejected."},
	"file":       {"string", "The uploaded file's name."},
	"name":       {"string", "A book's name or, for an import, one in place of the name in the file."},
	"overwrite":  {"boolean", "Replace what has the same name."},
	"persona":    {"string", "A persona's id or name."},
	"format":     {"string", "The file's format."},
	"everywhere": {"boolean", "End every browser's sign-in."},
	"retention":  {"string", "A length of time, such as 180d."},
	"dry_run":    {"boolean", "Check and count, but store nothing."},
	"skip_bad":   {"boolean", "Leave out the lines that cannot be read."},
	"fiction":    {"boolean", "The chats are a story."},
	"encoding":   {"string", "Of text without a byte order mark, such as gbk. UTF-8 by default."},
	"dates":      {"string", "How to read 01/02/2024: dmy or mdy."},
	"me":         {"string", "The user's name or id in a chat between people. It can be repeated."},
	"speaker":    {"string", "A group member's id."},
	"group":      {"string", "A group's id."},
	"code":       {"string", "From the sign-in link."},
	"part":       {"string", "Which part to list."},
	"keep_both":  {"boolean", "Add a number to a name that is taken."},

	"sessionId":   {"string", "A DSH session's id."},
	"assistantId": {"string", "A persona's id."},
	"cwd":         {"string", "A workspace's folder."},
	"global":      {"boolean", "The default pool."},

	"X-Companion-Session": {"string", "Names the conversation, which is otherwise matched by its history."},
	"X-Companion-User":    {"string", "Names the user, with a token for many users."},
}

var wildcard = regexp.MustCompile(`\{(\w+)(\.\.\.)?\}`)

// OpenAPI returns the document of routes. A pattern with no method is documented as POST.
func OpenAPI(routes []Route) ([]byte, error) {
	types, paths := newSchemas(), map[string]Object{}
	for _, r := range routes {
		method, path, ok := strings.Cut(wildcard.ReplaceAllString(r.Pattern, "{$1}"), " ")
		if !ok {
			method, path = http.MethodPost, method
		}
		path = strings.TrimSuffix(path, "{$}")
		operation, err := r.operation(method, path, types)
		if err != nil {
			return nil, fmt.Errorf("describe %s: %w", r.Pattern, err)
		}
		if paths[path] == nil {
			paths[path] = Object{}
		}
		paths[path][strings.ToLower(method)] = operation
	}
	refusal := func(t reflect.Type) Object {
		return Object{"description": "A refusal. docs/http.md lists the codes.",
			"content": Object{jsonType: Object{"schema": types.of(t)}}}
	}
	components := Object{
		"responses": Object{"Refusal": refusal(reflect.TypeFor[ErrorBody]()),
			"OtherRefusal": refusal(reflect.TypeFor[otherErrorBody]())},
		"schemas": types.named,
		"securitySchemes": Object{"token": Object{"type": "http", "scheme": "bearer",
			"description": "The owner's token, from token.txt, or a limited one. The panel's cookie stands for the owner's, on requests from its own origin."}},
	}
	if types.err != nil {
		return nil, types.err
	}
	return json.MarshalIndent(Object{"openapi": "3.1.0", "info": Object{"title": "companion", "version": "1"},
		"security": []Object{{"token": []string{}}}, "paths": paths, "components": components}, "", " ")
}

const jsonType = "application/json"

func (r Route) operation(method, path string, types *schemas) (Object, error) {
	words := strings.FieldsFunc(strings.ToLower(method+path), func(r rune) bool { return strings.ContainsRune("/{}.-", r) })
	op := Object{"summary": r.summary, "operationId": strings.Join(words, "_")}
	switch r.Audience {
	case Owner:
		op["description"] = "Needs the owner's own token."
	case AnyToken:
		op["description"] = "Any token, within its view."
	case Anyone:
		op["security"] = []Object{}
	}
	var list []Object
	for _, match := range wildcard.FindAllStringSubmatch(path, -1) {
		list = append(list, Object{"name": match[1], "in": "path", "required": true, "schema": Object{"type": "string"}})
	}
	for _, name := range r.query {
		p, ok := parameters[name]
		if !ok {
			return nil, fmt.Errorf("the parameter %s has no description", name)
		}
		place := "query"
		if strings.HasPrefix(name, "X-") {
			place = "header"
		}
		list = append(list, Object{"name": name, "in": place, "description": p[1], "schema": Object{"type": p[0]}})
	}
	if list != nil {
		op["parameters"] = list
	}
	switch r.in {
	case reflect.TypeFor[None]():
	case reflect.TypeFor[Upload]():
		op["requestBody"] = Object{"required": true, "description": "The file's bytes.", "content": Object{"*/*": Object{}}}
	default:
		op["requestBody"] = Object{"content": Object{jsonType: Object{"schema": types.of(r.in)}}}
	}
	status, content := cmp.Or(r.status, http.StatusOK), Object{}
	if r.out != nil {
		content[jsonType] = Object{"schema": types.of(r.out)}
	}
	if r.event != nil { // OpenAPI 3.1 has no field for the schema of one event
		content["text/event-stream"] = Object{"x-itemSchema": types.of(r.event)}
	}
	if r.media != "" {
		content[r.media] = Object{}
	}
	success := Object{"description": http.StatusText(status)}
	if len(content) > 0 {
		success["content"] = content
	}
	refusal := "#/components/responses/Refusal"
	if r.foreign {
		refusal = "#/components/responses/OtherRefusal"
	}
	op["responses"] = Object{strconv.Itoa(status): success, "default": Object{"$ref": refusal}}
	return op, nil
}
