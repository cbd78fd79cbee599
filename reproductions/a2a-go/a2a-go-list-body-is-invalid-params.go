// Run: go mod init example && go get github.com/a2aproject/a2a-go/v2@v2.7.0 && go run -mod=mod a2a-go-list-body-is-invalid-params.go

// A JSON-RPC body that is not a Request object gets -32602 in place of -32600.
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
	body := "[]"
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
	fmt.Println("expected: error -32600")
	if reply.Error.Code == 0 {
		fmt.Println("got: no error")
	} else {
		fmt.Printf("got: error %d, %s\n", reply.Error.Code, reply.Error.Message)
	}
}

// Output:
// expected: error -32600
// got: error -32602, invalid params: json: cannot unmarshal array into Go value of type jsonrpc.ServerRequest
