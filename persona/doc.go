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
//
// # Macros
//
// {{name}} and {name} work in any letter case. Unknown braces stay as typed. A variable's value and the user's message
// are never expanded.
//
//   - {{char}}, <BOT> and <char>; {{user}} and <USER>: the names.
//   - {{time}}, {{date}}, {{datetime}}, {{weekday}}: the clock, in the user's zone. In the stable part each becomes a
//     label, whose value is sent with the newest message.
//   - {{input}}: the newest user message.
//   - {{random:a,b}}, {{pick:a,b}}, {{roll:2d6}}, {{reverse:x}}: a choice, a choice that holds for the session, dice,
//     reversed text.
//   - {{// x}}, {{comment: x}}, {{hidden_key:x}}: nothing. A hidden key can still trigger an entry.
//
// # World books
//
// Keys ignore letter case and character width, and Chinese keys match inside a sentence. Secondary keys,
// /pattern/flags, constants, scan depth, recursion, probability, groups, sticky, cooldown and delay follow SillyTavern.
// Within a budget, constants are paid first, then higher priority, then higher order.
//
// The decorators @@depth, @@role, @@position, @@scan_depth, @@activate, @@dont_activate, @@activate_only_after,
// @@additional_keys and @@exclude_keys work.
//
// A scan covers at most 500 messages and 10 steps of recursion, and a pattern sees the last 4,096 tokens of a message.
// One persona's patterns may have 250,000 characters in all, and a turn spends at most 64 million steps on them. The
// trace counts the entries that were left out.
//
// On export, fields that the specifications lack, and every book after the first, go in extensions.companion.
package persona
