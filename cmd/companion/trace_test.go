package main

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

func TestTraceAndUsageCoverChatsFromTheCommandLine(t *testing.T) {
	is, u := is.New(t), newUser(t)
	spent := model.Usage{Input: 100, Cached: 60, Output: 7}
	provider := modeltest.NewServer(t, modeltest.Reply{Text: "好名字", Usage: spent}, modeltest.Reply{Text: "年糕", Usage: spent}, modeltest.Fail(402, "no balance"))
	u.env["COMPANION_MODEL_URL"], u.env["COMPANION_MODEL"] = provider.URL, "m"
	u.ok("chat", "我的猫叫年糕")
	u.ok("chat", "它叫什么")
	u.fails(1, []string{"chat", "还在吗"}, "no balance")

	traces := jsonLines[companion.Trace](t, u.ok("trace", "--json"))
	is.Equal(len(traces), 3)
	is.Equal([]companion.Status{traces[0].Status, traces[2].Status}, []companion.Status{companion.Failed, companion.OK})
	contains(t, u.ok("trace"), "failed", "the provider answered 402", "我的猫叫年糕")
	contains(t, u.ok("trace", traces[2].ID), "好名字", "recall", "107 tokens")
	contains(t, u.ok("trace", "last"), "the provider answered 402")
	u.fails(1, []string{"trace", "nonesuch"}, "not found")
	is.Equal(u.ok("--scope", "other", "trace"), "")

	is.Equal(jsonLines[companion.Spend](t, u.ok("usage", "--json")), []companion.Spend{{Purpose: "reply", Calls: 2, Usage: spent.Add(spent)}})
	contains(t, u.ok("usage", "--daily"), "reply", "200", "120")
	is.Equal(u.ok("usage", "--json", "--since", "2999-01-01"), "")
	contains(t, u.ok("usage", "--since", "last week"), "reply", "200")
	u.fails(2, []string{"usage", "--since", "whenever"}, "no date")

	u.ok("config", "set", "trace", "no-text")
	is.True(!strings.Contains(u.ok("trace", "--json"), "年糕"))
}
