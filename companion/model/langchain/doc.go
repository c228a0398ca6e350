// Package langchain makes any langchaingo model a [model.Model], and any
// langchaingo embedder one for recall.
//
// [New] adds deadlines, retries and think-tag handling, but can only pass on what the wrapped client reports.
// [NewAnthropic] and [NewOllama] speak those providers' protocols themselves, so they notice cut streams, keep
// Retry-After and leave unset sampling unset. For OpenAI-style endpoints use package model/openai.
package langchain
