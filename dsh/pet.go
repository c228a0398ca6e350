package dsh

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/internal/client"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/memory"
)

// The names under which DSH knows the pet's model.
const (
	petProvider    = "pet-llm"
	oldPetProvider = "pet-brain"
	petModel       = "xi"
)

// What dsh-pet sends besides the user's words.
const (
	whisperOpening = client.PetWhisper
	pictureNote    = "\n\n[配图]"
)

// dsh-pet gives up on a chat after 60 seconds and on a whisper after 30.
const (
	chatLimit    = 50 * time.Second
	whisperLimit = 25 * time.Second
)

// PetOptions configures a [Pet]. A nil *PetOptions means all defaults.
type PetOptions struct {
	// Workspace is the folder whose memory, default persona and notes the pet shares. If empty, it has the global memory.
	Workspace string
	Global    bool // use the global memory even with a Workspace

	// Session has a DSH session in Workspace answer, in place of the engine's model. DSH is sought at URL, then through Link.
	Session bool
	URL     string // DSH's address, or its start-up link with the token
	Link    *Link

	CardTokens int          // the size of the memory card; if 0, 3000
	Language   string       // such as "zh"; a message in Chinese is answered so in any case
	Logger     *slog.Logger // if nil, nothing is logged
}

// A Pet answers dsh-pet, the desktop pet. Make its [Pet.Chat] a server's [server.Backend.Chat], and
// give the pet a token for [Pet.View] with [Home.InstallPet]. It is safe for concurrent use.
type Pet struct {
	engine func() *companion.Engine
	store  *memory.Store
	owner  string
	opts   PetOptions

	mu   sync.Mutex             // held during a refresh
	card atomic.Pointer[string] // nil until the notes have been read

	busy   *semaphore.Weighted // held while the session is in use, and so guards queued
	queued *queuedPrompt
}

// NewPet returns the pet of one owner. The engine must have [Host] among its hosts, or it takes
// the pet's whispers for the user's words. Answering through a session needs a store.
func NewPet(engine func() *companion.Engine, store *memory.Store, owner string, opts *PetOptions) *Pet {
	p := &Pet{engine: engine, store: store, owner: owner, opts: *cmp.Or(opts, &PetOptions{}), busy: semaphore.NewWeighted(1)}
	o := &p.opts
	o.Link, o.CardTokens, o.Logger = cmp.Or(o.Link, new(Link)), cmp.Or(o.CardTokens, 3000), redact.Logger(o.Logger)
	return p
}

// View returns what the pet may read, and where it writes.
func (p *Pet) View() memory.View {
	scope := memory.Scope{Owner: p.owner}
	if p.opts.Workspace != "" && !p.opts.Global {
		scope.Pool = memory.WorkspacePool(WorkspaceID(p.opts.Workspace))
	}
	return token.PetView(scope)
}

// Chat answers a request for the model "xi" that is made in [Pet.View], and hands any other to the engine.
//
// Of the pet's request it takes only the newest message, and it emits nothing, since the pet shows only whole
// replies. A failure is answered with a short line that says so, in time for the pet to show it.
func (p *Pet) Chat(ctx context.Context, in companion.Input, emit func(model.Delta) error) (*companion.Reply, error) {
	view, req := p.View(), in.Request
	if req == nil || len(req.Messages) == 0 || req.Model != petModel || in.View == nil || in.View.Key() != view.Key() {
		return p.engine().Chat(ctx, in, emit)
	}
	newest := req.Messages[len(req.Messages)-1]
	if len(req.Tools) > 0 || (Host{}).SideCall(req) {
		return nil, &server.Error{Status: http.StatusBadRequest, Code: "pet_only", Message: errLoop.Error()}
	}
	text, pictures, withPictures := strings.Cut(newest.Content(), pictureNote)
	if newest.Role != model.User || plain.Blank(text) {
		return nil, fmt.Errorf("%w: the last message must be the user's text", companion.ErrInvalid)
	}
	if withPictures {
		pictures = strings.TrimSpace(pictureNote + pictures)
	}
	language, limit := lang.FromTag(p.opts.Language), chatLimit
	if strings.HasPrefix(text, whisperOpening) {
		limit = whisperLimit
	} else if lang.Of(text) == lang.Chinese {
		language = lang.Chinese
	}
	limited, cancel := context.WithTimeoutCause(ctx, limit, errSlow)
	defer cancel()

	said := companion.Input{View: &view, Workspace: WorkspaceID(p.opts.Workspace), Text: text}
	var reply *companion.Reply
	var err error
	if p.opts.Session {
		reply, err = p.throughSession(limited, said, pictures, digest(fmt.Sprint(req.Messages)))
	} else {
		said.System = plain.Paragraphs(p.directSystem(), pictures)
		reply, err = p.engine().Chat(limited, said, nil)
	}
	if err == nil || ctx.Err() != nil {
		return reply, err
	}
	err = cmp.Or(context.Cause(limited), err)
	p.opts.Logger.WarnContext(ctx, "the pet got no answer", "why", err)
	line := excuse(err, language)
	return &companion.Reply{Text: line, Response: textResponse(line)}, nil
}

func textResponse(text string) *model.Response {
	return &model.Response{Message: model.Message{Role: model.Assistant, Text: text}, Finish: model.FinishStop}
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func (p *Pet) pick(english, chinese string) string {
	return lang.FromTag(p.opts.Language).Pick(english, chinese)
}

// bubbleRule tells the model where its words go.
func (p *Pet) bubbleRule() string {
	return p.pick("Here you speak as a desktop pet, in a small speech bubble. Answer in one to three short sentences of plain text, in the user's language.",
		"你现在以桌宠的身份在一个小气泡里说话。请用对方的语言回答，一到三句短句，纯文本。")
}
