// Run: go mod init example && go get github.com/a2aproject/a2a-go/v2@v2.7.0 && go run -mod=mod a2a-go-0.3-errors-are-plain-text.go

// The JSON-RPC handler for 0.3 sends its errors as text/plain.
package main

import (
	"context"
	"fmt"
	"iter"
	"net/http/httptest"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
)

func execute(_ context.Context, _ *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		yield(a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart("Hello")), nil)
	}
}

func main() {
	handler := a2asrv.NewHandler(a2asrv.AgentExecutorFunc(execute))
	body := `{"jsonrpc": "2.0", "id": 1, "method": "tasks/get", "params": {"id": "unknown"}}`
	request := httptest.NewRequest("POST", "/", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	response := httptest.NewRecorder()
	a2av0.NewJSONRPCHandler(handler).ServeHTTP(response, request)

	fmt.Println("expected: application/json")
	fmt.Println("got:", response.Header().Get("Content-Type"))
}

// Output:
// expected: application/json
// got: text/plain; charset=utf-8
