package dsh

import (
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/client"
)

// Host tells what a person said from what DSH and dsh-pet added. An engine knows this of a client's
// whole request by itself; give it a Host so that it also knows of a message that comes as text alone.
type Host struct{}

// SideCall reports whether req is the program's own housekeeping, such as
// naming or compacting a chat. It should be answered plainly and not remembered.
func (Host) SideCall(req *model.Request) bool { return client.Known.SideCall(req) }

// Injected reports whether text, sent under the user role, was written by the
// program and not by the person.
func (Host) Injected(text string) bool { return client.Known.Injected(text) }
