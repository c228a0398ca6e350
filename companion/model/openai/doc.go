// Package openai calls OpenAI-style endpoints: DeepSeek, llama.cpp, Ollama,
// vLLM, OpenAI itself and the many that copy its protocol.
//
// A [Client] is a [model.Model], an [Embedder] turns texts into vectors and a
// [Reranker] scores them. None has a default address or reads a key from the environment.
//
// Providers differ in small ways. A Client starts from what is known of its
// [Provider]. When a call is refused, it looks for a spelling
// that the provider takes, and keeps to it for an hour. The caller's own settings are never left out.
package openai
