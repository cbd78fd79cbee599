package main

// The workarounds that variants apply. The stack as shipped has none.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/a2aproject/a2a-go/v2/a2a"
)

// remedy: error-bodies

// errorBodies is the Transport of the http.Client for a2aclient.WithJSONRPCTransport.
// It gives a JSON-RPC error the status 200, so that the SDK reads it.
type errorBodies struct{ http.RoundTripper }

func (e errorBodies) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := e.RoundTripper.RoundTrip(request)
	if err != nil || response.StatusCode < 400 || request.Method != http.MethodPost {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if err != nil {
		return nil, err
	}
	var reply struct{ JSONRPC, Error any }
	if json.Unmarshal(body, &reply) == nil && reply.JSONRPC == "2.0" && reply.Error != nil {
		response.StatusCode = http.StatusOK
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// end of remedy

// remedy: same-origin

// requireSameOrigin goes between resolving the card and a2aclient.NewFromCard.
func requireSameOrigin(card *a2a.AgentCard, cardURL string) error {
	home, err := url.Parse(cardURL)
	if err != nil {
		return err
	}
	for _, each := range card.SupportedInterfaces {
		if at, err := url.Parse(each.URL); err != nil || at.Scheme != home.Scheme || at.Host != home.Host {
			return fmt.Errorf("refused a card that names another origin: %s", each.URL)
		}
	}
	return nil
}

// end of remedy
