// Run: go mod init example && go get github.com/a2aproject/a2a-go/v2@v2.7.0 && go run -mod=mod a2a-go-does-not-split-extensions.go

// A comma-separated A2A-Extensions header is taken for one URI.
package main

import (
	"context"
	"fmt"
	"iter"
	"net/http/httptest"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
)

var requested []string

func execute(ctx context.Context, _ *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		extensions, _ := a2asrv.ExtensionsFrom(ctx)
		requested = extensions.RequestedURIs()
		yield(a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart("Hello")), nil)
	}
}

func main() {
	handler := a2asrv.NewHandler(a2asrv.AgentExecutorFunc(execute))
	body := `{"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message":
		{"messageId": "m1", "role": "ROLE_USER", "parts": [{"text": "Hi"}]}}}`
	request := httptest.NewRequest("POST", "/", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("A2A-Version", "1.0")
	request.Header.Set("A2A-Extensions", "urn:one,urn:two")
	response := httptest.NewRecorder()
	a2asrv.NewJSONRPCHandler(handler).ServeHTTP(response, request)

	fmt.Println(`expected: ["urn:one" "urn:two"]`)
	fmt.Printf("got: %q\n", requested)
}

// Output:
// expected: ["urn:one" "urn:two"]
// got: ["urn:one,urn:two"]
