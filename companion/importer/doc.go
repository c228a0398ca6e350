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
package importer
