// Package mcp serves a memory store over the Model Context Protocol.
//
// A client gets the tools recall_memory, read_memory, list_memories, read_profile and remember, those for reminders
// if [Options.Reaches] is set, and the profile as the resource companion://profile.
// [Server.Serve] talks to one client over a pair of streams, and
// [Server.Handler] to any number over HTTP. Either way, every read and write stays within one memory view.
package mcp
