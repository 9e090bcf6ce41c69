package mortise

// The client against a stand-in for the daemon, which misbehaves as each test tells it.

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	v1 "mortise/mortisev1"
)

var background = context.Background()

func encoded(kind byte, id uint32, status byte, name string, payload []byte) []byte {
	data := append(appendHead(nil, kind, id, name, len(payload), time.Time{}), payload...)
	data[9] = status
	binary.BigEndian.PutUint16(data[10:], uint16(len(name)))
	return data
}

func success(id uint32) []byte    { return encoded(kindResult, id, 0, "", nil) }
func overloaded(id uint32) []byte { return encoded(kindResult, id, 8, "OVERLOADED", []byte("busy")) }

// client is the stand-in's end of a connection. Its script ends when a read fails.
type client struct{ net.Conn }

func (c client) take(size int) []byte {
	data := make([]byte, size)
	if _, err := io.ReadFull(c, data); err != nil {
		runtime.Goexit()
	}
	return data
}

func (c client) next() frame {
	header := c.take(headerSize)
	c.take(int(header[11]))
	return frame{kind: header[8], id: binary.BigEndian.Uint32(header[4:]), payload: c.take(int(binary.BigEndian.Uint32(header)))}
}

func (c client) greet(answer func(uint32) []byte) {
	c.take(len(greeting))
	c.Write(append([]byte(greeting), answer(c.next().id)...))
}

// standIn runs the script for each connection, and then closes that.
func standIn(t *testing.T, reconnectTimeout time.Duration, script func(client)) *Client {
	folder, _ := os.MkdirTemp("", "")
	path := filepath.Join(folder, "a b%41?.sock")
	listener, err := net.Listen("unix", path)
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer connection.Close()
				script(client{connection})
			}()
		}
	}()
	hsm, _ := New(Options{Address: "unix:" + path, ReconnectTimeout: reconnectTimeout})
	t.Cleanup(func() {
		hsm.Close()
		listener.Close()
		os.RemoveAll(folder)
	})
	if strings.Contains(t.Name(), "/shared") {
		hsm.transport.(*local).lines = mostLines
	}
	return hsm
}

func onBothLines(t *testing.T, test func(*testing.T)) {
	t.Run("own", test)
	t.Run("shared", test)
}

func rotate(ctx context.Context, hsm *Client) error {
	_, err := hsm.RotateKey(ctx, &v1.RotateKeyRequest{})
	return err
}

func firstOfStream(hsm *Client) error {
	stream, err := hsm.Pipeline(background)
	if err == nil {
		_, err = stream.Recv()
	}
	return err
}

func want(t *testing.T, err error, code codes.Code, reason, words string) {
	t.Helper()
	if got, ok := err.(*Error); !ok || got.Code != code || got.Reason != reason || !strings.Contains(got.Message, words) {
		t.Errorf("got %#v, want %v, %q and %q", err, code, reason, words)
	}
}

var badReplies = []struct {
	data      []byte
	complaint string
}{
	{nil, "EOF"},
	{success(1)[:9], "EOF"},
	{encoded(kindResult, 1, 0, "", make([]byte, 9))[:20], "EOF"},
	{encoded(kindResult, 1, 0, "", make([]byte, 99_999))[:20], "EOF"},
	{appendHead(nil, kindResult, 1, "", longestPayload+1, time.Time{}), "too long"},
	{encoded(kindResult, 1, 5, strings.Repeat("x", 256), nil), "too long"},
	{encoded(7, 1, 0, "", nil), "unknown form"},
	{encoded(kindCall, 1, 0, "", nil), "unknown form"},
	{encoded(kindResult, 1, 0, "x", nil), "unknown form"},
	{success(9), "no call waits"},
	{encoded(kindResult, 0, 3, "BAD_FRAME", []byte("why")), "why"},
}

func TestBadReplies(t *testing.T) {
	onBothLines(t, func(t *testing.T) {
		for _, each := range badReplies {
			reply := each.data
			hsm := standIn(t, -1, func(c client) {
				c.greet(success)
				c.next()
				c.Write(reply)
			})
			want(t, rotate(background, hsm), codes.Unavailable, "OUTCOME_UNKNOWN", each.complaint)
			want(t, firstOfStream(hsm), codes.Unavailable, "OUTCOME_UNKNOWN", each.complaint)
		}
	})
}

// How the bytes are cut into reads makes no difference.
func FuzzReadFrame(f *testing.F) {
	f.Add(overloaded(1))
	for _, each := range badReplies {
		f.Add(each.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		whole, wholeErr := readFrame(bufio.NewReader(bytes.NewReader(data)))
		cut, cutErr := readFrame(bufio.NewReaderSize(iotest.OneByteReader(bytes.NewReader(data)), headerSize))
		if (wholeErr == nil) != (cutErr == nil) || whole.id != cut.id || !bytes.Equal(whole.payload, cut.payload) {
			t.Error(whole, wholeErr, cut, cutErr)
		}
	})
}

func TestAnotherRelease(t *testing.T) {
	answering := func(data string) *Client { return standIn(t, -1, func(c client) { c.Write([]byte(data)) }) }
	http2 := answering("\x00\x00\x00\x04\x00\x00\x00\x00\x00")
	want(t, rotate(background, http2), codes.FailedPrecondition, "WRONG_VERSION", "older than this client: upgrade")
	want(t, firstOfStream(http2), codes.FailedPrecondition, "WRONG_VERSION", "older")
	want(t, rotate(background, answering("")), codes.Unavailable, "CONNECTION_FAILED", "older than this client, upgrade")
	want(t, rotate(background, answering("MORTISE\x02")), codes.FailedPrecondition, "WRONG_VERSION", "newer")
}

