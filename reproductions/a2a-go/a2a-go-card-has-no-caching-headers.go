// Run: go mod init example && go get github.com/a2aproject/a2a-go/v2@v2.7.0 && go run -mod=mod a2a-go-card-has-no-caching-headers.go

// The agent card is served with neither Cache-Control nor ETag.
package main

import (
	"fmt"
	"net/http/httptest"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
)

func main() {
	handler := a2asrv.NewStaticAgentCardHandler(&a2a.AgentCard{Name: "Agent", Version: "1.0.0"})
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest("GET", a2asrv.WellKnownAgentCardPath, nil))

	header := response.Header()
	fmt.Println("expected: HTTP 200 with a Cache-Control and an ETag")
	fmt.Printf("got: HTTP %d with Cache-Control %q and ETag %q\n", response.Code, header.Get("Cache-Control"), header.Get("ETag"))
}

// Output:
// expected: HTTP 200 with a Cache-Control and an ETag
// got: HTTP 200 with Cache-Control "" and ETag ""
