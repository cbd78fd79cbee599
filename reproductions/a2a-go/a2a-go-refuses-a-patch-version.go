// Run: go mod init example && go get github.com/a2aproject/a2a-go/v2@v2.7.0 && go run -mod=mod a2a-go-refuses-a-patch-version.go

// The server refuses an A2A-Version that has a patch number.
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
)

func execute(_ context.Context, _ *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		yield(a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart("Hello")), nil)
	}
}

func main() {
	handler := a2asrv.NewHandler(a2asrv.AgentExecutorFunc(execute))
	body := `{"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message":
		{"messageId": "m1", "role": "ROLE_USER", "parts": [{"text": "Hi"}]}}}`
	request := httptest.NewRequest("POST", "/", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("A2A-Version", "1.0.1")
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
	fmt.Println("expected: no error")
	if reply.Error.Code == 0 {
		fmt.Println("got: no error")
	} else {
		fmt.Printf("got: error %d, %s\n", reply.Error.Code, reply.Error.Message)
	}
}

// Output:
// expected: no error
// got: error -32009, this version is not supported: requested "1.0.1", served "1.0"
