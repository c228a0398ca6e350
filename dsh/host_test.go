package dsh_test

import (
	"fmt"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/dsh"
)

func ExampleHost() {
	var host dsh.Host
	fmt.Println(host.Injected("<system-reminder>\nAGENTS.md says: use tabs."))
	fmt.Println(host.Injected("我对花生过敏"))
	// Output:
	// true
	// false
}

func TestInjected(t *testing.T) {
	for text, want := range map[string]bool{
		"Current runtime context. This snapshot supersedes earlier ones.":  true,
		"\n[SCHEDULE REMINDER]\ndrink water":                               true,
		"background job bash-1 (bash: make) finished [status: completed].": true,
		"Background subagent 7f3a-22 reported:\nall done":                  true,
		"Cordis run clock/pkg-1 (run-2) completed successfully.":           true,
		"随便说一句日常碎碎念，一句就好，20 字以内。":                                          true,
		"":                                       false,
		"随便说一句吧":                                 false,
		"what does <system-reminder> mean?":      false,
		"background job queues are my day job":   false,
		"Background subagent support, any good?": false,
		"Current runtime context is confusing":   false,
	} {
		if got := (dsh.Host{}).Injected(text); got != want {
			t.Errorf("Injected(%q) = %v", text, got)
		}
	}
}

func TestSideCall(t *testing.T) {
	is := is.New(t)
	side := func(messages ...model.Message) bool { return dsh.Host{}.SideCall(&model.Request{Messages: messages}) }
	user := func(text string) model.Message { return model.Message{Role: model.User, Text: text} }
	title := model.Message{Role: model.System, Text: "Create a concise title for an AI coding-assistant session from these."}
	compact := user("You are now acting as a compaction engine for this assistant.")

	is.True(side(title, user("你好")))
	is.True(side(user("你好"), compact))
	is.True(side(user("### Task:\nName this chat.\n<chat_history>\nUSER: hi\n</chat_history>")))
	is.True(!side())
	is.True(!side(compact, user("你好")))                         // only the newest message says what a call is for
	is.True(!side(user("Create a concise title for my essay"))) // people ask for titles too
	is.True(!side(user("### Task:\nfix my resume")))
}
