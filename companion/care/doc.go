// Package care is what the companion does between messages: it sends reminders, keeps a diary, and may speak first.
//
// A [Scheduler] meets the engine only through the store, so it can run in another process, and
// several can run on one store. It works from what review has kept, so run a reviewer too.
//
// # Reminders
//
// The user sets one in a chat, and a program with [Scheduler.AddReminder]. [Scheduler.Run] sends it within five
// seconds of its time, whatever the settings of check-ins. Package bot has an example.
//
// # The diary
//
// After each day on which a persona talked with its user, it writes an [Entry] from what the user
// said. Forgetting any of those words deletes the entry, and it is written anew from the rest.
//
// # Speaking first
//
// Check-ins are off until [Scheduler.Configure] turns them on for an owner. Code decides when the
// companion may speak; see [Settings] and [Wait]. The model decides whether to, and what to say.
//
// # Delivery
//
// A [Channel] carries the message: a [Webhook], a [Stream] or your own. The outbox records it
// before it leaves, so a crash can lose a message but never repeat one. Only a [Confirmed]
// message is stored as said.
package care
