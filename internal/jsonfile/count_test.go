package jsonfile_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/jsonfile"
)

func TestCountGoesByStructure(t *testing.T) {
	deep := strings.Repeat("[", 1001)
	for text, passes := range map[string]bool{
		deep: false, `["\"` + deep + `"]`: true, "//" + deep + "\n{}": true, `/*"*/` + deep: false, `"\\"` + deep: false, "]]]" + deep: false,
		"[" + strings.Repeat("0,", jsonfile.MaxItems-1) + "0]": true, "[" + strings.Repeat("0,", jsonfile.MaxItems) + "0]": false,
	} {
		is.New(t).Equal(jsonfile.Count([]byte(text), 1<<20) == nil, passes)
	}
}

func valuesIn(v any) (n int) {
	list, _ := v.([]any)
	object, _ := v.(map[string]any)
	for _, item := range object {
		list = append(list, item)
	}
	for _, item := range list {
		n += 1 + valuesIn(item)
	}
	return n
}

func FuzzCount(f *testing.F) {
	f.Add([]byte(`{"a":[1,"/*",{"b":"\",["}],"c":{}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var v any
		if err := jsonfile.Count(text, 5); err == nil && json.Unmarshal(text, &v) == nil && valuesIn(v) > 5 {
			t.Errorf("%d values passed", valuesIn(v))
		}
	})
}
