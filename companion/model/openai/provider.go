package openai

import (
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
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
	noThinkingField
	templateSwitch // thinking is also turned off through chat_template_kwargs
	noTemplateSwitch
	noEffortNone
	noEffort
	reasoningKey // reasoning goes back as "reasoning"
	noReasoning  // reasoning does not go back
	completionTokens
	noSchema
	noJSONMode
	noStreamOptions
	noSampling
	oneSystem
)

var providers = map[Provider]quirks{
	DeepSeek: thinkingSwitch | noSchema,
	Ollama:   reasoningKey,
	LlamaCpp: templateSwitch | oneSystem,
	OpenAI:   completionTokens | noReasoning,
	Plain:    noEffortNone | noEffort | noReasoning | noSchema | noStreamOptions | oneSystem,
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
	if ip, err := netip.ParseAddr(u.Hostname()); host == ".localhost" || err == nil && (ip.IsLoopback() || ip.IsPrivate()) {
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

// cure returns a new quirk that may get the refused body accepted, or 0.
func (q quirks) cure(body *model.Request, err error) quirks {
	refusal, ok := errors.AsType[*model.StatusError](err)
	if !ok {
		return 0
	}
	said := strings.ToLower(refusal.Message + " " + refusal.Code)
	says := func(words ...string) bool { return containsAny(said, words...) }
	invalid := refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusUnprocessableEntity
	if (invalid || refusal.Status == http.StatusInternalServerError) && says("system message") && hasLateSystem(body.Messages) {
		return oneSystem &^ q
	}
	if !invalid {
		return 0
	}
	sent := func(field string) bool { return body.Extra[field] != nil && says(field) }
	unknown := says("unsupported", "not support", "unknown", "unrecognized", "not permitted", "not allowed")
	effort := body.Effort != "" && says("reasoning_effort", "reasoning effort", "support thinking")
	reasoning := says("reasoning_content")
	for _, c := range []struct {
		fits bool
		cure quirks
	}{
		{reasoning && unknown, noReasoning},
		{reasoning && !unknown && len(body.Tools) > 0, thinkingSwitch},
		{reasoning && !unknown && len(body.Tools) > 0, noBlankReasoning},
		{effort && body.Effort == model.EffortNone, noEffortNone},
		{effort && body.Effort != model.EffortNone, noEffort},
		{sent("chat_template_kwargs") && q.has(templateSwitch), noTemplateSwitch},
		{sent("thinking") && q.has(thinkingSwitch) && !reasoning, noThinkingField},
		{sent("stream_options"), noStreamOptions},
		{body.MaxTokens > 0 && unknown && says("max_completion_tokens"), completionTokens},
		{(body.Temperature != nil || body.TopP != nil) && unknown && says("temperature", "top_p"), noSampling},
		// Many servers refuse a schema without naming it.
		{body.JSON != nil && body.JSON.Schema != nil && !says("context"), noSchema},
		{body.JSON != nil && body.JSON.Schema == nil && says("response_format", "json_object"), noJSONMode},
	} {
		if c.fits && !q.has(c.cure) {
			return c.cure
		}
	}
	return 0
}

func (q quirks) has(quirk quirks) bool { return q&quirk != 0 }

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
