package main

// The workarounds that variants apply. The stack as shipped has none.

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/a2aproject/a2a-go/v2/a2asrv/push"
)

// remedy: assume-version

// assumeVersion wraps the SDK's HTTP handler.
func assumeVersion(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Values(a2a.SvcParamVersion) == nil {
			r.Header.Set(a2a.SvcParamVersion, string(a2a.Version))
		}
		next.ServeHTTP(w, r)
	})
}

// end of remedy

// remedy: split-extensions

// splitExtensions wraps the SDK's HTTP handler.
func splitExtensions(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lists := r.Header.Values(a2a.SvcParamExtensions)
		r.Header.Del(a2a.SvcParamExtensions)
		for _, list := range lists {
			for uri := range strings.SplitSeq(list, ",") {
				r.Header.Add(a2a.SvcParamExtensions, strings.TrimSpace(uri))
			}
		}
		next.ServeHTTP(w, r)
	})
}

// end of remedy

// remedy: drop-patch

// dropPatch wraps the SDK's HTTP handler.
func dropPatch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if numbers := strings.Split(r.Header.Get(a2a.SvcParamVersion), "."); len(numbers) == 3 {
			r.Header.Set(a2a.SvcParamVersion, numbers[0]+"."+numbers[1])
		}
		next.ServeHTTP(w, r)
	})
}

// end of remedy

// remedy: legacy-json-errors

// jsonByDefault wraps a2av0.NewJSONRPCHandler. A stream sets its own type.
func jsonByDefault(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		next.ServeHTTP(w, r)
	})
}

// end of remedy

// remedy: cache-card

// cacheable wraps the card's handler. Give the card a new version whenever it changes.
func cacheable(next http.Handler, card *a2a.AgentCard) http.Handler {
	etag := `"` + card.Version + `"`
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=300")
		w.Header().Set("ETag", etag)
		if r.Header.Get("If-None-Match") == etag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// end of remedy

// remedy: config-not-found

// configNotFound is for a2asrv.WithCallInterceptors.
type configNotFound struct {
	a2asrv.PassthroughCallInterceptor
}

func (configNotFound) After(_ context.Context, _ *a2asrv.CallContext, response *a2asrv.Response) error {
	if errors.Is(response.Err, push.ErrPushConfigNotFound) {
		return fmt.Errorf("%w: %w", a2a.ErrTaskNotFound, response.Err)
	}
	return nil
}

// end of remedy
