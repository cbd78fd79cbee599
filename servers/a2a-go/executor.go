package main

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
)

// scriptedExecutor is the scripted agent as an a2asrv.AgentExecutor.
type scriptedExecutor struct {
	script    *script
	taskFirst bool // Whether a continued task's events begin with the task.
	mutex     sync.Mutex
	prompts   map[string][]string // By context.
}

func newExecutor(site site, agent *script) *scriptedExecutor {
	return &scriptedExecutor{script: agent, taskFirst: site.Options.Mended, prompts: map[string][]string{}}
}

func (e *scriptedExecutor) Execute(ctx context.Context, execCtx *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		prompts, attachments := e.hear(ctx, execCtx)
		turn := e.script.next(prompts, attachments, "")
		if execCtx.StoredTask == nil {
			if turn.behaviour == "plain" || turn.behaviour == "fixed" {
				reply := a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart(turn.text()))
				reply.ContextID = execCtx.ContextID
				yield(reply, nil)
				return
			}
			if !yield(a2a.NewSubmittedTask(execCtx, execCtx.Message), nil) {
				return
			}
		}
		if e.taskFirst {
			// remedy: task-first
			if execCtx.StoredTask != nil {
				// A task that is yielded as waiting would end the execution.
				task := *execCtx.StoredTask
				task.Status = a2a.TaskStatus{State: a2a.TaskStateWorking, Timestamp: new(time.Now())}
				if !yield(&task, nil) {
					return
				}
			}
			// end of remedy
		}
		if !yield(a2a.NewStatusUpdateEvent(execCtx, a2a.TaskStateWorking, nil), nil) {
			return
		}
		for e.script.pause(ctx, turn) {
			if turn.Then != "call" {
				finish(execCtx, turn, yield)
				return
			}
			if len(turn.Say) > 0 && !yield(statusSaying(execCtx, a2a.TaskStateWorking, turn), nil) {
				return
			}
			turn = e.script.next(prompts, attachments, e.script.lookupCode(turn.argument))
		}
	}
}

func (e *scriptedExecutor) Cancel(_ context.Context, execCtx *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		yield(a2a.NewStatusUpdateEvent(execCtx, a2a.TaskStateCanceled, nil), nil)
	}
}

// hear adds the message's text to the prompts of its context, and describes what came with it.
func (e *scriptedExecutor) hear(ctx context.Context, execCtx *a2asrv.ExecutorContext) (prompts, attachments []string) {
	var texts []string
	for _, part := range execCtx.Message.Parts {
		if text, isText := part.Content.(a2a.Text); isText {
			texts = append(texts, string(text))
		} else {
			attachments = append(attachments, describePart(part))
		}
	}
	if extensions, ok := a2asrv.ExtensionsFrom(ctx); ok && extensions.Requested(&e.script.Extension) {
		extensions.Activate(&e.script.Extension)
		attachments = append(attachments, "extension "+e.script.Extension.URI)
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.prompts[execCtx.ContextID] = append(e.prompts[execCtx.ContextID], strings.Join(texts, "\n"))
	return slices.Clone(e.prompts[execCtx.ContextID]), attachments
}

func finish(execCtx *a2asrv.ExecutorContext, turn turn, yield func(a2a.Event, error) bool) {
	switch turn.Then {
	case "raise":
		yield(nil, errors.New(turn.text()))
	case "ask":
		yield(statusSaying(execCtx, a2a.TaskStateInputRequired, turn), nil)
	default:
		var parts []*a2a.Part
		for _, chunk := range turn.Say {
			parts = append(parts, a2a.NewTextPart(chunk))
		}
		parts = append(parts, turn.Parts...)
		for index, part := range parts {
			update := a2a.NewArtifactUpdateEvent(execCtx, "answer", part)
			update.Append, update.LastChunk = index > 0, index == len(parts)-1
			if !yield(update, nil) {
				return
			}
		}
		yield(a2a.NewStatusUpdateEvent(execCtx, a2a.TaskStateCompleted, nil), nil)
	}
}

func statusSaying(execCtx *a2asrv.ExecutorContext, state a2a.TaskState, turn turn) a2a.Event {
	message := a2a.NewMessageForTask(a2a.MessageRoleAgent, execCtx, a2a.NewTextPart(turn.text()))
	return a2a.NewStatusUpdateEvent(execCtx, state, message)
}
