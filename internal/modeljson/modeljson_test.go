package modeljson_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/modeljson"
)

func read(answer string) (string, error) {
	list, err := modeljson.List(answer, []string{"ops", "facts"}, []string{"summary"})
	var summaries []string
	for _, item := range list {
		summaries = append(summaries, item.Text("summary"))
	}
	return strings.Join(summaries, "|"), err
}

func TestListForgives(t *testing.T) {
	for name, c := range map[string][2]string{
		"clean":                {`{"ops":[{"summary":"a"},{"summary":"b"}]}`, "a|b"},
		"empty":                {`{"ops":[]}`, ""},
		"null":                 {`{"ops":null}`, ""},
		"other key and case":   {`{"Facts":[{"Summary":"a"}]}`, "a"},
		"bare list in a fence": {"```json\n[{\"summary\":\"a\"},7]\n```", "a|"},
		"prose around":         {`Looking at [m1] and {name}: {"ops":[{"summary":"a"}]} Otherwise {"ops":[]}.`, "a"},
		"thinking":             {`<think>maybe {"ops":[{"summary":"no"}]}</think>{"ops":[]}`, ""},
		"closing tag only":     {`maybe {"facts":[{"summary":"no"}</think> {"ops":[{"summary":"a"}]}`, "a"},
		"tag inside a string":  {`{"ops":[{"summary":"</think>"}]}`, "</think>"},
		"full-width syntax":    {`{“ops”：[{"summary"："不吃辣，也不吃蒜：真的"}，{“summary”：“b”}]}`, "不吃辣，也不吃蒜：真的|b"},
		"unescaped quotes":     {`{"ops":[{"summary":"她说"好"，就走了","x":1}]}`, `她说"好"，就走了`},
		"single quotes":        {`{'ops':[{'summary':'it's "a"',},]}`, `it's "a"`},
		"bare keys":            {`{ops:[{summary:"a", many:true}]}`, "a"},
		"loose objects":        {"{\"summary\":\"a\"}\n{\"summary\":\"b\"}", "a|b"},
		"object for a list":    {`{"ops":{"summary":"a"}}`, "a"},
	} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			got, err := read(c[0])
			is.NoErr(err)
			is.Equal(got, c[1])
		})
	}
}

func TestListRefuses(t *testing.T) {
	for answer, want := range map[string]error{
		" \n ":                                modeljson.ErrBlank,
		"Nothing to remember.":                modeljson.ErrNoJSON,
		`{}`:                                  modeljson.ErrNoJSON,
		`{"error":"busy"}`:                    modeljson.ErrNoJSON,
		`{"ops":"none"}`:                      modeljson.ErrNoJSON,
		`{"ops":[]} no: {"ops":[{"summary":"`: modeljson.ErrCut,
		`<think>{"ops":[]}`:                   modeljson.ErrCut,
		strings.Repeat(`{"a":`, 100):          modeljson.ErrNoJSON,
		strings.Repeat("x", modeljson.MaxAnswer+1): modeljson.ErrTooLong,
	} {
		if _, err := read(answer); !errors.Is(err, want) {
			t.Errorf("%.40q: got %v, want %v", answer, err, want)
		}
	}
}

func TestNoCutAnswerIsMended(t *testing.T) {
	const answer = `{"ops":[{"summary":"用户不喜欢香菜"},{"summary":"b"}]}`
	for i := range answer {
		if got, err := read(answer[:i]); err == nil {
			t.Errorf("%q was read as %q", answer[:i], got)
		}
	}
}

func TestObjectTakesAnyLikelyType(t *testing.T) {
	is := is.New(t)
	o := modeljson.AsObject([]byte(`{"id":3,"a":"Yes","b":true,"c":"false","k":"猫，cat、猫","l":["x",2,null]}`))
	is.Equal(o.Text("missing", "id"), "3")
	is.True(o.Bool("a") && o.Bool("b") && !o.Bool("c") && !o.Bool("missing"))
	is.Equal(o.Words("k"), []string{"猫", "cat"})
	is.Equal(o.Words("l"), []string{"x", "2"})
}

func FuzzList(f *testing.F) {
	f.Add(`<think>x</think>{“ops”：[{'summary':"a"b",}]}`)
	f.Add("```json\n[{\"summary\":\"a\\\"\"}]```")
	f.Fuzz(func(t *testing.T, answer string) {
		if got, err := read(answer); err != nil && got != "" {
			t.Errorf("both %q and %v", got, err)
		}
	})
}
