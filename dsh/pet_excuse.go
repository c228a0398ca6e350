package dsh

import (
	"errors"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/dsh/internal/rpc"
	"github.com/companion-go/companion/internal/lang"
)

var (
	errSlow     = errors.New("there was no answer in time")
	errLoop     = errors.New("pet-llm is for the desktop pet only; choose a real model for this DSH session, and as DSH's default")
	errNoPreset = errors.New("DSH has no preset pet-chat; run `companion dsh pet --session` and restart DSH")

	// The ways in which a session's turn ends without a reply.
	errAborted = errors.New("the turn was stopped in DSH")
	errFailed  = errors.New("the turn ended with an error in DSH")
	errBlocked = errors.New("DSH blocked the turn: the session is archived, or a plugin rejected it")
)

// excuses words each failure for the pet's bubble. The first that matches is said.
var excuses = []struct {
	cause            error
	english, chinese string
}{
	{errSlow, "That took too long, so I gave up. Ask me again?", "想得太久，超时了。再问我一次好吗？"},
	{errLoop, "My DSH session uses pet-llm, which is me. Please give it a real model.", "我的 DSH 会话选的模型是 pet-llm，也就是我自己。请换成真正的模型。"},
	{errNoPreset, "DSH has not loaded my preset pet-chat. Please restart it.", "DSH 还没加载我的 pet-chat 预设，请重启 DSH。"},
	{errAborted, "My answer was stopped in DSH.", "我的回答在 DSH 里被中止了。"},
	{errFailed, "DSH's model ran into an error. My session there has the details.", "DSH 的模型出错了，详情在我的会话里。"},
	{errBlocked, "DSH blocked my session. Say it again and I'll use a new one.", "我的会话被 DSH 拦下了。再说一次，我换个新会话。"},
	{rpc.ErrLogin, "DSH wants a login. Please pass its start-up link as --dsh-url.", "DSH 要求登录，请用 --dsh-url 传入它的启动链接。"},
	{rpc.ErrMisfit, "This DSH does not fit. `companion serve --check` names the call.", "这个版本的 DSH 对不上，`companion serve --check` 会指出是哪个调用。"},
	{rpc.ErrDown, "I can't reach DSH right now.", "我现在连不上 DSH。"},
	{companion.ErrNoModel, "I have no model to answer with. `companion doctor` says what to set.", "我还没有可用的模型，`companion doctor` 会说明怎么设置。"},
	{model.ErrUnreachable, "I can't reach my model right now.", "我现在连不上模型。"},
}

func excuse(err error, language lang.Lang) string {
	for _, e := range excuses {
		if errors.Is(err, e.cause) {
			return language.Pick(e.english, e.chinese)
		}
	}
	return language.Pick("Something went wrong, so I have no answer. `companion doctor` may say why.", "出了点问题，没能回答。可以用 `companion doctor` 查一下。")
}
