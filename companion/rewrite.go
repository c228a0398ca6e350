package companion

import (
	"context"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/replyer"
	"github.com/companion-go/companion/internal/usage"
)

// A style is what the replyer needs of a turn.
type style struct {
	Voice       string          `json:"voice,omitempty"` // empty if the replyer is off
	Model       string          `json:"model,omitempty"`
	Message     string          `json:"message,omitempty"`
	Recent      []model.Message `json:"recent,omitempty"`
	Memories    []string        `json:"memories,omitempty"`
	Expressions []string        `json:"expressions,omitempty"`
	Tone        string          `json:"tone,omitempty"`
	Task        bool            `json:"task,omitempty"`
}

func (s style) wanted(req *model.Request) bool {
	return s.Voice != "" && replyer.Wanted(req, s.Message)
}

// rewrite turns a draft into what the persona would say. The answer's usage includes the draft's.
func (e *Engine) rewrite(ctx context.Context, x exchange, s style, req *model.Request, draft *model.Response,
	ranTools bool, emit func(string) error) (*model.Response, Stage, error) {
	began := e.opts.Now()
	m := e.model
	if m == nil {
		m = model.Func(func(context.Context, *model.Request, func(model.Delta) error) (*model.Response, error) {
			return nil, ErrNoModel
		})
	}
	result, err := replyer.Rewrite(ctx, m, replyer.Input{Request: req, Draft: draft, Message: s.Message, Voice: s.Voice,
		Recent: s.Recent, Memories: s.Memories, Expressions: s.Expressions, Tone: s.Tone, Task: s.Task, RanTools: ranTools, Model: s.Model}, emit)
	both, d := result.Usage, draft.Usage
	spent := model.Usage{Input: both.Input - d.Input, Cached: both.Cached - d.Cached, Output: both.Output - d.Output, Reasoning: both.Reasoning - d.Reasoning}
	if spent != (model.Usage{}) || result.Outcome != replyer.Passed && result.Err == nil {
		e.usage.Add(x.View.Scope.Owner, x.Time, usage.Replyer, spent)
	}
	if err != nil {
		return nil, Stage{}, err
	}
	stage := Stage{Name: "replyer", Status: OK, Reason: string(result.Reason), Took: e.opts.Now().Sub(began), Usage: spent}
	answer := *draft
	answer.Usage = both
	switch result.Outcome {
	case replyer.Passed:
		stage.Status = Skipped
		return &answer, stage, nil
	case replyer.FellBack:
		stage.Status = Degraded
		if result.Err != nil {
			stage.Reason += ": " + e.reason(result.Err, s.Message+draft.Message.Content())
		}
	}
	answer.Message.Text, answer.Message.Parts = result.Text, nil
	return &answer, stage, nil
}
