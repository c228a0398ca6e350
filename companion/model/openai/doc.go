// Package openai calls OpenAI-style endpoints: DeepSeek, llama.cpp, Ollama,
// vLLM, OpenAI itself and the many that copy its protocol.
//
// A [Client] is a [model.Model], an [Embedder] turns texts into vectors and a
// [Reranker] scores them. None has a default address or reads a key from the environment.
//
// Providers differ in small ways. A Client starts from what is known of its
// [Provider]. When a call is refused, it looks for a spelling
// that the provider takes, and keeps to it for an hour. The caller's own settings are never left out.
//
// A request's own thinking field wins over [model.EffortNone]. With tools, DeepSeek wants the reasoning of every
// earlier turn; if some is missing, thinking is turned off for that call. Only the first choice is read.
//
// A <think> block at the start of an answer moves to its reasoning. Some servers send only the closing tag: their first
// streamed answer shows its reasoning, and from then on text is held until the tag.
//
// No redirect is followed, and HTTPS_PROXY is obeyed. Embeddings go in batches of 32, and a refused batch is halved.
package openai
