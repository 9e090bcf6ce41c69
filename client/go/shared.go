package mortise

import (
	"context"
	"encoding/binary"
	"net"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
)

// Half of the daemon's default for limits.calls_per_connection. Further calls wait here.
const callsInFlight = 128

// sharedLine carries many calls at once. One goroutine writes it and another reads it, so a large
// request never holds up a reply, and a caller can leave at any time.
type sharedLine struct {
	line   *line
	places chan struct{} // One for each call that has no RESULT yet.
	ready  chan struct{} // Wakes the writer.
	ended  chan struct{}
	cause  error // Set before ended is closed.

	mutex  sync.Mutex
	lastID uint32
	calls  map[uint32]*sharedCall
	queue  []outgoing
}

type sharedCall struct {
	id     uint32
	result chan frame
	sent   bool // Whether all of it may have been written. The line's mutex guards it.
}

type outgoing struct {
	data []byte
	call *sharedCall // Nil for a CANCEL.
}

func (t *local) callShared(ctx context.Context, deadline time.Time, path string, request, response proto.Message) *failure {
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	s, f := t.sharedLine(ctx, deadline)
	if f != nil {
		return f
	}
	select {
	case s.places <- struct{}{}:
	case <-s.ended:
		return t.unanswered(ctx, s.cause, false)
	case <-ctx.Done():
		return t.unanswered(ctx, nil, false)
	}
	data, f := encodeCall(nil, path, request, deadline)
	if f != nil {
		<-s.places
		return f
	}
	call := s.begin(data)
	var cause error
	select {
	case result := <-call.result:
		return decodeResult(result, response)
	case <-s.ended:
		cause = s.cause
	case <-ctx.Done():
	}
	if len(call.result) > 0 {
		return decodeResult(<-call.result, response)
	}
	return t.unanswered(ctx, cause, s.abandon(call))
}

func (t *local) liveSharedLine() *sharedLine {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.shared
}

func (t *local) sharedLine(ctx context.Context, deadline time.Time) (*sharedLine, *failure) {
	if s := t.liveSharedLine(); s != nil {
		return s, nil
	}
	select {
	case t.dialling <- struct{}{}:
		defer func() { <-t.dialling }()
	case <-ctx.Done():
		return nil, t.unanswered(ctx, nil, false)
	}
	if s := t.liveSharedLine(); s != nil {
		return s, nil
	}
	l, f := t.dial(ctx, deadline)
	if f != nil {
		return nil, f
	}
	s := &sharedLine{
		line:   l,
		places: make(chan struct{}, callsInFlight),
		ready:  make(chan struct{}, 1),
		ended:  make(chan struct{}),
		calls:  map[uint32]*sharedCall{},
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.shared = s
	go t.serve(s)
	return s, nil
}

// serve ends the line only after its writer has stopped, so that each call knows if it was sent.
func (t *local) serve(s *sharedLine) {
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		s.write(stop)
		close(stopped)
	}()
	s.cause = s.read()
	t.mutex.Lock()
	t.shared = nil
	t.mutex.Unlock()
	t.hangUp(s.line)
	close(stop)
	<-stopped
	close(s.ended)
}

func (s *sharedLine) begin(data []byte) *sharedCall {
	call := &sharedCall{result: make(chan frame, 1)}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for call.id == 0 || s.calls[call.id] != nil {
		s.lastID++
		call.id = s.lastID
	}
	binary.BigEndian.PutUint32(data[4:], call.id)
	s.calls[call.id] = call
	s.enqueue(outgoing{data, call})
	return call
}

func (s *sharedLine) enqueue(next outgoing) {
	s.queue = append(s.queue, next)
	select {
	case s.ready <- struct{}{}:
	default:
	}
}

// abandon takes back or cancels a call, and tells whether it may have been sent.
func (s *sharedLine) abandon(call *sharedCall) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for i, waiting := range s.queue {
		if waiting.call == call {
			s.queue = append(s.queue[:i], s.queue[i+1:]...)
			s.forget(call.id)
			return false
		}
	}
	s.enqueue(outgoing{data: appendHead(nil, kindCancel, call.id, "", 0, time.Time{})})
	return call.sent
}

func (s *sharedLine) forget(id uint32) *sharedCall {
	call := s.calls[id]
	if call != nil {
		delete(s.calls, id)
		<-s.places
	}
	return call
}

// write sends all that is waiting in one system call.
func (s *sharedLine) write(stop <-chan struct{}) {
	for {
		select {
		case <-s.ready:
		case <-stop:
			return
		}
		s.mutex.Lock()
		batch := s.queue
		s.queue = nil
		buffers := make(net.Buffers, len(batch))
		for i, next := range batch {
			if buffers[i] = next.data; next.call != nil {
				next.call.sent = true
			}
		}
		s.mutex.Unlock()
		if written, err := buffers.WriteTo(s.line.socket); err != nil {
			s.mutex.Lock()
			for _, next := range batch {
				if written -= int64(len(next.data)); written < 0 && next.call != nil {
					next.call.sent = false
				}
			}
			s.mutex.Unlock()
			s.line.socket.(*net.UnixConn).CloseRead() // The reader ends after what has come.
			return
		}
	}
}

func (s *sharedLine) read() error {
	for {
		result, err := readFrame(s.line.reader)
		if err != nil {
			return err
		}
		s.mutex.Lock()
		call := s.forget(result.id)
		s.mutex.Unlock()
		if call == nil || result.kind != kindResult {
			return errUnexpectedFrame
		}
		borrowed := result.payload
		result.payload = append([]byte(nil), borrowed...)
		wiped(borrowed)
		call.result <- result
	}
}
