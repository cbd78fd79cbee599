// Run: go mod init example && go get github.com/a2aproject/a2a-go/v2@v2.7.0 && go run -mod=mod a2a-go-0.3-rest-empties-an-unreadable-part.go

// The REST handler for 0.3 replaces a file that it cannot decode with an empty part, and reports success.
package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"iter"
	"net/http/httptest"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
)

var received any = "no call"

func execute(_ context.Context, execCtx *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		received = execCtx.Message.Parts[0].Content
		yield(a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart("Hello")), nil)
	}
}

func main() {
	handler := a2asrv.NewHandler(a2asrv.AgentExecutorFunc(execute))
	// Encoded once, as ProtoJSON encodes any bytes field.
	file := base64.StdEncoding.EncodeToString([]byte("%PDF-1.7"))
	body := fmt.Sprintf(`{"message": {"messageId": "m1", "role": "ROLE_USER",
		"content": [{"file": {"fileWithBytes": %q, "mimeType": "application/pdf"}}]}}`, file)
	request := httptest.NewRequest("POST", "/v1/message:send", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	response := httptest.NewRecorder()
	a2av0.NewRESTHandler(handler).ServeHTTP(response, request)

	fmt.Println("expected: the executor receives the file, or the request is refused")
	fmt.Printf("got: HTTP %d, and the executor received %v\n", response.Code, received)
}

// Output:
// expected: the executor receives the file, or the request is refused
// got: HTTP 200, and the executor received <nil>
