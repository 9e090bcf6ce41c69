package mortise

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
)

const (
	longestSocketPath = 107
	mostLines         = 4
	keptOutputSize    = 64 << 10
)

// local is the transport on a Unix socket. A call has a line to itself, which its own goroutine
// writes and reads. Calls that find every line busy share one more, and each stream has its own.
type local struct {
	address, path string
	dialling      chan struct{} // Held while the shared line is made.

	mutex  sync.Mutex
	idle   []*line
	lines  int // Idle, busy or being made.
	shared *sharedLine
	open   map[*line]struct{} // Of every kind. Nil once closed.
}

func newLocal(address, path string) (*local, error) {
	if len(path) > longestSocketPath {
		return nil, invalidf("the socket's path is longer than %d bytes: make a link to %s", longestSocketPath, path)
	}
	return &local{address: address, path: path, dialling: make(chan struct{}, 1), open: map[*line]struct{}{}}, nil
}

func (t *local) close() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for l := range t.open {
		l.socket.Close()
	}
	t.open, t.idle = nil, nil
	return nil
}

func (t *local) isClosed() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.open == nil
}

func (t *local) dial(ctx context.Context, deadline time.Time) (*line, *failure) {
	if t.isClosed() {
		return nil, t.unanswered(ctx, net.ErrClosed, false)
	}
	socket, err := net.Dial("unix", t.path) // It connects or fails at once.
	switch {
	case errors.Is(err, syscall.EAGAIN):
		return nil, certain(errorf(codes.ResourceExhausted, "OVERLOADED", "too many connections are waiting at %s", t.address))
	case errors.Is(err, fs.ErrPermission):
		return nil, certain(errorf(codes.PermissionDenied, "SOCKET_DENIED",
			"this user may not open %s: join its group, and check the folders above it", t.address))
	case err != nil:
		return nil, notConnected(t.address, err, err.Error())
	}
	l := newLine(socket)
	t.mutex.Lock()
	if t.open == nil {
		socket.Close()
	} else {
		t.open[l] = struct{}{}
	}
	t.mutex.Unlock()

	l.limit(ctx, deadline)
	if err = l.greet(t.address); err == nil {
		l.limit(nil, time.Time{})
		return l, nil
	}
	t.hangUp(l)
	if refusal, ok := err.(*Error); ok {
		return nil, certain(refusal)
	}
	if f := t.unanswered(ctx, err, false); f.Code != codes.Unavailable {
		return nil, f
	}
	return nil, notConnected(t.address, nil, err.Error())
}

// hangUp also cancels the line's calls.
func (t *local) hangUp(l *line) {
	l.socket.Close()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	delete(t.open, l)
}

// unanswered is the failure of a call that an error of its connection or context has ended.
func (t *local) unanswered(ctx context.Context, cause error, sent bool) *failure {
	switch {
	case ctx.Err() == context.Canceled:
		return &failure{Error: errorf(codes.Canceled, "", "%v", ctx.Err()), inDoubt: sent}
	case ctx.Err() != nil || errors.Is(cause, os.ErrDeadlineExceeded):
		return late(t.address, sent)
	case t.isClosed():
		return &failure{Error: errorf(codes.Canceled, "", "the client is closed"), inDoubt: sent}
	}
	f := broken(t.address, cause.Error(), sent)
	f.hasOtherConnection = !sent
	return f
}

// take gives an idle line, or else leave to make one. Either must be given back.
func (t *local) take() (l *line, allowed bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if last := len(t.idle) - 1; last >= 0 {
		l, t.idle = t.idle[last], t.idle[:last]
		return l, true
	}
	if t.lines >= mostLines {
		return nil, false
	}
	t.lines++
	return nil, true
}

// giveBack takes nil for a line that has ended.
func (t *local) giveBack(l *line) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if l == nil {
		t.lines--
	} else {
		t.idle = append(t.idle, l)
	}
}

func (t *local) dropIdle() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, l := range t.idle {
		l.socket.Close()
		delete(t.open, l)
	}
	t.lines -= len(t.idle)
	t.idle = nil
}

