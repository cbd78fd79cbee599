package main

import (
	"context"
	"net/http"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2aext"
	a2agrpc "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// What the SDK's own HTTP client has. The SDK does not export it.
const sdkTimeout = 3 * time.Minute

// connected gives `use` a client made from the agent's card, and a context with the caller's headers.
func connected(use func(context.Context, *a2aclient.Client, call, *transcript) error) operation {
	return func(ctx context.Context, call call, seen *transcript) error {
		timeout := call.Timeout.duration()
		if call.DefaultTimeout {
			timeout = sdkTimeout
		}
		httpClient, err := call.httpClient(timeout)
		if err != nil {
			return err
		}
		defer httpClient.CloseIdleConnections()
		if call.Options.NoRedirects {
			// remedy: no-redirects
			httpClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
			// end of remedy
		}
		card, err := resolveCard(ctx, call, httpClient)
		if err != nil {
			return err
		}
		if call.Options.SameOrigin {
			if err := requireSameOrigin(card, call.CardURL); err != nil {
				return err
			}
		}
		client, err := a2aclient.NewFromCard(ctx, card, clientOptions(call, httpClient)...)
		if err != nil {
			return err
		}
		defer client.Destroy()
		if call.Binding == a2a.TransportProtocolGRPC && !call.DefaultTimeout {
			// Over HTTP, the client's own timeout does this.
			var stop context.CancelFunc
			ctx, stop = context.WithTimeout(ctx, timeout)
			defer stop()
		}
		headers := a2aclient.ServiceParams{}
		for name, value := range call.Headers {
			headers.Append(name, value)
		}
		return use(a2aclient.AttachServiceParams(ctx, headers), client, call, seen)
	}
}

func resolveCard(ctx context.Context, call call, httpClient *http.Client) (*a2a.AgentCard, error) {
	if call.DefaultTimeout {
		httpClient = new(*httpClient)
		httpClient.Timeout = agentcard.DefaultResolver.Client.Timeout
	}
	resolver := agentcard.NewResolver(httpClient)
	if call.Options.Compat {
		resolver.CardParser = a2av0.NewAgentCardParser()
	}
	var headers []agentcard.ResolveOption
	for name, value := range call.Headers {
		headers = append(headers, agentcard.WithRequestHeader(name, value))
	}
	return resolver.Resolve(ctx, call.CardURL, headers...)
}

func clientOptions(call call, httpClient *http.Client) []a2aclient.FactoryOption {
	options := []a2aclient.FactoryOption{
		a2aclient.WithDefaultsDisabled(),
		a2aclient.WithCallInterceptors(a2aext.NewActivator(call.Extensions...)),
	}
	switch call.Binding {
	case a2a.TransportProtocolGRPC:
		return append(options, a2agrpc.WithGRPCTransport(grpc.WithTransportCredentials(insecure.NewCredentials())))
	case a2a.TransportProtocolHTTPJSON:
		return append(options, a2aclient.WithRESTTransport(httpClient))
	}
	if call.Options.ErrorBodies {
		httpClient = new(*httpClient)
		httpClient.Transport = errorBodies{httpClient.Transport}
	}
	if call.Options.Compat {
		options = append(options, a2av0.WithJSONRPCTransport(a2av0.JSONRPCTransportConfig{Client: httpClient}))
	}
	return append(options, a2aclient.WithJSONRPCTransport(httpClient))
}
