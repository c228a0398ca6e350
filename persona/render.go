package persona

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
)

// A Renderer turns a card into prompt text, in two parts so that a provider's
// prefix cache hits: [Renderer.Stable] and [Renderer.Turn]. Making one indexes
// the world books, so keep it between turns. It is safe for concurrent use.
type Renderer struct {
	card      *Card
	language  lang.Lang
	variables map[string]string
	lore      *lore
	labelled  uint // the clock variables that the stable part refers to
}

// NewRenderer prepares card, with shared books beside its own. Neither may change afterwards.
func NewRenderer(card *Card, shared ...Book) *Renderer {
	r := &Renderer{card: card, language: card.language(), variables: map[string]string{}}
	for _, name := range sortedKeys(card.Variables) {
		r.variables[strings.ToLower(name)] = card.Variables[name]
	}
	if card.MemoryOnly {
		shared = nil
	}
	r.lore = newLore(card, shared)
	x := &expander{r: r, stable: true}
	r.stable(x, "")
	r.labelled = x.labelled
	return r
}

func (c *Card) language() lang.Lang {
	if c.Language != "" {
		return lang.FromTag(c.Language)
	}
	text := strings.Join([]string{c.System, c.Background, c.Personality, c.Style, c.Scenario, c.Greeting}, " ")
	return lang.Of(c.Name + " " + anyMacro.ReplaceAllString(text, ""))
}

var (
	anyMacro     = regexp.MustCompile(`\{\{\w+\}\}`)
	exampleStart = regexp.MustCompile(`(?i)<start>`)
)

// A Message is one message of a conversation.
type Message struct {
	Role Role
	Name string // the speaker, if not the card's character or user
	Text string
}

// StablePart is the start of a prompt. It has the same bytes on every turn of a session.
type StablePart struct {
	System  string    // the one system message; may be empty
	Opening []Message // go between the system message and the history
}

// Stable renders the start of the prompt, joined with the client's own system
// text as the card's SystemMode says. It ignores env.Now and env.Seed: a clock
// variable becomes a label, to which [Renderer.Turn] gives the value.
func (r *Renderer) Stable(env Env, clientSystem string) StablePart {
	return r.stable(&expander{r: r, env: env, stable: true}, clientSystem)
}

func (r *Renderer) stable(x *expander, clientSystem string) StablePart {
	if r.card.MemoryOnly {
		return StablePart{System: clientSystem}
	}
	var part StablePart
	if opening := plain.Paragraphs(r.injected(x, Assistant, Before), r.injected(x, Assistant, Replace), r.injected(x, Assistant, After)); opening != "" {
		part.Opening = []Message{{Role: Assistant, Text: opening}}
	}
	before, after := r.injected(x, System, Before), r.injected(x, System, After)
	if r.card.SystemMode == KeepSystem && clientSystem != "" {
		part.System = plain.Paragraphs(before, r.lore.constant(x, BeforeCharacter), clientSystem,
			r.lore.constant(x, AfterCharacter, BeforeExamples, AfterExamples), after)
		return part
	}
	if r.card.SystemMode == ReplaceSystem {
		clientSystem = ""
	}
	character, examples := r.character(x), r.examples(x)
	x.original = character
	if replacement := r.injected(x, System, Replace); replacement != "" {
		character, examples = replacement, ""
	}
	x.original = ""
	part.System = plain.Paragraphs(clientSystem, before, r.lore.constant(x, BeforeCharacter), character,
		r.lore.constant(x, AfterCharacter, BeforeExamples), examples, r.lore.constant(x, AfterExamples), after)
	return part
}

// injected joins the always-on injections of one role and position.
func (r *Renderer) injected(x *expander, role Role, position Position) string {
	var texts []string
	for _, in := range r.card.Injections {
		if !in.Disabled && in.always() && cmp.Or(in.Role, System) == role && cmp.Or(in.Position, After) == position {
			texts = append(texts, x.expand(in.Text))
		}
	}
	return plain.Paragraphs(texts...)
}

// character renders who the persona is.
func (r *Renderer) character(x *expander) string {
	c, pick := r.card, r.language.Pick
	instruction := x.expand(pick("You are {{char}}. Speak as {{char}}, in the first person.", "你是{{char}}。用{{char}}的口吻、以第一人称说话。"))
	if strings.TrimSpace(c.System) != "" {
		x.original = instruction
		instruction = x.expand(c.System)
		x.original = ""
	}
	list, colon := pick(", ", "、"), pick(": ", "：")
	lines := []string{instruction}
	for _, field := range [][2]string{
		{pick("Also called", "别名"), strings.Join(c.Aliases, list)},
		{pick("Background", "背景"), x.expand(c.Background)},
		{pick("Personality", "性格"), x.expand(c.Personality)},
		{pick("Interests", "兴趣"), x.expand(c.Interests)},
		{pick("Values", "看重的事"), x.expand(c.Values)},
		{pick("The user's name", "对用户的称呼"), cmp.Or(c.UserName, x.env.User)},
		{pick("The user is also called", "用户的别名"), strings.Join(c.UserAliases, list)},
		{pick("Relationship to the user", "和用户的关系"), x.expand(c.Relationship)},
		{pick("Scenario", "情境"), x.expand(c.Scenario)},
		{pick("Conduct", "行为准则"), x.expand(c.Conduct)},
		{pick("Speaking style", "说话方式"), x.expand(c.Style)},
	} {
		if text := strings.TrimSpace(field[1]); text != "" {
			lines = append(lines, field[0]+colon+text)
		}
	}
	return strings.Join(lines, "\n")
}

func (r *Renderer) examples(x *expander) string {
	if r.injected(x, Assistant, Replace) != "" {
		return ""
	}
	dialogues := lists.Map(exampleStart.Split(r.card.Examples, -1), func(d string) string { return strings.TrimSpace(x.expand(d)) })
	return headed(r.language.Pick("Examples of your voice. These exchanges never took place:", "语气示例，这些对话并没有真的发生过："), plain.Paragraphs(dialogues...))
}

// Voice renders the character and its example dialogue alone, without lore or
// injections: what a call needs that only has to sound like the persona.
func (r *Renderer) Voice(env Env) string {
	x := &expander{r: r, env: env, stable: true}
	return plain.Paragraphs(r.character(x), r.examples(x))
}

// Greeting renders the message that opens a new chat. It may be empty.
func (r *Renderer) Greeting(env Env) string {
	return strings.TrimSpace(r.Expand(env, r.card.Greeting))
}

// Expand fills in any template, such as a quick reply.
func (r *Renderer) Expand(env Env, template string) string {
	return (&expander{r: r, env: env}).expand(template)
}

// headed puts a heading over text, unless text is empty.
func headed(heading, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return heading + "\n" + text
}
