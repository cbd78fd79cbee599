package main

// This client's end of the driver protocol: JSON lines on standard input and output.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
)

// A call holds the parameters of any operation.
type call struct {
	access
	CardURL        string `json:"card_url"`
	Messages       []struct{ Parts []*a2a.Part }
	TaskID         a2a.TaskID `json:"task_id"`
	Push           *a2a.PushConfig
	Extensions     []string
	Streaming      bool
	Binding        a2a.TransportProtocol
	Timeout        seconds // For the SDK's own timeout setting.
	DefaultTimeout bool    `json:"default_timeout"` // The SDK's timeouts stay as its vendor ships them.
	Deadline       seconds // When the driver stops waiting for an SDK that hangs.
	Options        struct {
		Compat      bool
		NoRedirects bool `json:"no_redirects"`
		SameOrigin  bool `json:"same_origin"`
		ErrorBodies bool `json:"error_bodies"`
	}
}

type seconds float64

func (s seconds) duration() time.Duration { return time.Duration(s * seconds(time.Second)) }

type timedEvent struct {
	Seconds float64            `json:"seconds"`
	Event   a2a.StreamResponse `json:"event"`
}

type sdkError struct {
	Type     string   `json:"type"`
	Message  string   `json:"message"`
	Causes   []string `json:"causes,omitempty"`
	InDriver bool     `json:"in_driver,omitempty"`
}

// A turn is what the caller's code received for one message.
type turn struct {
	Seconds float64        `json:"seconds"`
	Events  []timedEvent   `json:"events,omitempty"`
	Card    *a2a.AgentCard `json:"card,omitempty"`
	Error   *sdkError      `json:"error,omitempty"`
	Hung    bool           `json:"hung,omitempty"`
}

// A transcript gathers the turns of one call. An SDK that hangs may still be writing to it.
type transcript struct {
	mutex   sync.Mutex
	started time.Time
	current turn
	turns   []turn
}

func (t *transcript) event(event a2a.Event) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.current.Events = append(t.current.Events, timedEvent{time.Since(t.started).Seconds(), a2a.StreamResponse{Event: event}})
}

// result records what one of the SDK's methods returned, and passes its error on.
func (t *transcript) result(event a2a.Event, err error) error {
	if err == nil {
		t.event(event)
	}
	return err
}

func (t *transcript) card(card *a2a.AgentCard) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.current.Card = card
}

// endTurn returns the turns so far.
func (t *transcript) endTurn(failure *sdkError, hung bool) []turn {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.current.Seconds, t.current.Error, t.current.Hung = time.Since(t.started).Seconds(), failure, hung
	t.turns, t.current, t.started = append(t.turns, t.current), turn{}, time.Now()
	return slices.Clone(t.turns)
}

func describe(err error) *sdkError {
	if err == nil {
		return nil
	}
	described := &sdkError{Type: fmt.Sprintf("%T", err), Message: err.Error()}
	for cause := errors.Unwrap(err); cause != nil; cause = errors.Unwrap(cause) {
		described.Causes = append(described.Causes, fmt.Sprintf("%T: %v", cause, cause))
	}
	return described
}

// sdkPanicked is called while recovering. It reports whether the SDK's code is nearer to the panic than ours.
func sdkPanicked() bool {
	callers := make([]uintptr, 128)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for panicking := false; ; {
		frame, more := frames.Next()
		if panicking && strings.HasPrefix(frame.Function, sdkModule) {
			return true
		}
		if !more || panicking && strings.HasPrefix(frame.Function, "main.") {
			return false
		}
		panicking = panicking || frame.Function == "runtime.gopanic"
	}
}

// An operation uses a fresh SDK client, and returns the SDK's error.
type operation func(context.Context, call, *transcript) error

func observe(perform operation, call call) []turn {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	seen := &transcript{started: time.Now()}
	finished := make(chan *sdkError, 1)
	go func() {
		defer func() {
			if value := recover(); value != nil {
				finished <- &sdkError{Type: "panic", Message: fmt.Sprint(value), InDriver: !sdkPanicked()}
			}
		}()
		finished <- describe(perform(ctx, call, seen))
	}()
	select {
	case failure := <-finished:
		return seen.endTurn(failure, false)
	case <-time.After(call.Deadline.duration()):
		return seen.endTurn(nil, true)
	}
}

type request struct {
	ID     int
	Op     string
	Params json.RawMessage
}

func (r request) result(operations map[string]operation) (json.RawMessage, error) {
	perform, known := operations[r.Op]
	if !known {
		return nil, fmt.Errorf("unknown operation %s", r.Op)
	}
	call := call{Binding: a2a.TransportProtocolJSONRPC, Timeout: 30, Deadline: 60}
	if err := json.Unmarshal(r.Params, &call); err != nil {
		return nil, err
	}
	turns := observe(perform, call)
	if r.Op == "call" {
		return json.Marshal(map[string]any{"turns": turns})
	}
	return json.Marshal(turns[0])
}

// drive answers the harness's requests, side by side, until standard input closes.
func drive(stack string, operations map[string]operation) error {
	var writing sync.Mutex
	replies := json.NewEncoder(os.Stdout)
	write := func(reply map[string]any) {
		writing.Lock()
		defer writing.Unlock()
		replies.Encode(reply)
	}
	write(map[string]any{"protocol": 1, "stack": stack, "versions": versions()})
	requests := json.NewDecoder(os.Stdin)
	for {
		var next request
		if err := requests.Decode(&next); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		go func() {
			if result, err := next.result(operations); err != nil {
				write(map[string]any{"id": next.ID, "problem": err.Error()})
			} else {
				write(map[string]any{"id": next.ID, "result": result})
			}
		}()
	}
}
