package main

import "testing"

func TestAutostartOnThenOff(t *testing.T) {
	u := newUser(t)
	u.env["HOME"], u.env["APPDATA"] = t.TempDir(), t.TempDir()
	contains(t, u.run("autostart", "on").stderr, "COMPANION_TZ") // a log-in would not have it
	contains(t, u.ok("autostart", "status"), "on\t")
	u.ok("autostart", "off")
	contains(t, u.ok("autostart", "status"), "off\t")
}
