// Package review turns conversation into memories. A model reads the new messages
// beside what is already known and proposes a plan; code checks every step of it.
//
// # In the background
//
// [Reviewer.Run] watches the store's queue and reviews a scope once enough has been
// said and the chat is quiet. See [Trigger]. Its jobs are durable: they survive a
// crash, back off when the model fails, and end visibly in [memory.ReviewQueue.Jobs].
//
// # On request
//
// [Reviewer.Preview] makes a plan and changes no memory, [Reviewer.Apply] applies
// it, and [memory.Store.Undo] takes it back. [Reviewer.Review] applies as it goes,
// which suits a long import; [Reviewer.Estimate] tells its cost beforehand.
// Imported messages are reviewed only on request.
//
// # What code checks
//
// A step that fails a check is dropped, and the others go on; see [Request.OnDrop].
//
//   - The quote is in a new message. Case, width, spacing, punctuation and one letter in seven may differ, but no
//     number or negation. The message's own words are stored, widened to whole clauses.
//   - A number that the summary writes in digits was said, in any form: 一万八 is 18000.
//   - A bare "yes" proves something only after a question.
//   - The assistant's lines prove only its own promises. In a story both sides count. In a group, facts follow the
//     speaker's id.
//   - A date needs time words in the message. Code's own reading of them wins, and before five in the morning
//     "tomorrow" is the coming day. A summary is never rewritten.
//   - A fact is replaced unasked only if the model is sure and the two cannot both hold. An event never ends a standing
//     fact, and older words never override newer ones.
//   - A request to forget must be in a user's message. Rejected or hidden words are not learned from again.
//   - What looks like a secret is masked in the prompt, and refused in a memory.
//   - A summary of about 300 characters or more is dropped. Loose JSON is forgiven, but a cut-off answer is never
//     mended.
//
// # Jobs and faults
//
// A call covers at most 32 messages or 4,000 tokens, and a longer message is read in pieces. After 429, 5xx or a
// time-out, a job is tried again five times, with pauses from 30 seconds to two hours. An unreachable model is tried
// every two minutes for as long as it takes, and any other refusal fails the job at once. After an unusable answer the
// batch is halved, down to single messages. One that fails twice alone is set aside, and seven such answers in a row
// fail the job. Later jobs go on past a failed one.
package review
