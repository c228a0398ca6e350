// Package dsh connects a companion to DeepSeek Harness (DSH).
//
// # As a plugin
//
// [Home.Install] adds a small [Plugin] to DSH. On each turn it calls a [Sidecar], which
// supplies the session's persona and memory and records the exchange, while DSH still makes
// the model call and runs the tools. Through a [Link], the sidecar borrows DSH's models.
//
// # The desktop pet
//
// [Home.InstallPet] points dsh-pet at a [Pet], which answers with the same engine and memory,
// or has a read-only DSH session answer. [ImportNotes] makes a workspace's notes recallable.
//
// # As a provider
//
// [Host] lets an engine serve DSH as a plain model provider without storing
// DSH's own calls and notes as something the user said.
//
// # Management API
//
// The routes below /assistant-panel/api answer {"ok":true,"data":...} or
// {"ok":false,"error":{"code","message","details"}}. The codes are BAD_REQUEST, FORBIDDEN, NOT_FOUND, CONFLICT,
// UNAVAILABLE and INTERNAL. docs/openapi.json has their shapes.
//
// The pet's session is driven through calls that DSH does not publish, and `companion serve --check` names one that
// does not fit.
package dsh
