// Package client tells what a person said from what their chat program added to a request.
//
// Structure decides where it can: tagged blocks, extra parts and quoted conversations.
// What only wording can tell is in one [Table], which users can extend.
package client

import (
	"regexp"
	"slices"
	"strings"
)

// A Meaning says what a wording is to the program that writes it.
type Meaning string

// The meanings of a wording.
const (
	SideCall Meaning = "side-call" // opens the instruction of a call that is the program's own business
	Draft    Meaning = "draft"     // stands anywhere in a closing instruction to write the user's next message
	Nudge    Meaning = "nudge"     // opens a user message that asks for more after a reply
	Injected Meaning = "injected"  // opens a user message, or a part of one, that the program wrote
	Before   Meaning = "before"    // opens a line; the user's words follow it
	After    Meaning = "after"     // opens a line; the user's words end before it
)

// Meanings lists the meanings.
var Meanings = []Meaning{SideCall, Draft, Nudge, Injected, Before, After}

// A Table holds wordings by their meaning.
type Table map[Meaning][]string

// PetWhisper opens dsh-pet's request for a line of idle talk.
const PetWhisper = "随便说一句日常碎碎念"

// Known holds the default prompts of the programs that we know.
var Known = Table{
	SideCall: {
		// DSH
		"Create a concise title for an AI coding-assistant session",
		"Generate the session title from this JSON array",
		"You are now acting as a compaction engine",
		// NextChat
		"使用四到五个字直接返回这句话的简要主题",
		"简要总结一下对话内容，用作后续的上下文提示",
		"Please generate a four to five word title summarizing our conversation",
		"Summarize the discussion briefly in 200 words or less to use as a prompt",
		// LobeHub and Cherry Studio
		"你是一名擅长会话的助理，你需要将用户的会话总结为",
		"You are a professional conversation summarizer",
		// SillyTavern
		"Ignore previous instructions. Summarize the most important facts and events",
		"[Pause your roleplay. Summarize the most important facts and events",
		// Open WebUI
		"### Task:\nYou are an autocompletion system",
		"Available Tools: [",
		"Your task is to reflect the speaker's likely facial expression",
		"You have been provided with a set of responses from various models",
		// AstrBot
		"You are a conversation title generator",
		"Generate a concise title for the following user query",
		"Generate a summary of our previous conversation history",
		"Based on our full conversation history, produce a concise summary",
		"REPLY `PONG` ONLY",
	},
	Draft: {"from the point of view of", "from the perspective of", "as the user", "impersonate", "user's next message",
		"的视角", "以用户", "替用户", "扮演用户"},
	Nudge: {"[Continue", "[继续", "[Write the next reply only as"},
	Injected: {
		// DSH: instruction files, skills and the session's state
		"<system-reminder>",
		"<skill_content name=",
		"Current runtime context.",
		"Current runtime context: none.",
		"Time sampled while preparing turn ",
		"tmux location (turn ",
		"The approval policy changed from \"",
		"The user switched this session ",
		// DSH: earlier talk, condensed or quoted
		"This is an automatically generated checkpoint condensing",
		"## Referenced sessions\n",
		// DSH: turns that nobody typed
		"[SCHEDULE REMINDER]",
		"[SCHEDULE REMINDER BATCH]",
		"<goal_round>",
		"<goal_complete>",
		"<goal_blocked>",
		"Reference images for the goal objective.",
		PetWhisper,
		// DSH: notes on tool use
		"You are repeating the exact same tool call",
		"Repeated tool call detected:",
		"Attached image(s) from tool result:",
		"<cordis_dynamic_plugin_context>",
		// AstrBot
		"Our previous history conversation summary:",
		"The user is asking in a side thread",
		// Open-LLM-VTuber
		"Please say something that would be engaging and appropriate for the current context",
	},
	Before: {
		"[Interrupted by user]", "[interrupted by user]", "[User interrupted]", // Open-LLM-VTuber
		"[Start a new Chat]", "[Example Chat]", // SillyTavern
		"## My question is:", // Cherry Studio
		"<attachment>",       // AstrBot, for a message with no text
	},
	After: {
		"#### Code Interpreter",             // Open WebUI
		"## Reference Materials:",           // Cherry Studio
		"[Related Knowledge Base Results]:", // AstrBot
	},
}

var (
	// dshNotice matches the notices whose first words a person might also type.
	dshNotice = regexp.MustCompile(`^(?:` +
		`background job \S+ \(\w+: ` +
		`|Background subagent [\w-]*\d[\w-]* ` +
		`|Cordis (?:Client UI|Host handler|\w+ guard rejected runtime code in|run|update) \S+/\S+ ` +
		`|The user (?:(?:removed|stopped|manually ran) Cordis Plugin|rejected Cordis) ` +
		`)`)
	// questionTag and questionLabel mark the user's own words in a template that has blocks.
	questionTag   = regexp.MustCompile(`(?i)^(?:user[ _-]?)?(?:query|question|input|message|prompt|request)$|^(?:用户)?问题$`)
	questionLabel = regexp.MustCompile(`(?im)^[#* ]*(?:(?:user(?:'s)? |my )?(?:query|question)(?: is)?|(?:用户的?|我的)?问题是?)\**[:：]\**`)
	// historyTag names a block that holds a conversation.
	historyTag = regexp.MustCompile(`(?i)^(?:chat|conversation|dialog(?:ue)?|messages|transcript)(?:[ _-]?(?:history|log|context))?$|^history$`)
	// firstPerson tells a person's prose from a template's.
	firstPerson = regexp.MustCompile(`\b(?:I|[Mm]y|me)\b|我`)
	// forbids matches the start of a sentence that forbids what follows.
	forbids = regexp.MustCompile(`(?:\bnot|n't|\bnever|\bavoid|不要|不得|禁止|别)[^.。\n]*$`)
	// The labels of the two sides in a quoted conversation.
	userLabel      = speakerLabel(`user|human|用户`)
	assistantLabel = speakerLabel(`assistant|ai|bot|model|gpt|助手|助理|模型`)
)

// speakerLabel matches one of the names as a JSON role, as a tag or its role, or before a colon at a line's start.
func speakerLabel(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?im)(?:role|speaker|from|sender|author)\\?"?\s*[:=]\s*\\?["'](?:` + names + `)\\?["']|<(?:` + names + `)(?:[_-]\w+)?>|^[#*\[ ]*(?:` + names + `)[*\]]*[:：]`)
}

// With returns t and more wordings of one meaning. It does not change t.
func (t Table) With(meaning Meaning, wordings ...string) Table {
	out := Table{meaning: slices.Concat(t[meaning], wordings)}
	for m, known := range t {
		if m != meaning {
			out[m] = known
		}
	}
	return out
}

// Injected reports whether a whole text, sent under the user role, was written by the program.
func (t Table) Injected(text string) bool {
	return t.opens(text, Injected) || dshNotice.MatchString(text)
}

func (t Table) opens(text string, meaning Meaning) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(t[meaning], func(w string) bool { return strings.HasPrefix(text, w) })
}

// cut splits text around the first wording of that meaning that opens a line.
func (t Table) cut(text string, meaning Meaning) (before, after string, found bool) {
	for _, w := range t[meaning] {
		if before, after, found = strings.Cut("\n"+text, "\n"+w); found {
			return strings.TrimSpace(before), strings.TrimSpace(after), true
		}
	}
	return text, "", false
}
