package openai

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
	"github.com/companion-go/companion/internal/refusal"
)

// Provider names the server behind an endpoint, which decides how a request is spelt.
type Provider string

// The providers whose ways are known.
const (
	DeepSeek Provider = "deepseek"
	Ollama   Provider = "ollama"
	LlamaCpp Provider = "llamacpp"
	OpenAI   Provider = "openai"
	// Plain sends no optional field of its own, for a server that refuses them without saying which.
	Plain Provider = "plain"
)

// quirks is the set of ways in which an endpoint departs from the common spelling.
type quirks uint32

const (
	thinkingSwitch   quirks = 1 << iota // DeepSeek's "thinking", its levels, and reasoning sent back beside tools
	noBlankReasoning                    // an empty reasoning_content does not count as sent back
	templateSwitch                      // thinking is also turned off through chat_template_kwargs
	noSwitch                            // neither switch is sent
	noEffort
	reasoningKey // reasoning goes back as "reasoning"
	noReasoning  // reasoning does not go back
	completionTokens
	noSchema
	noJSONMode
	noStreamOptions
	oneSystem
)

var providers = map[Provider]quirks{
	DeepSeek: thinkingSwitch | noSchema,
	Ollama:   reasoningKey,
	LlamaCpp: templateSwitch | oneSystem,
	OpenAI:   completionTokens | noReasoning,
	Plain:    noEffort | noReasoning | noSchema | noStreamOptions | oneSystem,
}

func guess(u *url.URL, name string) quirks {
	host, name := "."+strings.ToLower(u.Hostname()), strings.ToLower(name)
	switch {
	case strings.HasSuffix(host, ".deepseek.com"):
		return providers[DeepSeek]
	case strings.HasSuffix(host, ".openai.com"), strings.HasSuffix(host, ".openai.azure.com"):
		return providers[OpenAI]
	case u.Port() == "11434", strings.Contains(host, "ollama"):
		return providers[Ollama]
	case strings.HasSuffix(name, ".gguf"):
		return providers[LlamaCpp]
	case deepSeekName.MatchString(name):
		return providers[DeepSeek]
	}
	if call.Local(u) {
		return templateSwitch // most likely llama.cpp or vLLM
	}
	return 0
}

// deepSeekName matches the names of DeepSeek's own service, not of the weights that others host.
var deepSeekName = regexp.MustCompile(`^deepseek-(chat|reasoner|flash|pro|v\d[\w.-]*)$`)

// opensThinking guesses whether a model's template writes the opening think tag for it.
func opensThinking(name string) bool {
	return containsAny(strings.ToLower(name), "deepseek-r1", "qwq", "thinking")
}

// offers returns the changes that would alter how req is spelt.
func (q quirks) offers(req *model.Request) refusal.Fields {
	reasoned := slices.ContainsFunc(req.Messages, func(m model.Message) bool { return m.Reasoning != "" })
	missing := lacksReasoning(req)
	off := req.Effort == model.EffortNone || len(req.Tools) > 0
	return refusal.JSONMode.If(req.JSON != nil) |
		refusal.Schema.If(req.JSON != nil && req.JSON.Schema != nil && !q.has(noSchema)) |
		refusal.Switch.If(off && q.has(thinkingSwitch|templateSwitch)) |
		refusal.StreamOptions.If(!q.has(noStreamOptions)) |
		refusal.LateSystem.If(!q.has(oneSystem) && hasLateSystem(req.Messages)) |
		refusal.CompletionTokens.If(req.MaxTokens > 0 && !q.has(completionTokens)) |
		refusal.Reasoning.If(reasoned && !q.has(noReasoning)) |
		refusal.BlankThinking.If(missing && q.has(thinkingSwitch) && req.Effort != model.EffortNone) |
		refusal.OtherThinking.If(missing && !q.has(thinkingSwitch|noReasoning))
}

// with returns q after the changes.
func (q quirks) with(changes refusal.Fields) quirks {
	for change, quirk := range map[refusal.Fields]quirks{
		refusal.JSONMode: noJSONMode, refusal.Schema: noSchema, refusal.StreamOptions: noStreamOptions,
		refusal.LateSystem: oneSystem, refusal.CompletionTokens: completionTokens, refusal.Reasoning: noReasoning,
		refusal.BlankThinking: noBlankReasoning, refusal.OtherThinking: thinkingSwitch, refusal.Switch: noSwitch,
	} {
		if changes.Has(change) {
			q |= quirk
		}
	}
	if changes.Has(refusal.OtherThinking | refusal.BlankThinking) {
		q &^= noSwitch // both work through DeepSeek's switch
	}
	return q
}

func (q quirks) has(quirk quirks) bool { return q&quirk != 0 }

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