func (t *local) call(ctx context.Context, deadline time.Time, path string, request, response proto.Message) *failure {
	if ctx.Err() != nil {
		return t.unanswered(ctx, nil, false)
	}
	l, allowed := t.take()
	if !allowed {
		return t.callShared(ctx, deadline, path, request, response)
	}
	var f *failure
	if l == nil {
		if l, f = t.dial(ctx, deadline); f != nil {
			t.giveBack(nil)
			return f
		}
	}
	data, f := encodeCall(l.output, path, request, deadline)
	if f != nil {
		t.giveBack(l)
		return f
	}
	l.limit(ctx, deadline)
	var result frame
	err := l.write(data)
	sent := err == nil
	if cap(data) <= keptOutputSize {
		l.output = wiped(data)
	}
	if sent {
		result, err = l.readResult()
	}
	if err != nil {
		t.hangUp(l)
		t.giveBack(nil)
		if f = t.unanswered(ctx, err, sent); f.Code == codes.Unavailable {
			t.dropIdle() // They lead to the same daemon.
		}
		return f
	}
	f = decodeResult(result, response)
	l.ctx = nil
	t.giveBack(l)
	return f
}

// wiped keeps a request or reply, which may be secret, from lingering in a line's buffers.
func wiped(buffer []byte) []byte {
	for i := range buffer {
		buffer[i] = 0
	}
	return buffer[:0]
}

// encodeCall makes a CALL with the id 1.
func encodeCall(room []byte, path string, request proto.Message, deadline time.Time) ([]byte, *failure) {
	size := proto.Size(request)
	if total := headerSize + len(path) + size; total > cap(room) {
		room = make([]byte, 0, total)
	}
	head := appendHead(room, kindCall, 1, path, size, deadline)
	data, err := proto.MarshalOptions{UseCachedSize: true}.MarshalAppend(head, request)
	if err != nil {
		return nil, certain(badRequest(err))
	}
	return data, nil
}

func badRequest(cause error) *Error {
	return errorf(codes.Internal, "", "the request cannot be encoded: %v", cause)
}

func decodeResult(result frame, response proto.Message) *failure {
	if result.failure != nil {
		return certain(result.failure)
	}
	defer wiped(result.payload)
	if err := proto.Unmarshal(result.payload, response); err != nil {
		return certain(errorf(codes.Internal, "", "the reply is malformed: %v", err))
	}
	return nil
}

type localStream struct {
	transport *local
	ctx       context.Context
	line      *line
}

func (t *local) openStream(ctx context.Context, patience time.Time, path string) (rawStream, *failure) {
	l, f := t.dial(ctx, patience)
	if f != nil {
		t.dropIdle() // They may be what leaves no room.
		return nil, f
	}
	deadline, _ := ctx.Deadline()
	if err := l.write(appendHead(nil, kindOpen, 1, path, 0, deadline)); err != nil {
		t.hangUp(l)
		return nil, t.unanswered(ctx, err, false)
	}
	go func() {
		<-ctx.Done()
		t.hangUp(l)
	}()
	return &localStream{t, ctx, l}, nil
}

func (s *localStream) send(request []byte) error {
	frame := net.Buffers{appendHead(nil, kindMessage, 1, "", len(request), time.Time{}), request}
	if _, err := frame.WriteTo(s.line.socket); err != nil {
		return io.EOF
	}
	return nil
}

// If the write fails, receive says why.
func (s *localStream) closeSend() { _ = s.line.write(appendHead(nil, kindEnd, 1, "", 0, time.Time{})) }

func (s *localStream) receive(response proto.Message) (bool, *failure) {
	message, err := readFrame(s.line.reader)
	if err == nil && message.id != 1 {
		err = errUnexpectedFrame
	}
	if err != nil {
		return false, s.transport.unanswered(s.ctx, err, true)
	}
	f := decodeResult(message, response)
	return f == nil && message.kind == kindMessage, f
}
