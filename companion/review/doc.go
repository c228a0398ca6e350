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
package review
