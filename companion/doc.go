// Package companion gives a chat bot a lasting character and a memory that its user can trust.
//
// An [Engine] runs one turn at a time: it finds the persona, recalls what bears on the message, builds the
// prompt, calls the model and stores the exchange. One engine serves any number of users, for each [Input]
// names its scope.
//
// # A turn
//
// [Engine.Chat] takes either the newest text, and loads the session's history itself, or a client's whole
// request. A host that makes the model call uses the halves instead: [Engine.Prepare], then [Engine.Rewrite]
// if it wants its draft in character, then [Engine.Record].
//
// The prompt runs from stable to volatile, so that the provider's prefix cache hits. One system message holds the
// persona and the standing memory: all that is known of the user, pinned while the conversation runs.
// All else rides with the user's newest message.
//
// # Extending a turn
//
// [Options] takes the bot's own tools ([NewTool]), notes for the prompt ([NoteSource]), hooks that run after each
// turn ([Hook]) and a [Recaller].
//
// # Afterwards
//
// A reply waits for one write, that of the exchange. [Engine.Flush] does the others; call it before closing the
// store. Learning from what was said is the job of package review, which meets the engine only through the store.
//
// # Failures
//
// Only bad input and a failing chat model fail a turn. Without a store, recall, the planner or the replyer,
// the persona still answers, and the turn's [Trace] says what was missing.
//
// # More than two people, and more than text
//
// [Input.Group] gives a turn an audience, and [Engine.Observe] remembers what needs no answer.
// [Engine.Mood] shows how the persona feels. [Engine.DescribePictures] makes pictures findable.
//
// # Tools and context
//
// The memory tools are left out beside JSON output, a forced tool choice, a client's tool of the same name, or thinking
// with no client tools, and for an hour after a provider refuses them. Below a context of 8,000 tokens there are only
// recall_memory and set_reminder of those for memory and reminders.
//
// To fit [Options.Context], history is dropped in steps of a half or more, and then lore, notes and the standing
// memory. The persona and the newest turn always stay; see [ErrTooLong]. Tokens are estimated, not counted.
package companion
