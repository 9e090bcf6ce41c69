package mortise

import (
	"context"
	"io"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
)

// rawStream is one try of a stream. Cancelling its context frees it.
type rawStream interface {
	// send returns io.EOF if the stream has ended.
	send(request []byte) error
	closeSend()
	// receive gives false and no failure at a good end.
	receive(response proto.Message) (bool, *failure)
}

// Stream is a long-lived call. One goroutine may send while another receives. To free it, cancel
// its context, or receive until an error.
//
// The daemon answers in order, and does nothing with a request that it refuses as OVERLOADED, or
// with any after it. So Recv then opens a new stream, which goes on from that request.
type Stream[Request, Response any] struct {
	ctx    context.Context
	client *Client
	path   string

	// Only Recv uses these.
	cancel  context.CancelFunc // Of raw.
	refused *attempts          // Since the last answer.
	end     error

	sending sync.Mutex // Guards writes to raw, its replacement, and the two flags.
	raw     rawStream
	closed  bool // By CloseSend.
	ended   bool

	mutex      sync.Mutex
	unanswered [][]byte
	resuming   bool
}

func openStream[Request, Response any](ctx context.Context, c *Client, path string) (*Stream[Request, Response], error) {
	s := &Stream[Request, Response]{ctx: ctx, client: c, path: path}
	tries := c.newAttempts(ctx, healthCheck)
	if err := s.open(&tries); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Stream[Request, Response]) open(tries *attempts) error {
	for {
		ctx, cancel := context.WithCancel(s.ctx)
		raw, f := s.client.transport.openStream(ctx, tries.deadline, s.path)
		if f == nil {
			s.raw, s.cancel = raw, cancel
			return nil
		}
		cancel()
		if err := tries.pauseAfter(s.ctx, f); err != nil {
			return err
		}
	}
}

// Send returns [io.EOF] if the stream has ended. Recv then says why.
func (s *Stream[Request, Response]) Send(request *Request) error {
	data, err := proto.Marshal(any(request).(proto.Message))
	if err != nil {
		return badRequest(err)
	}
	s.sending.Lock()
	defer s.sending.Unlock()
	if s.ended {
		return io.EOF
	}
	if s.closed {
		return errorf(codes.Internal, "", "Send was called after CloseSend")
	}
	s.mutex.Lock()
	s.unanswered = append(s.unanswered, data)
	s.mutex.Unlock()
	if err := s.raw.send(data); err != nil && !s.isResuming() {
		return err
	}
	return nil
}

// isResuming tells whether Recv has ended the try in order to make another.
func (s *Stream[Request, Response]) isResuming() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.resuming
}

// CloseSend says that no request will follow.
func (s *Stream[Request, Response]) CloseSend() error {
	s.sending.Lock()
	defer s.sending.Unlock()
	if !s.closed {
		s.closed = true
		s.raw.closeSend()
	}
	return nil
}

// Recv returns the next response, or [io.EOF] after the last.
func (s *Stream[Request, Response]) Recv() (*Response, error) {
	for s.end == nil {
		response := new(Response)
		more, f := s.raw.receive(any(response).(proto.Message))
		s.mutex.Lock()
		if more && len(s.unanswered) > 0 {
			s.unanswered[0], s.unanswered = nil, s.unanswered[1:]
		}
		s.resuming = f != nil && f.isOverloaded()
		s.mutex.Unlock()
		if more {
			s.refused = nil
			return response, nil
		}

		s.cancel() // Frees a Send that is blocked.
		s.sending.Lock()
		if s.end = s.reopenAfter(f); s.end == nil {
			s.resuming = false // No Send can look while sending is held.
			go s.resend()      // While this goroutine reads.
		} else {
			s.ended = true
			s.sending.Unlock()
		}
	}
	return nil, s.end
}

func (s *Stream[Request, Response]) reopenAfter(f *failure) error {
	if f == nil {
		return io.EOF
	}
	if !f.isOverloaded() {
		return f.forChange()
	}
	if s.refused == nil {
		tries := s.client.newAttempts(s.ctx, healthCheck)
		s.refused = &tries
	}
	if err := s.refused.pauseAfter(s.ctx, f); err != nil {
		return err
	}
	return s.open(s.refused)
}

// resend takes over the lock on sending.
func (s *Stream[Request, Response]) resend() {
	defer s.sending.Unlock()
	s.mutex.Lock()
	requests := append([][]byte(nil), s.unanswered...)
	s.mutex.Unlock()
	for _, request := range requests {
		if s.raw.send(request) != nil {
			return // Recv finds out why.
		}
	}
	if s.closed {
		s.raw.closeSend()
	}
}
