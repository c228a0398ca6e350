// Package langchain gives a langchaingo program a lasting memory.
//
// A [Memory] is one user's. Use it in whichever way the program is built:
//
//   - [Memory.Wrap] adds it to any llms.Model, for a program that sends chat messages itself.
//   - As a schema.Memory it fills a chain's "history" and records each call.
//   - As a schema.Retriever it finds what was said, for question-answering chains.
//   - [Memory.Tools] lets an agent search it and add to it.
//
// Wrap and the schema.Memory each record the talk, so use one of the two in a chain. What they record can be
// recalled at once; run a reviewer of package review on the same store to learn facts from it too.
//
// The opposite direction, a langchaingo model that answers for the engine, is package model/langchain.
//
// Wrap takes the whole human message for the user's words, so use the schema.Memory where a chain renders a template
// into it. [Memory.Clear] erases the session for good.
package langchain
