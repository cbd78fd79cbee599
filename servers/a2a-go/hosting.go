package main

// This server's end of the harness's contract: its sites, its facts and its lifetime.

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"

	"github.com/a2aproject/a2a-go/v2/a2a"
)

// A site is one variant of the server, on a port of its own.
type site struct {
	Port        int
	PublicURL   string `json:"public_url"`
	Offers      []string
	GRPCPort    int    `json:"grpc_port"`
	GRPCAddress string `json:"grpc_address"`
	Options     struct {
		Versions        []a2a.ProtocolVersion
		AssumeVersion   bool `json:"assume_version"`
		SplitExtensions bool `json:"split_extensions"`
		Mended          bool
		JSONErrors      bool `json:"json_errors"`
		Unversioned     bool
	}
}

func (s site) offers(feature string) bool { return slices.Contains(s.Offers, feature) }

func listen(port int) (net.Listener, error) {
	return net.Listen("tcp4", net.JoinHostPort(os.Getenv("HOST"), strconv.Itoa(port)))
}

func facts(stack string, agent *script) http.HandlerFunc {
	return func(response http.ResponseWriter, _ *http.Request) {
		toolCalls, held := agent.soFar()
		response.Header().Set("Content-Type", "application/json")
		json.NewEncoder(response).Encode(map[string]any{
			"stack":      stack,
			"run":        os.Getenv("A2A_INTEROP_RUN"),
			"versions":   versions(),
			"model":      "scripted",
			"tool_calls": toolCalls,
			"held":       held,
		})
	}
}

// host serves each site that the harness asked for, until standard input closes.
func host(stack string, build func(site, *script) (http.Handler, error)) error {
	agent, err := loadScript(os.Getenv("A2A_INTEROP_SECRET"))
	if err != nil {
		return fmt.Errorf("kit/script.json: %w", err)
	}
	var sites []site
	if err := json.Unmarshal([]byte(os.Getenv("A2A_INTEROP_SITES")), &sites); err != nil {
		return fmt.Errorf("A2A_INTEROP_SITES: %w", err)
	}
	ended := make(chan error)
	for _, site := range sites {
		handler, err := build(site, agent)
		if err != nil {
			return err
		}
		mux := http.NewServeMux()
		mux.Handle("/", handler)
		mux.Handle("GET /interop/facts", facts(stack, agent))
		mux.HandleFunc("POST /interop/release/{key}", func(_ http.ResponseWriter, request *http.Request) {
			agent.release(request.PathValue("key"))
		})
		listener, err := listen(site.Port)
		if err != nil {
			return err
		}
		go func() { ended <- http.Serve(listener, mux) }()
	}
	go func() {
		_, err := io.Copy(io.Discard, os.Stdin)
		ended <- err
	}()
	return <-ended
}
