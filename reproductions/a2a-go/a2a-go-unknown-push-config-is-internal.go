// Run: go mod init example && go get github.com/a2aproject/a2a-go/v2@v2.7.0 && go run -mod=mod a2a-go-unknown-push-config-is-internal.go

// Getting a push config that does not exist gives an internal error in place of TaskNotFoundError.
package main

import (
	"context"
	"encoding/json"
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

	body := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "GetTaskPushNotificationConfig",
		"params": {"taskId": %q, "id": "unknown"}}`, task.TaskInfo().TaskID)
	request := httptest.NewRequest("POST", "/", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("A2A-Version", "1.0")
	response := httptest.NewRecorder()
	a2asrv.NewJSONRPCHandler(handler).ServeHTTP(response, request)

	var reply struct {
		Error struct {
			Code    int
			Message string
		}
	}
	if err := json.Unmarshal(response.Body.Bytes(), &reply); err != nil {
		log.Fatal(err)
	}
	fmt.Println("expected: error -32001")
	if reply.Error.Code == 0 {
		fmt.Println("got: no error")
	} else {
		fmt.Printf("got: error %d, %s\n", reply.Error.Code, reply.Error.Message)
	}
}

// Output:
// expected: error -32001
// got: error -32603, failed to get push config: push config not found
