// Package server puts a companion behind HTTP, as an OpenAI-style provider and as a memory that other programs share.
//
//	GET  /health               open; 200 while the server is up, with the reasons if it is degraded
//	GET  /v1/models            the personas
//	POST /v1/chat/completions  one turn, streamed or not
//	POST /v1/recall            search the memory
//	POST /v1/ingest            add messages to it
//
// A [Server] is an [http.Handler]; the caller owns the listener. Give the [http.Server]
// a ReadHeaderTimeout but no WriteTimeout, which would cut long answers.
//
// # Who may call
//
// Every request must come from an allowed Host and Origin. An [Authenticator] then maps it to
// the [memory.View] in which it reads and writes; [Token] does so for a single owner.
// [Server.Handle] mounts further routes behind the same guards, and they find the view with [ViewOf].
//
// # Streams
//
// A request with the same body, session and view as one in progress joins it. When the last client hangs up, the model
// call is cancelled. A stream's headers wait up to 20 seconds for the first token, so that an early failure has its own
// status. A comment every 20 seconds keeps the connection open, and a client that stops reading is dropped after 30.
package server
