package dsh

import (
	"regexp"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
)

// Host tells what a person said from what their chat program added. It knows
// DSH, dsh-pet, and the title and summary calls of Open WebUI, NextChat,
// LobeChat, Cherry Studio and SillyTavern with their default prompts.
//
// These programs mark nothing on the wire, so Host goes by how a text opens. A
// person who only quotes such a text in mid-message is still heard.
type Host struct{}

// SideCall reports whether req is the program's own housekeeping, such as
// naming or compacting a chat. It should be answered plainly and not remembered.
func (Host) SideCall(req *model.Request) bool {
	if len(req.Messages) == 0 {
		return false
	}
	if first := req.Messages[0]; first.Role == model.System && opens(first.Content(), sideCallOpenings) {
		return true
	}
	last := req.Messages[len(req.Messages)-1]
	if last.Role != model.User && last.Role != model.System {
		return false
	}
	text := last.Content()
	// Open WebUI has one frame for titles, tags, follow-ups and search queries.
	return opens(text, sideCallOpenings) || strings.HasPrefix(text, "### Task:") && strings.Contains(text, "<chat_history>")
}

// Injected reports whether text, sent under the user role, was written by the
// program and not by the person.
func (Host) Injected(text string) bool {
	return opens(text, injectedOpenings) || injectedNotice.MatchString(text)
}

func opens(text string, openings []string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(openings, func(o string) bool { return strings.HasPrefix(text, o) })
}

var sideCallOpenings = []string{
	// DSH
	"Create a concise title for an AI coding-assistant session",
	"Generate the session title from this JSON array",
	"You are now acting as a compaction engine",
	// NextChat
	"使用四到五个字直接返回这句话的简要主题",
	"简要总结一下对话内容，用作后续的上下文提示",
	"Please generate a four to five word title summarizing our conversation",
	"Summarize the discussion briefly in 200 words or less to use as a prompt",
	// LobeChat and Cherry Studio
	"你是一名擅长会话的助理，你需要将用户的会话总结为",
	// SillyTavern
	"Ignore previous instructions. Summarize the most important facts and events",
	"[Pause your roleplay. Summarize the most important facts and events",
}

var injectedOpenings = []string{
	// Instruction files, skills and the session's state
	"<system-reminder>",
	"<skill_content name=",
	"Current runtime context.",
	"Current runtime context: none.",
	"Time sampled while preparing turn ",
	"tmux location (turn ",
	"The approval policy changed from \"",
	"The user switched this session ",
	// Earlier talk, condensed or quoted
	"This is an automatically generated checkpoint condensing",
	"## Referenced sessions\n",
	// Turns that nobody typed
	"[SCHEDULE REMINDER]",
	"[SCHEDULE REMINDER BATCH]",
	"<goal_round>",
	"<goal_complete>",
	"<goal_blocked>",
	"Reference images for the goal objective.",
	// Notes on tool use
	"You are repeating the exact same tool call",
	"Repeated tool call detected:",
	"Attached image(s) from tool result:",
	"<cordis_dynamic_plugin_context>",
	// dsh-pet asking for a line of idle talk
	whisperOpening,
}

// injectedNotice matches the notices whose first words a person might also type.
var injectedNotice = regexp.MustCompile(`^(?:` +
	`background job \S+ \(\w+: ` +
	`|Background subagent [\w-]*\d[\w-]* ` +
	`|Cordis (?:Client UI|Host handler|\w+ guard rejected runtime code in|run|update) \S+/\S+ ` +
	`|The user (?:(?:removed|stopped|manually ran) Cordis Plugin|rejected Cordis) ` +
	`)`)
