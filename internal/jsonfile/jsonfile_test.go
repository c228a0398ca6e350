package jsonfile_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/jsonfile"
)

// list returns "line value" for each value, and "line !" for each error.
func list(text string) (all []string) {
	for v, err := range jsonfile.Values(strings.NewReader(text), nil, "items") {
		if err != nil {
			v.JSON = "!"
		}
		all = append(all, fmt.Sprint(v.Line, " ", v.JSON))
	}
	return all
}

func TestValuesAndTheirLines(t *testing.T) {
	for text, want := range map[string]string{
		"":                                        "",
		"{}\r\n\r\n{oops\r\n{\"a\":1}":            `1 {}|3 !|4 {"a":1}`,
		"{\"a\":\n{}\n":                           "1 !|2 {}",
		"[1,\n\"]\\\"\",\n\n{\"a\":[]}]\n[true]":  `1 1|2 "]\""|4 {"a":[]}|5 true`,
		"{\n\"a\": 1,\n\"b\": [\n2]}\n{}":         "1 {\"a\":1,\"b\":[\n2]}|5 {}",
		`{"a":{"items":[0]},"items":[1,2],"b":3}`: "1 1|1 2",
		"[1,\n{\"a\":\n\nx},2]":                   "1 1|4 !",
		"[1,\n2":                                  "1 1|2 !",
		strings.Repeat("[", 5000):                 "1 !",
	} {
		if got := strings.Join(list(text), "|"); got != want {
			t.Errorf("%.60q gave %q, want %q", text, got, want)
		}
	}
}

type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestAnArrayIsStreamed(t *testing.T) {
	elements, count := &endless{text: `{"a":"一"},`}, 0
	for _, err := range jsonfile.Values(io.MultiReader(strings.NewReader(`{"items":[`), elements), nil, "items") {
		is.New(t).NoErr(err)
		if count++; count == 100 {
			break
		}
	}
	is.New(t).True(elements.read < 1<<20)
}

func TestAnEndlessValueIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 96 MiB")
	}
	var last error
	for _, last = range jsonfile.Values(io.MultiReader(strings.NewReader(`["`), &endless{text: strings.Repeat("a", 4096)}), nil, "") {
	}
	is.New(t).True(last != nil && strings.Contains(last.Error(), "limit of 96 MiB"))
}

// FuzzValues compares with encoding/json: what is listed is valid, and a valid array gives its elements.
func FuzzValues(f *testing.F) {
	for _, seed := range []string{`[{"a":"\\"},1.5e3,null]`, "{}\n{}", "{\n\"items\":[[]]}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got []string
		for v, err := range jsonfile.Values(strings.NewReader(text), nil, "items") {
			if err == nil && !json.Valid([]byte(v.JSON)) {
				t.Fatalf("listed %q", v.JSON)
			}
			got = append(got, v.JSON)
		}
		var want []json.RawMessage
		if json.Unmarshal([]byte(text), &want) == nil && want != nil && utf8.ValidString(text) && len(text) < 1000 {
			is.New(t).Equal(fmt.Sprintf("%q", got), fmt.Sprintf("%q", want))
		}
	})
}
