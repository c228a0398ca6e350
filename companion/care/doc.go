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
//
// A check-in that certainly did not arrive is tried again after 10 minutes, doubling up to 6 hours. All others count
// toward the daily cap. A reminder is tried for a week, with pauses from 5 seconds to 10 minutes. Of a repeating one
// that was missed, only the latest time goes. A time that the clocks skip comes an hour later, and one that they repeat
// comes once.
//
// # What a check-in is about
//
// The scheduler takes the first topic that applies, and raises each only once:
//
//   - a birthday or an anniversary, on the day, unless they have talked that day;
//   - a plan of the user's, from an hour after it is over;
//   - its own promise, at the promised time, unless a reminder keeps it;
//   - after a silence: a plan or promise with no date, the last day's talk, a person or a pet (each once in 90 days),
//     or a plain hello.
//
// If the model decides not to speak, nothing is tried for six hours. Code refuses a message that is in the wrong
// language, misses its subject, names what is under a boundary, or uses a common wording of guilt. These checks go by
// words, and do not catch every invention.
//
// The diary and check-ins rest on live, private talk with a character. Imports, groups, stories and the memory persona
// give neither. An entry waits up to six hours for review, reads at most 3,000 tokens of a day, and after three
// unusable answers only quotes the user.
package care