func TestOnlyASafeOrUnsentCallIsSentAgain(t *testing.T) {
	var calls atomic.Int32
	closed := make(chan struct{}, 9)
	hsm := standIn(t, time.Minute, func(c client) {
		c.greet(success)
		if id := c.next().id; calls.Add(1) > 3 {
			c.Write(success(id))
			c.Close()
			closed <- struct{}{}
		}
	})
	want(t, rotate(background, hsm), codes.Unavailable, "OUTCOME_UNKNOWN", "")
	agree := &v1.AgreeRequest{StoreAs: "derived"}
	batch := &v1.BatchRequest{Operations: []*v1.Operation{{Request: &v1.Operation_Agree{Agree: agree}}}}
	_, err := hsm.Batch(background, batch)
	want(t, err, codes.Unavailable, "OUTCOME_UNKNOWN", "")
	agree.StoreAs = ""
	if _, err = hsm.Batch(background, batch); err != nil {
		t.Fatal(err)
	}
	<-closed
	if err = rotate(background, hsm); err != nil || calls.Load() != 5 {
		t.Error(err, calls.Load())
	}
}

func TestAnyCallBacksOffUntilItsDeadline(t *testing.T) {
	onBothLines(t, func(t *testing.T) {
		var connections, calls atomic.Int32
		hsm := standIn(t, -1, func(c client) {
			if connections.Add(1) <= 2 {
				c.greet(overloaded)
				return
			}
			for c.greet(success); ; {
				if id := c.next().id; calls.Add(1) == 4 {
					c.Write(success(id))
				} else {
					c.Write(overloaded(id))
				}
			}
		})
		if err := rotate(background, hsm); err != nil {
			t.Error(err)
		}
		ctx, cancel := context.WithTimeout(background, time.Second)
		defer cancel()
		want(t, rotate(ctx, hsm), codes.ResourceExhausted, "OVERLOADED", "busy")
	})
}

func TestARefusedStreamGoesOnFromItsFirstUnansweredRequest(t *testing.T) {
	hsm := standIn(t, -1, func(c client) { // Answers one request, with a result for each operation.
		c.greet(success)
		c.next()
		var request v1.PipelineRequest
		if next := c.next(); next.kind == kindEnd {
			c.Write(success(1))
		} else if proto.Unmarshal(next.payload, &request) == nil {
			response, _ := proto.Marshal(&v1.PipelineResponse{Results: make([]*v1.Result, len(request.Operations))})
			c.Write(append(encoded(kindMessage, 1, 0, "", response), overloaded(1)...))
		}
		io.Copy(io.Discard, c)
	})
	stream, _ := hsm.Pipeline(background)
	go func() {
		for size := 0; size < 5; size++ {
			if err := stream.Send(&v1.PipelineRequest{Operations: make([]*v1.Operation, size)}); err != nil {
				t.Error(err)
			}
		}
		stream.CloseSend()
	}()
	for size := 0; size < 5; size++ {
		if response, err := stream.Recv(); err != nil || len(response.Results) != size {
			t.Fatal(response, err)
		}
	}
	if _, err := stream.Recv(); err != io.EOF {
		t.Error(err)
	}
}

func TestACallThatEndsEarlyIsCancelled(t *testing.T) {
	onBothLines(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(background)
		cancelled := make(chan struct{}, 9)
		hsm := standIn(t, -1, func(c client) {
			defer func() { cancelled <- struct{}{} }()
			c.greet(success)
			for c.next().kind != kindCancel || ctx.Err() == nil {
				cancel()
			}
			cancelled <- struct{}{}
			io.Copy(io.Discard, c)
		})
		want(t, rotate(ctx, hsm), codes.Canceled, "OUTCOME_UNKNOWN", "")
		<-cancelled
		hsm.options.Timeout = 50 * time.Millisecond
		if err := hsm.CheckHealth(background); !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
		hsm.Close()
		want(t, rotate(background, hsm), codes.Canceled, "", "closed")
	})
}

// The stand-in reads nothing while a reply is unread.
func TestManyGoroutinesUseFewConnectionsAndReadWhileTheyWrite(t *testing.T) {
	var connections atomic.Int32
	hsm := standIn(t, -1, func(c client) {
		connections.Add(1)
		for c.greet(success); ; {
			call, request := c.next(), new(v1.MacRequest)
			proto.Unmarshal(call.payload, request)
			response, _ := proto.Marshal(&v1.MacResponse{Mac: request.Message})
			c.Write(encoded(kindResult, call.id, 0, "", response))
		}
	})
	var group sync.WaitGroup
	for i := 0; i < 40; i++ {
		group.Add(1)
		go func(message []byte) {
			defer group.Done()
			if response, err := hsm.Mac(background, &v1.MacRequest{Message: message}); !bytes.Equal(response.GetMac(), message) {
				t.Error("another's reply, or", err)
			}
		}(bytes.Repeat([]byte{byte(i)}, 400_000))
	}
	group.Wait()
	if connections.Load() > mostLines+1 {
		t.Error(connections.Load())
	}
}
