package mortise

// The frames of docs/frames.md, and a connection that carries them.

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"time"

	"google.golang.org/grpc/codes"
)

const (
	greeting       = "MORTISE\x01"
	headerSize     = 16
	longestPayload = 4 << 20
	longestName    = 255

	// How often a call that waits on its own goroutine looks whether its context is cancelled.
	// Nearly all are answered sooner, and so need no second goroutine to watch it.
	cancelCheck = 10 * time.Millisecond
)

const (
	kindCall = 1 + iota
	kindOpen
	kindMessage
	kindEnd
	kindCancel
	kindResult
)

var errUnexpectedFrame = errors.New("the daemon sent a frame that no call waits for")

// appendHead adds a header and a name. A zero deadline is none.
func appendHead(to []byte, kind byte, id uint32, name string, payloadSize int, deadline time.Time) []byte {
	var timeout int64
	if !deadline.IsZero() {
		if timeout = time.Until(deadline).Milliseconds(); timeout < 1 {
			timeout = 1
		} else if timeout > math.MaxUint32 {
			timeout = math.MaxUint32
		}
	}
	to = binary.BigEndian.AppendUint32(to, uint32(payloadSize))
	to = binary.BigEndian.AppendUint32(to, id)
	to = append(to, kind, 0, 0, byte(len(name)))
	to = binary.BigEndian.AppendUint32(to, uint32(timeout))
	return append(to, name...)
}

// frame is a MESSAGE or a RESULT.
type frame struct {
	kind    byte
	id      uint32
	payload []byte
	failure *Error
}

// readFrame may leave the payload in the reader's buffer, where it lasts until the next read.
func readFrame(reader *bufio.Reader) (frame, error) {
	header, err := reader.Peek(headerSize)
	if err != nil {
		return frame{}, err
	}
	f := frame{kind: header[8], id: binary.BigEndian.Uint32(header[4:])}
	size, status := binary.BigEndian.Uint32(header), header[9]
	nameSize, timeout := int(binary.BigEndian.Uint16(header[10:])), binary.BigEndian.Uint32(header[12:])
	if size > longestPayload || nameSize > longestName {
		return frame{}, errors.New("the daemon sent a frame that is too long")
	}
	if timeout != 0 || nameSize != 0 && status == 0 || f.kind != kindResult && (f.kind != kindMessage || status != 0) {
		return frame{}, errors.New("the daemon sent a frame of an unknown form")
	}
	var whole []byte
	if total := headerSize + nameSize + int(size); total > reader.Size() {
		whole = make([]byte, total)
		_, err = io.ReadFull(reader, whole)
	} else if whole, err = reader.Peek(total); err == nil {
		_, err = reader.Discard(total)
	}
	if err != nil {
		return frame{}, err
	}
	f.payload = whole[headerSize+nameSize:]
	if f.id == 0 {
		return frame{}, fmt.Errorf("the daemon refused a frame: %s", f.payload)
	}
	if status != 0 {
		f.failure = &Error{codes.Code(status), string(whole[headerSize:][:nameSize]), string(f.payload)}
	}
	return f, nil
}

// line is a connection to the daemon's socket.
type line struct {
	socket net.Conn
	reader *bufio.Reader
	output []byte // Room for a small request, kept between calls.

	// What ends a wait. Both are zero while the line is shared, or is a stream's.
	ctx      context.Context
	deadline time.Time
	armed    time.Time // The socket's own deadline, which is no later.
}

func newLine(socket net.Conn) *line {
	l := &line{socket: socket}
	l.reader = bufio.NewReaderSize(l, 8<<10)
	return l
}

// limit makes reads and writes end with the context, or at the deadline.
func (l *line) limit(ctx context.Context, deadline time.Time) {
	l.ctx, l.deadline = ctx, deadline
	// Setting the socket's timer is dear, and one that comes too early only makes goesOn set it again.
	if next := l.nextCheck(); next.IsZero() || l.armed.IsZero() || l.armed.After(next) {
		l.arm(next)
	}
}

func (l *line) arm(at time.Time) error {
	l.armed = at
	return l.socket.SetDeadline(at)
}

func (l *line) nextCheck() time.Time {
	if l.ctx != nil && l.ctx.Done() != nil {
		if soon := time.Now().Add(cancelCheck); soon.Before(l.deadline) {
			return soon
		}
	}
	return l.deadline
}

// goesOn tells whether an error is only the time to look at the context, which has not ended.
func (l *line) goesOn(err error) bool {
	return err != nil && errors.Is(err, os.ErrDeadlineExceeded) && l.ctx.Err() == nil &&
		time.Now().Before(l.deadline) && l.arm(l.nextCheck()) == nil
}

func (l *line) Read(into []byte) (int, error) {
	for {
		if count, err := l.socket.Read(into); !l.goesOn(err) {
			return count, err
		}
	}
}

func (l *line) write(data []byte) error {
	for {
		count, err := l.socket.Write(data)
		if !l.goesOn(err) {
			return err
		}
		data = data[count:]
	}
}

// greet ends with a health check. A line carries no call until that is answered, so a daemon that
// is older, is stopping or has no room for the line never leaves the outcome of a change in doubt.
func (l *line) greet(address string) error {
	const upgrade = "upgrade mortised, or restart it if that is done"
	// If this fails, what the daemon sent before it closed says more.
	_ = l.write(appendHead([]byte(greeting), kindCall, 1, healthCheck.path, 0, time.Time{}))
	for i := range greeting {
		switch got, err := l.reader.ReadByte(); {
		case err != nil:
			return fmt.Errorf("%w, with no greeting. If the daemon is older than this client, %s", err, upgrade)
		case i == len(greeting)-1 && got > greeting[i]:
			return errorf(codes.FailedPrecondition, "WRONG_VERSION",
				"the daemon at %s is newer than this client: upgrade the client", address)
		case got != greeting[i]:
			return errorf(codes.FailedPrecondition, "WRONG_VERSION",
				"the daemon at %s is older than this client: %s", address, upgrade)
		}
	}
	answer, err := l.readResult()
	if err == nil && answer.failure.isOverloaded() {
		return answer.failure
	}
	return err
}

// readResult reads the answer to the line's only call.
func (l *line) readResult() (frame, error) {
	result, err := readFrame(l.reader)
	if err == nil && (result.id != 1 || result.kind != kindResult || l.reader.Buffered() > 0) {
		err = errUnexpectedFrame
	}
	return result, err
}
