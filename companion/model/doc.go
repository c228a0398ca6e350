// Package model is the interface between a companion and a language model.
//
// A [Model] has one method. It takes a [Request], passes on each [Delta] as it
// arrives and returns the whole [Response]. Use [Func] to write one in place, or an adapter:
//
//   - model/openai, for every OpenAI-style endpoint: DeepSeek, llama.cpp, Ollama, OpenAI
//   - model/langchain, for any langchaingo model, Anthropic and native Ollama
//
// This package itself imports only the standard library.
//
// # JSON
//
// Requests, messages and responses read and write OpenAI's chat completions
// shape. Fields, parts and tools that the package does not know are kept in
// [Extra] and written back, so a request can be decoded, changed and passed on.
// Where OpenAI has two spellings, both are read and the more widely understood one is written.
//
// # Errors
//
// A provider's refusal is a [*StatusError]. Other failures match [ErrCut],
// [ErrTimeout], [ErrUnreachable], [ErrUnreadable], [ErrBlank] or the context's error.
package model
