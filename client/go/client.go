// Package mortise is the client of Mortise, a software HSM.
//
// [Client] has a method for each call of the API, whose messages are in [mortise/mortisev1].
// [Signer] and [Decrypter] offer stored keys to crypto/tls, crypto/x509 and their like.
package mortise

//go:generate go run ./internal/generate

import (
	"context"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"mortise/mortisev1"
)

// method says how one request is sent, as the options of its call declare.
type method struct {
	path       string
	repeatable bool // A lost reply may be asked for again.
	slow       bool
}

var healthCheck = method{path: grpc_health_v1.Health_Check_FullMethodName, repeatable: true}

// transport makes one try of a call, or of opening a stream.
type transport interface {
	call(ctx context.Context, deadline time.Time, path string, request, response proto.Message) *failure
	// The stream lasts as long as the context, and patience bounds only its start.
	openStream(ctx context.Context, patience time.Time, path string) (rawStream, *failure)
	close() error
}

// Client serves any number of goroutines. It connects at the first call, and again when a
// connection breaks.
type Client struct {
	options   Options
	transport transport
}

// New checks the options, but does not connect yet.
func New(options Options) (_ *Client, err error) {
	client := &Client{options: options.withDefaults()}
	address := client.options.Address
	if path := strings.TrimPrefix(address, "unix:"); path != address && path != "" {
		client.transport, err = newLocal(address, path)
	} else {
		client.transport, err = newRemote(client.options)
	}
	if err != nil {
		return nil, err
	}
	return client, nil
}

// Close ends the connections and the calls on them.
func (c *Client) Close() error { return c.transport.close() }

// Key refers to whichever version of a key is primary.
func Key(name string) *mortisev1.KeyRef { return &mortisev1.KeyRef{Name: name} }

// CheckHealth fails unless the daemon is serving.
func (c *Client) CheckHealth(ctx context.Context) error {
	health, err := call[grpc_health_v1.HealthCheckResponse](ctx, c, healthCheck, &grpc_health_v1.HealthCheckRequest{})
	if err == nil && health.Status != grpc_health_v1.HealthCheckResponse_SERVING {
		return errorf(codes.Unavailable, "NOT_SERVING", "the daemon is running but not serving: see its log")
	}
	return err
}

func call[Response any](ctx context.Context, c *Client, how method, request proto.Message) (*Response, error) {
	response := new(Response)
	tries := c.newAttempts(ctx, how)
	for {
		f := c.transport.call(ctx, tries.deadline, how.path, request, any(response).(proto.Message))
		if f == nil {
			return accepted(response)
		}
		if err := tries.pauseAfter(ctx, f); err != nil {
			return nil, err
		}
	}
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
