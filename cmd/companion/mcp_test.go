//go:build integration

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/matryer/is"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestTheOfficialMCPClientDrivesTheBinary(t *testing.T) {
	is, ctx, u := is.New(t), t.Context(), newUser(t)
	is.True(os.Getenv("COMPANION_BIN") != "") // run this with `bash .ci/run mcp`
	cmd := exec.Command(os.Getenv("COMPANION_BIN"), "--data", u.data, "mcp")
	cmd.Dir, cmd.Env, cmd.Stderr = t.TempDir(), []string{}, os.Stderr
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(ctx, &sdk.CommandTransport{Command: cmd}, nil)
	is.NoErr(err)
	defer session.Close()
	call := func(name string, arguments map[string]any) string {
		result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: arguments})
		is.NoErr(err)
		is.True(!result.IsError)
		return result.Content[0].(*sdk.TextContent).Text
	}

	u.ok("memory", "add", "我养了一只猫，叫团子") // from another process, while it runs
	contains(t, call("recall_memory", map[string]any{"query": "猫"}), "团子")
	_, id, _ := strings.Cut(call("remember", map[string]any{"text": "I keep bees on the roof"}), "id=")
	contains(t, call("read_memory", map[string]any{"id": id}), "bees")
	contains(t, call("read_profile", nil), "团子", "bees")

	is.NoErr(session.Close())
	is.Equal(cmd.ProcessState.ExitCode(), 0) // it ends by itself when its client leaves
	contains(t, u.ok("memory", "list"), id, "bees")
}
