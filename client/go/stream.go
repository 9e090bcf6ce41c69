package mortise

import (
	"context"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/peer"
)

// Stream is a long-lived call. One goroutine may send while another receives. To free it, cancel
// its context, or receive until an error.
type Stream[Request, Response any] struct {
	ctx    context.Context
	client *Client
	stream grpc.ClientStream
}

func openStream[Request, Response any](ctx context.Context, c *Client, path string) (*Stream[Request, Response], error) {
	if _, err := c.health(ctx); err != nil { // Waits for a daemon that is restarting.
		return nil, err
	}
	stream, err := c.connection.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, path)
	if err != nil {
		return nil, c.translate(ctx, err, nil, false, false)
	}
	return &Stream[Request, Response]{ctx, c, stream}, nil
}

// Send returns [io.EOF] if the stream has ended. Recv then says why.
func (s *Stream[Request, Response]) Send(request *Request) error { return s.stream.SendMsg(request) }

// CloseSend says that no request will follow.
func (s *Stream[Request, Response]) CloseSend() error { return s.stream.CloseSend() }

// Recv returns the next response, or [io.EOF] after the last.
func (s *Stream[Request, Response]) Recv() (*Response, error) {
	response := new(Response)
	switch err := s.stream.RecvMsg(response); err {
	case nil:
		return response, nil
	case io.EOF:
		return nil, err
	default:
		failure := s.client.translate(s.ctx, err, s.stream.Trailer(), true, false)
		if server, known := peer.FromContext(s.stream.Context()); known {
			s.client.reconnectIfRenewed(failure, server) // For the next stream.
		}
		return nil, failure
	}
}
