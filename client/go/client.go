// Package mortise is the client of Mortise, a software HSM.
//
// [Client] has a method for each call of the API, whose messages are in [mortise/mortisev1].
// [Signer] and [Decrypter] offer stored keys to crypto/tls, crypto/x509 and their like.
package mortise

//go:generate go run ./internal/generate

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"mortise/mortisev1"
)

const pause = 50 * time.Millisecond

// method says how one request is sent, as the options of its call declare.
type method struct {
	path       string
	repeatable bool // A lost reply may be asked for again.
	slow       bool
}

// Client is one connection, for any number of goroutines. It is made at the first call, and again
// when it breaks.
type Client struct {
	options    Options
	connection *grpc.ClientConn
	files      *tlsFiles // Nil on a Unix socket.
	resolver   *manual.Resolver
	addresses  atomic.Uint64
	lastDial   atomic.Pointer[error] // gRPC passes only its text on to a call.
}

// New checks the options, but does not connect yet.
func New(options Options) (*Client, error) {
	client := &Client{options: options.withDefaults()}
	if err := client.dial(); err != nil {
		return nil, err
	}
	return client, nil
}

// Close ends the connection and the calls on it.
func (c *Client) Close() error { return c.connection.Close() }

// Key refers to whichever version of a key is primary.
func Key(name string) *mortisev1.KeyRef { return &mortisev1.KeyRef{Name: name} }

// CheckHealth fails unless the daemon is serving.
func (c *Client) CheckHealth(ctx context.Context) error {
	health, err := c.health(ctx)
	if err == nil && health.Status != grpc_health_v1.HealthCheckResponse_SERVING {
		return errorf(codes.Unavailable, "NOT_SERVING", "the daemon is running but not serving: see its log")
	}
	return err
}

func (c *Client) health(ctx context.Context) (*grpc_health_v1.HealthCheckResponse, error) {
	check := method{path: grpc_health_v1.Health_Check_FullMethodName, repeatable: true}
	return call[grpc_health_v1.HealthCheckResponse](ctx, c, check, &grpc_health_v1.HealthCheckRequest{})
}

func call[Response any](ctx context.Context, c *Client, how method, request any) (*Response, error) {
	response := new(Response)
	if err := c.invoke(ctx, how, request, response); err != nil {
		return nil, err
	}
	return accepted(response)
}

func (c *Client) invoke(ctx context.Context, how method, request, response any) error {
	if _, limited := ctx.Deadline(); !limited {
		timeout := c.options.SlowTimeout
		if how.repeatable && !how.slow {
			timeout = c.options.Timeout
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	var giveUp time.Time
	renewed := false
	for {
		var trailer metadata.MD
		var server peer.Peer // Set only if the call reached a connection.
		err := c.connection.Invoke(ctx, how.path, request, response, grpc.Trailer(&trailer), grpc.Peer(&server))
		if err == nil {
			return nil
		}
		failure := c.translate(ctx, err, trailer, server.Addr != nil, how.repeatable)
		if !renewed && c.reconnectIfRenewed(failure, &server) {
			renewed = true
			continue
		}
		setIfZero(&giveUp, time.Now().Add(c.options.ReconnectTimeout))
		again := failure.Reason == "NO_DAEMON" || failure.Reason == "CONNECTION_FAILED" ||
			how.repeatable && failure.Reason == "STOPPING"
		deadline, _ := ctx.Deadline()
		if !again || time.Until(giveUp) < pause || time.Until(deadline) < 2*pause {
			return failure
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done(): // The next try says so.
		}
	}
}

// reconnectIfRenewed leaves a connection whose certificate the daemon has stopped trusting, if the
// files hold another. The daemon has then done nothing, so any call may be sent again.
func (c *Client) reconnectIfRenewed(failure *Error, server *peer.Peer) bool {
	session, isTLS := server.AuthInfo.(tlsSession)
	if !isTLS || failure.Reason != "UNTRUSTED_CERTIFICATE" || !c.files.renewedSince(session) {
		return false
	}
	session.replace.Do(func() { c.resolver.UpdateState(c.unusedAddress()) })
	return true
}

func (c *Client) translate(ctx context.Context, err error, trailer metadata.MD, sent, repeatable bool) *Error {
	code, detail, address := status.Code(err), status.Convert(err).Message(), c.options.Address
	if reason := trailer.Get("mortise-reason"); len(reason) > 0 {
		return &Error{code, reason[0], detail}
	}
	var failure *Error
	switch {
	case code == codes.Unavailable && !sent:
		if c.files != nil {
			detail = c.files.explain(detail)
		}
		return c.notConnected(detail)
	case code == codes.Unimplemented:
		return errorf(code, "", "the server at %s lacks this call: is it older?", address)
	case code == codes.DeadlineExceeded:
		failure = errorf(code, "", "no answer from %s in time", address)
	case code == codes.Canceled && (ctx.Err() != nil || !sent):
		failure = &Error{code, "", detail}
	case code == codes.Unavailable || code == codes.Canceled:
		failure = errorf(codes.Unavailable, "CONNECTION_FAILED", "the connection to %s broke (%s)", address, detail)
	default:
		return &Error{code, "", detail}
	}
	if sent && !repeatable {
		failure.Reason = "OUTCOME_UNKNOWN"
		failure.Message += "; a change may or may not have been made: look before you retry"
	}
	return failure
}

func (c *Client) notConnected(detail string) *Error {
	address := c.options.Address
	var cause error
	if last := c.lastDial.Load(); last != nil {
		cause = *last
	}
	switch {
	case errors.Is(cause, fs.ErrPermission) && c.files == nil:
		return errorf(codes.PermissionDenied, "SOCKET_DENIED",
			"this user may not open %s: join its group, and check the folders above it", address)
	case errors.Is(cause, fs.ErrNotExist), errors.Is(cause, syscall.ECONNREFUSED):
		return errorf(codes.Unavailable, "NO_DAEMON",
			"no daemon answers at %s: start mortised, or set MORTISE_ADDRESS to its address", address)
	}
	return errorf(codes.Unavailable, "CONNECTION_FAILED", "the connection to %s failed (%s)", address, detail)
}

func allPages[Request proto.Message, Page interface{ GetNextPageToken() string }, Item any](
	ctx context.Context, first Request,
	list func(context.Context, Request) (Page, error), items func(Page) []Item,
) ([]Item, error) {
	next := first.ProtoReflect().New()
	proto.Merge(next.Interface(), first)
	var found []Item
	for {
		page, err := list(ctx, next.Interface().(Request))
		if err != nil {
			return nil, err
		}
		found = append(found, items(page)...)
		if page.GetNextPageToken() == "" {
			return found, nil
		}
		next.Set(next.Descriptor().Fields().ByName("page_token"), protoreflect.ValueOfString(page.GetNextPageToken()))
	}
}
