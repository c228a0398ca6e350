//go:build integration

package e2e

import (
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"
)

// A release is one of the versions of DSH that .ci/lib.sh installs. This file holds what they differ in.
type release string

const (
	oldDSH release = "0.1.0-rc.8"
	newDSH release = "0.2.1-rc.2"
)

// inEachDSH runs a test in both releases at once.
func inEachDSH(t *testing.T, test func(*testing.T, release)) {
	for _, r := range []release{oldDSH, newDSH} {
		t.Run(string(r), func(t *testing.T) {
			t.Parallel()
			test(t, r)
		})
	}
}

// pick returns the first value for the old release, and the second for the new.
func (r release) pick(old, later string) string {
	if r == oldDSH {
		return old
	}
	return later
}

// command returns the program dsh and its environment.
func (h *harness) command() (program string, env []string) {
	if h.release == oldDSH {
		return module(h.t, ".bin/dsh"), h.env
	}
	hook, err := filepath.Abs("testdata/picker.cjs")
	is.New(h.t).NoErr(err)
	return filepath.Join(need(h.t, "COMPANION_TEST_DSH_WHEEL"), "bin/dsh"), append([]string{`NODE_OPTIONS=--require "` + hook + `"`}, h.env...)
}

// configure gives a profile of the new release its settings. The old one reads settings.yaml.
func (h *harness) configure(profile string) {
	if h.release == oldDSH {
		return
	}
	rows := "# 我的设置\n- {id: agent-default-model, config: " + h.defaultModel + "}\n- id: llm-pi-ai\n  config:\n" + h.providers
	if profile == "web" {
		rows += "- {id: ui-settings-general, config: {welcomeNoticeVersion: 2026-09-28.1}}\n"
	}
	write(h.t, filepath.Join(h.home, "profiles", profile, "cordis.patch.yml"), rows)
}

// logIn opens the start-up link, and keeps the cookie that the new release gives for it.
func (h *harness) logIn() {
	is := is.New(h.t)
	req, err := http.NewRequest(http.MethodGet, h.link, nil)
	is.NoErr(err)
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	is.NoErr(err)
	defer resp.Body.Close()
	h.cookie, _, _ = strings.Cut(resp.Header.Get("Set-Cookie"), ";")
}

// rpc calls the web server and returns the value. A method with a dot is spelled as the old release has it.
func (h *harness) rpc(method string, payload object) gjson.Result {
	h.t.Helper()
	if h.release == newDSH && strings.Contains(method, ".") {
		if method == "session.prompt" {
			payload["requestId"] = rand.Text()
		}
		field := "request"
		if method == "session.list" {
			field = "_request"
		}
		method, payload = strings.Replace(method, ".", "/", 1), object{"args": object{field: payload}}
	}
	call := object{"type": "client-request", "rpcId": rand.Text(), "method": method, "payload": payload}
	_, answer, err := send(http.MethodPost, h.url+"/api/"+method, call, "Cookie", h.cookie)
	if err != nil || !gjson.Get(answer, "result.ok").Bool() {
		h.t.Fatalf("%s: %v %s", method, err, answer)
	}
	return gjson.Get(answer, "result.value")
}

// slash returns the payload of the call commands/execute.
func (h *harness) slash(session, line string) object {
	return object{"args": object{"agentId": session, "line": line, h.pick("images", "submittedAttachments"): []string{}}}
}

// history returns a session's records.
func (h *harness) history(session string) gjson.Result {
	h.t.Helper()
	if h.release == oldDSH {
		return h.rpc("session.history", object{"sessionId": session}).Get("events")
	}
	newest := h.rpc("session.projections", object{"sessionId": session}).Get("asOfSeq").Int()
	return h.rpc("session.page", object{"address": object{"kind": "session", "sessionId": session}, "throughSeq": newest}).Get("records")
}

// selectPreset changes the preset of a session that has had no turn.
func (h *harness) selectPreset(session, preset string) {
	h.t.Helper()
	if h.release == oldDSH {
		h.rpc("agentPreset.select", object{"sessionId": session, "agentPreset": preset})
	} else {
		h.rpc("agentPresets/select", object{"args": object{"agentId": session, "agentPreset": preset}})
	}
}

// allowPet accepts the risk of a dsh-pet that was made for the old release, as a user may.
func (h *harness) allowPet() {
	if h.release == newDSH {
		h.run("plugin", "--profile", "web", "allow-version", "dsh-pet@0.2.11", "--dsh-version", string(newDSH), "--accept-risk")
	}
}

// has reports whether DSH's home has a file.
func (h *harness) has(name string) bool {
	_, err := os.Stat(filepath.Join(h.home, name))
	return err == nil
}
