// Package persona describes characters and turns them into prompt text. It does
// no I/O but reading card files, and can be used alone.
//
// # Cards
//
// A [Card] holds a character: its text, its [Injection] list, its world books
// ([Book]), its tones and its settings. [Default] returns the built-in one.
// [Load] and [Read] take Character Card V1, V2 and V3 files (JSON, PNG, CHARX)
// and SillyTavern's World Info; [Card.Export] and [Book.Export] write them,
// with the fields that this package does not know.
//
// # Prompts
//
// A [Renderer] gives a prompt in two parts. [Renderer.Stable] starts it, with the
// same bytes on every turn of a session, so that a provider's prefix cache hits.
// [Renderer.Turn] gives what changes, such as triggered lore, to be sent with
// the newest user message. Time and chance come from the [Env] alone.
package persona
