// Run: go mod init example && go get github.com/a2aproject/a2a-go/v2@v2.7.0 && go run -mod=mod a2a-go-continued-stream-omits-the-task.go

// With an executor that follows the documented template, a stream that continues a task does not begin with the Task.
package main

import (
	"context"
	"fmt"
	"iter"
	"log"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
)

// As in the documentation of AgentExecutor, the task is yielded only if none is stored.
func execute(_ context.Context, execCtx *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		if execCtx.StoredTask == nil && !yield(a2a.NewSubmittedTask(execCtx, execCtx.Message), nil) {
			return
		}
		if yield(a2a.NewStatusUpdateEvent(execCtx, a2a.TaskStateWorking, nil), nil) {
			yield(a2a.NewStatusUpdateEvent(execCtx, a2a.TaskStateInputRequired, nil), nil)
		}
	}
}

func main() {
	handler := a2asrv.NewHandler(a2asrv.AgentExecutorFunc(execute))
	message := a2a.NewMessage(a2a.MessageRoleUser, a2a.NewTextPart("Hi"))
	task, err := handler.SendMessage(context.Background(), &a2a.SendMessageRequest{Message: message})
	if err != nil {
		log.Fatal(err)
	}

	reply := a2a.NewMessageForTask(a2a.MessageRoleUser, task, a2a.NewTextPart("Go on"))
	for event, err := range handler.SendStreamingMessage(context.Background(), &a2a.SendMessageRequest{Message: reply}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("expected: *a2a.Task first")
		fmt.Printf("got: %T first\n", event)
		break
	}
}

// Output:
// expected: *a2a.Task first
// got: *a2a.TaskStatusUpdateEvent first
