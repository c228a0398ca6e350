// Package langchain makes any langchaingo model a [model.Model], and any
// langchaingo embedder one for recall.
//
// [New] adds deadlines, retries and think-tag handling, but can only pass on what the wrapped client reports.
// [NewAnthropic] and [NewOllama] speak those providers' protocols themselves, so they notice cut streams, keep
// Retry-After and leave unset sampling unset. For OpenAI-style endpoints use package model/openai.
//
// Both of those drop speaker names, take images only as data URLs, and use only stop and tool_choice of a request's
// unknown fields.
//
// For Anthropic, the system message is marked for the prompt cache, and JSON is asked for in words. No sampling is sent
// beside thinking, and a temperature above 1 is sent as 1. An answer has at most 4,096 tokens, plus room to think,
// unless the request sets a limit.
//
// Ollama cuts a long prompt without saying so. So every call names a context size: [Options.Context], or else 16,384
// tokens, doubled until the call fits.
package langchain
