// Package memory stores what was said and what is remembered of it, for any number of users.
//
// [Open] returns a [Store] on one SQLite file. The package calls no model and
// starts no goroutine; package recall searches it.
//
// # Whose data
//
// A [Scope] is an owner and one of their pools. Every call takes a [View], which says
// what the caller may read and where it writes. [Scope.View] is the usual one.
//
// # Messages
//
// A [Message] is kept word for word. [Store.Append] adds messages and can be repeated
// safely. For a live chat, [Chat.Place] works out where a client's turn belongs even
// if the client names no session, retries, regenerates or edits, and
// [Chat.SaveExchange] stores it with its reply.
//
// # Memories
//
// A [Memory] has a summary, a detail and quotes that prove it. Memories change only
// through a [Plan]: [Store.Preview] shows what it would do, [Store.Apply] does all of it
// or nothing, and [Store.Undo] reverses it. The store checks every quote against its
// message, and never judges what is important. [Store.Remember] and [Store.Correct] are
// short cuts for text typed by hand.
//
// # Forgetting
//
// [Store.Forget] is the one change that is final. It removes the words from the store's
// files and keeps only ids and keyed hashes, so that nothing brings them back.
//
// # Other state
//
// A [Record] holds anything else that must last, under the same views and the same forgetting.
//
// # Parts
//
// What most programs leave to other packages is in four parts: [Store.Chat], [Store.ReviewQueue],
// [Store.Index] and [Store.Admin]. Backups are in the last.
package memory
