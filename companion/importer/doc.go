// Package importer moves history into a [memory.Store], and out of it.
//
// [Import] reads files, folders and zip archives, and tells their formats by content:
//
//   - JSON Lines of {"id","session","scene","speaker","role","time","text"}, where only text is required
//   - what [Export] wrote
//   - OpenAI-style message lists
//   - the data exports of ChatGPT, DeepSeek, Claude and Gemini
//   - mem0's memories
//   - Telegram's and Discord's chats, where [Options.Me] says who the user is
//   - SillyTavern chats, or a whole user folder
//   - DeepSeek Harness session logs, and the data folder of its dsh-zhushou plugin
//
// Files are streamed. All are checked before anything is stored, and importing
// them again adds only what is new.
//
// [Export] writes all that an owner has as JSON Lines, and [ExportMarkdown] as pages to read.
//
// # Export's lines
//
// Each has "format":2. A line is a message, or has one of the keys retired (a message that was replaced or erased),
// memory (whose quotes are checked on import), record (a persona, a reminder, a picture, mood, usage or a trace) and
// owner. A newer format is refused. A message with a forgotten passage travels without it. A reminder that has fallen
// due since the export is sent, late.
//
// # What to expect
//
//   - A message's speaker_id, parent, persona, pool, labels, fiction and attachments are read too. Ids and names are
//     kept as written.
//   - A two-digit year, and a zone abbreviation other than UTC, GMT or the user's own, are errors.
//   - A message that was edited since an earlier import stays as it was, and a warning counts such messages.
//   - ChatGPT's chats that are marked "do not remember" are left out.
//   - A persona that was made or edited here is never replaced. SillyTavern's group chats, and those whose card is
//     gone, go to pools that no persona reads.
//   - DSH's sessions go to the default pool, without the turns that the plugin has recorded. A log that DSH is still
//     writing may need [Options.SkipBad].
//   - Gemini's file, and each channel of Discord's package, are held in memory to be put in order.
package importer
