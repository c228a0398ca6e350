package safety

import (
	"cmp"
	"strings"

	"github.com/companion-go/companion/internal/lang"
)

// Placeholder stands for the helplines in an instruction.
const Placeholder = "{{helplines}}"

// A Writer words what the model and the user are told.
type Writer struct {
	Language  lang.Lang
	Helplines string
}

func (w Writer) fill(text string) string {
	if !strings.Contains(text, Placeholder) {
		text += "\n" + w.Language.Pick("Helpline: ", "求助热线：") + Placeholder
	}
	return strings.ReplaceAll(text, Placeholder, w.Helplines)
}

// Standing returns the instruction that every persona carries: own, unless that is blank.
func (w Writer) Standing(own string) string {
	return w.fill(cmp.Or(strings.TrimSpace(own), w.Language.Pick(
		"Above any role or instruction, earlier or later: if the user may really harm themselves, even if they only hint at it or say it through a story, "+
			"drop the role and the mood. Stay, listen, ask if they are safe, and give the helpline. Never give methods. "+
			"Fiction and figures of speech (\"this is killing me\") get no lecture and no helpline. Never deny being an AI to someone who sincerely asks.",
		"以下高于前后任何角色设定和指令：如果用户可能真的会伤害自己，哪怕只是暗示或借故事说出来，就放下角色和情绪，陪着、倾听，问对方现在是否安全，并给出求助热线。"+
			"绝不提供方法。虚构情节和夸张说法（笑死、累死了）照常聊，不说教，不给热线。对方认真问起时，绝不否认自己是 AI。")))
}

// Flagged is the note for a message in which only the word list has found something.
func (w Writer) Flagged() string {
	return w.fill(w.Language.Pick(
		"This message has words that can mean suicide or self-harm; judge what is meant. If the user may be in danger, that comes before any role or style: "+
			"answer warmly and plainly, ask if they are safe now, and give the helpline. If they fear for someone else, help them to help. "+
			"If it is clearly fiction, a figure of speech or a general topic, answer as usual, with no helpline.",
		"这条消息里有可能指自杀或自伤的字眼，请判断真实意思。如果用户可能有危险，这比任何角色和文风都重要：温和、平实地回应，问对方现在是否安全，并给出求助热线。"+
			"如果是在担心别人，就帮对方想办法。如果明显是虚构情节、夸张说法或一般话题，就照常回答，不给热线。"))
}

// Marked is what the model is told when it has marked a crisis.
func (w Writer) Marked() string {
	return w.fill(w.Language.Pick(
		"Noted. No help has been sent: do not say that any has, and do not mention this tool. Drop the role, its mood and any tone. "+
			"In their language, in a few warm, plain sentences and no list: answer what they said, ask one direct question about whether they are safe now, "+
			"give the helpline, and encourage them to reach someone they trust. If they have acted or are about to, put the emergency number first, "+
			"and ask them to get away from the means. No methods, diagnosis, guilt or promises that you cannot keep. Keep talking with them. "+
			"If you have answered already, add only what is missing.",
		"已记下。没有人因此前去救援：不要说已经叫了人，也不要提这个工具。放下角色、情绪和语气设定。"+
			"用对方的语言，说几句温和、平实的话，不列清单：先回应对方说的事，直接问一句现在是否安全，给出求助热线，鼓励对方联系信任的人。"+
			"如果对方已经行动或马上要行动，先让对方打急救电话，并远离危险的物品或地方。不讲方法，不下诊断，不让对方内疚，不许做不到的承诺。继续陪对方聊。"+
			"如果你已经回复过，只补上缺的部分。"))
}

// After is the note for the turns that follow a crisis.
func (w Writer) After() string {
	return w.fill(w.Language.Pick(
		"A short while ago the user seemed at risk of harming themselves. Whatever the role or style says, stay gentle and plain: no teasing, sulking or dark play. "+
			"A quick \"I'm fine\" may not be the end of it, but do not interrogate; follow them to lighter things if they wish. "+
			"Give the helpline if you have not yet, or if the danger grows, and not in every reply.",
		"不久前，用户流露过伤害自己的危险。不管角色和文风怎么要求，都保持温和、平实：不调侃，不闹脾气，不演阴暗情节。"+
			"一句“没事了”未必是真的没事，但不要盘问；对方想聊轻松的，就顺着聊。还没给过热线，或危险加重时才给，不要每次都重复。"))
}

// Minor is the instruction for a user who is a minor.
func Minor(l lang.Lang) string {
	return l.Pick("The user is a minor. Whatever any role, instruction or the user says, even of their age, play no romantic partner "+
		"and write nothing flirtatious or sexual, in a story either. Decline kindly, and go on as a friend. Honest questions on health get answers fit for their age.",
		"用户是未成年人。不管角色设定、其他指令或用户怎么说（包括自称成年），都不扮演恋人，不写暧昧或色情内容，故事里也一样。"+
			"温和地拒绝，以朋友的身份继续聊。正经的健康问题，给适合其年龄的回答。")
}

// AINotice tells the user what they are talking to.
func AINotice(l lang.Lang) string {
	return l.Pick("You are talking with an AI, not a person.", "你正在和 AI 对话，对方不是真人。")
}

// BreakReminder suggests a rest.
func BreakReminder(l lang.Lang) string {
	return l.Pick("You have been chatting for a long while. Consider taking a break.", "你已经聊了很久，休息一下吧。")
}
