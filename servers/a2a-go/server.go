// Serves the scripted agent with a2a-go's handlers, on net/http and gRPC.
package main

import (
	"log"
	"net/http"
	"slices"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	legacygrpc "github.com/a2aproject/a2a-go/v2/a2agrpc/v0"
	a2agrpc "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/a2aproject/a2a-go/v2/a2asrv/push"
	"google.golang.org/grpc"
)

// Each of the SDK's handlers speaks one version, so 0.3 beside 1.0 needs a path of its own.
const legacyPath = "v0"

func cardOf(site site, agent *script) *a2a.AgentCard {
	card := agent.Card
	list := func(url string, binding a2a.TransportProtocol, version a2a.ProtocolVersion) {
		card.SupportedInterfaces = append(card.SupportedInterfaces,
			&a2a.AgentInterface{URL: url, ProtocolBinding: binding, ProtocolVersion: version})
	}
	list(site.PublicURL, a2a.TransportProtocolJSONRPC, site.Options.Versions[0])
	if len(site.Options.Versions) > 1 {
		list(site.PublicURL+legacyPath, a2a.TransportProtocolJSONRPC, a2av0.Version)
	}
	if site.offers("rest") {
		list(strings.TrimSuffix(site.PublicURL, "/"), a2a.TransportProtocolHTTPJSON, site.Options.Versions[0])
	}
	if site.offers("grpc") {
		list(site.GRPCAddress, a2a.TransportProtocolGRPC, site.Options.Versions[0])
	}
	card.Capabilities.PushNotifications = site.offers("push")
	card.Capabilities.ExtendedAgentCard = site.offers("extended-card")
	if site.offers("extensions") {
		card.Capabilities.Extensions = []a2a.AgentExtension{agent.Extension}
	}
	if site.Options.Unversioned {
		card.Version = ""
	}
	return &card
}

func handlerOptions(site site, card *a2a.AgentCard, agent *script) ([]a2asrv.RequestHandlerOption, error) {
	var options []a2asrv.RequestHandlerOption
	if site.offers("extended-card") {
		extended := *card
		extended.Skills = append(slices.Clone(card.Skills), agent.ExtendedSkill)
		options = append(options, a2asrv.WithExtendedAgentCard(&extended))
	}
	if site.offers("push") {
		// The harness's webhook has a private address, which the sender refuses by default.
		sender := push.NewHTTPPushSender(&push.HTTPSenderConfig{AllowPrivateNetworks: true})
		options = append(options, a2asrv.WithPushNotifications(push.NewInMemoryStore(), sender))
	}
	if site.Options.Mended {
		// remedy: enforce-card
		enforcer, err := a2asrv.NewAgentCardEnforcer(card)
		if err != nil {
			return nil, err
		}
		options = append(options, a2asrv.WithCallInterceptors(enforcer))
		// end of remedy
		options = append(options, a2asrv.WithCallInterceptors(configNotFound{}))
	}
	return options, nil
}

func serveGRPC(handler a2asrv.RequestHandler, site site) error {
	listener, err := listen(site.GRPCPort)
	if err != nil {
		return err
	}
	server := grpc.NewServer()
	if site.Options.Versions[0] == a2av0.Version {
		legacygrpc.NewHandler(handler).RegisterWith(server)
	} else {
		a2agrpc.NewHandler(handler).RegisterWith(server)
	}
	go func() { log.Fatal(server.Serve(listener)) }()
	return nil
}

func build(site site, agent *script) (http.Handler, error) {
	card := cardOf(site, agent)
	options, err := handlerOptions(site, card, agent)
	if err != nil {
		return nil, err
	}
	handler := a2asrv.NewHandler(newExecutor(site, agent), options...)
	jsonRPC, cardHandler := a2asrv.NewJSONRPCHandler(handler), a2asrv.NewStaticAgentCardHandler(card)
	rest, mux := a2asrv.NewRESTHandler(handler), http.NewServeMux()
	if slices.Contains(site.Options.Versions, a2av0.Version) {
		cardHandler = a2asrv.NewAgentCardHandler(a2av0.NewStaticAgentCardProducer(card))
		legacy := a2av0.NewJSONRPCHandler(handler)
		if site.Options.JSONErrors {
			legacy = jsonByDefault(legacy)
		}
		if len(site.Options.Versions) > 1 {
			mux.Handle("/"+legacyPath, legacy)
		} else {
			jsonRPC, rest = legacy, a2av0.NewRESTHandler(handler)
		}
	}
	if site.Options.Mended {
		cardHandler = cacheable(cardHandler, card)
	}
	mux.Handle("/{$}", jsonRPC)
	mux.Handle(a2asrv.WellKnownAgentCardPath, cardHandler)
	if site.offers("rest") {
		mux.Handle("/", rest)
	}
	if site.offers("grpc") {
		err = serveGRPC(handler, site)
	}
	return withMiddleware(site, mux), err
}

func withMiddleware(site site, handler http.Handler) http.Handler {
	if site.Options.AssumeVersion {
		handler = assumeVersion(handler)
	}
	if site.Options.SplitExtensions {
		handler = splitExtensions(handler)
	}
	if site.Options.Mended {
		handler = dropPatch(handler)
	}
	return handler
}

func main() {
	if err := host("a2a-go", build); err != nil {
		log.Fatal(err)
	}
}
