// Run: go mod init example && go get github.com/a2aproject/a2a-go/v2@v2.7.0 && go run -mod=mod a2a-go-delete-has-no-result.go

// The JSON-RPC response to DeleteTaskPushNotificationConfig has neither result nor error.
package main

import (
	"context"
	"fmt"
	"iter"
	"log"
	"net/http/httptest"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/a2aproject/a2a-go/v2/a2asrv/push"
)

func execute(_ context.Context, execCtx *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		if yield(a2a.NewSubmittedTask(execCtx, execCtx.Message), nil) {
			yield(a2a.NewStatusUpdateEvent(execCtx, a2a.TaskStateInputRequired, nil), nil)
		}
	}
}

func main() {
	handler := a2asrv.NewHandler(a2asrv.AgentExecutorFunc(execute),
		a2asrv.WithPushNotifications(push.NewInMemoryStore(), push.NewHTTPPushSender(nil)))
	message := a2a.NewMessage(a2a.MessageRoleUser, a2a.NewTextPart("Hi"))
	task, err := handler.SendMessage(context.Background(), &a2a.SendMessageRequest{Message: message})
	if err != nil {
		log.Fatal(err)
	}
	// The task makes no further update, so nothing is sent to this URL.
	config := &a2a.PushConfig{TaskID: task.TaskInfo().TaskID, ID: "c1", URL: "http://127.0.0.1/webhook"}
	if _, err := handler.CreateTaskPushConfig(context.Background(), config); err != nil {
		log.Fatal(err)
	}

	body := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "DeleteTaskPushNotificationConfig",
		"params": {"taskId": %q, "id": "c1"}}`, config.TaskID)
	request := httptest.NewRequest("POST", "/", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("A2A-Version", "1.0")
	response := httptest.NewRecorder()
	a2asrv.NewJSONRPCHandler(handler).ServeHTTP(response, request)

	fmt.Println(`expected: a response with a "result" member`)
	fmt.Println("got:", strings.TrimSpace(response.Body.String()))
}

// Output:
// expected: a response with a "result" member
// got: {"jsonrpc":"2.0","id":1}
