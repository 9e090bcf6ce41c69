package mortise

import (
	"context"
	"io"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// remote is the transport over TCP: gRPC with mutual TLS.
type remote struct {
	address    string
	connection *grpc.ClientConn
	files      *tlsFiles
	resolver   *manual.Resolver
	addresses  atomic.Uint64
	lastDial   atomic.Pointer[error] // gRPC passes only its text on to a call.
}

func newRemote(o Options) (*remote, error) {
	authority, err := o.tlsServerName()
	if err != nil {
		return nil, err
	}
	t := &remote{address: o.Address}
	if t.files, err = newTLSFiles(o); err != nil {
		return nil, err
	}
	// With a dialer of our own, gRPC neither parses the address as a URL nor looks for a proxy.
	t.resolver = manual.NewBuilderWithScheme("mortise")
	t.resolver.InitialState(t.unusedAddress())
	t.connection, err = grpc.NewClient("mortise:///mortised",
		grpc.WithResolvers(t.resolver),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			connection, err := new(net.Dialer).DialContext(ctx, "tcp", o.Address)
			t.lastDial.Store(&err)
			return connection, err
		}),
		grpc.WithAuthority(authority),
		grpc.WithTransportCredentials(t.files),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64<<20)),
		// The daemon takes a ping every 5 s.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{
			Time: 10 * time.Second, Timeout: o.pingTimeout(), PermitWithoutStream: true,
		}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: reconnectPause, Multiplier: 2, MaxDelay: 5 * reconnectPause},
			MinConnectTimeout: o.Timeout,
		}))
	return t, err
}

// On a slow link a ping waits behind a large request, so it gets as long as a call does.
func (o Options) pingTimeout() time.Duration {
	const shortest, longest = 10 * time.Second, 30 * time.Second
	switch {
	case o.Timeout < shortest:
		return shortest
	case o.Timeout > longest:
		return longest
	}
	return o.Timeout
}

// unusedAddress means nothing to our dialer. Given it, gRPC makes a new connection, and lets the
// calls on the old one finish.
func (t *remote) unusedAddress() resolver.State {
	name := "mortised-" + strconv.FormatUint(t.addresses.Add(1), 10)
	return resolver.State{Addresses: []resolver.Address{{Addr: name}}}
}

func (t *remote) close() error { return t.connection.Close() }

func (t *remote) call(ctx context.Context, deadline time.Time, path string, request, response proto.Message) *failure {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var trailer metadata.MD
	var server peer.Peer // Set only if the call reached a connection.
	err := t.connection.Invoke(ctx, path, request, response, grpc.Trailer(&trailer), grpc.Peer(&server))
	if err == nil {
		return nil
	}
	f := t.translate(ctx, err, trailer, server.Addr != nil)
	f.hasOtherConnection = t.reconnectIfRenewed(f, &server)
	return f
}

// reconnectIfRenewed leaves a connection whose certificate the daemon has stopped trusting, if the
// files hold another. The daemon has then done nothing, so any call may be sent again.
func (t *remote) reconnectIfRenewed(f *failure, server *peer.Peer) bool {
	session, isTLS := server.AuthInfo.(tlsSession)
	if !isTLS || f.Reason != "UNTRUSTED_CERTIFICATE" || !t.files.renewedSince(session) {
		return false
	}
	session.replace.Do(func() { t.resolver.UpdateState(t.unusedAddress()) })
	return true
}

func (t *remote) translate(ctx context.Context, err error, trailer metadata.MD, sent bool) *failure {
	code, detail := status.Code(err), status.Convert(err).Message()
	if reason := reasonIn(trailer); reason != "" {
		return certain(&Error{code, reason, detail})
	}
	switch {
	case code == codes.Unavailable && !sent:
		var cause error
		if last := t.lastDial.Load(); last != nil {
			cause = *last
		}
		return notConnected(t.address, cause, t.files.explain(detail))
	case code == codes.Unimplemented:
		return certain(errorf(code, "", "the server at %s lacks this call: is it older?", t.address))
	case code == codes.DeadlineExceeded:
		return late(t.address, sent)
	case code == codes.Canceled && (ctx.Err() != nil || !sent):
		return &failure{Error: &Error{code, "", detail}, inDoubt: sent}
	case code == codes.Unavailable || code == codes.Canceled:
		return broken(t.address, detail, sent)
	}
	return certain(&Error{code, "", detail})
}

func reasonIn(trailer metadata.MD) string {
	if reason := trailer.Get("mortise-reason"); len(reason) > 0 {
		return reason[0]
	}
	return ""
}

type remoteStream struct {
	transport *remote
	ctx       context.Context
	stream    grpc.ClientStream
}

func (t *remote) openStream(ctx context.Context, patience time.Time, path string) (rawStream, *failure) {
	// Shows that the daemon is there, and takes the connection.
	if f := t.call(ctx, patience, healthCheck.path, new(emptypb.Empty), new(emptypb.Empty)); f != nil {
		return nil, f
	}
	stream, err := t.connection.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, path)
	if err != nil {
		return nil, t.translate(ctx, err, nil, false)
	}
	return &remoteStream{t, ctx, stream}, nil
}

func (s *remoteStream) send(request []byte) error {
	encoded := new(emptypb.Empty)
	encoded.ProtoReflect().SetUnknown(request)
	err := s.stream.SendMsg(encoded)
	if err == io.EOF && reasonIn(s.stream.Trailer()) == "OVERLOADED" {
		return nil // The next try sends it.
	}
	return err
}

// If this fails, receive says why.
func (s *remoteStream) closeSend() { _ = s.stream.CloseSend() }

func (s *remoteStream) receive(response proto.Message) (bool, *failure) {
	err := s.stream.RecvMsg(response)
	if err == nil || err == io.EOF {
		return err == nil, nil
	}
	f := s.transport.translate(s.ctx, err, s.stream.Trailer(), true)
	if server, known := peer.FromContext(s.stream.Context()); known {
		s.transport.reconnectIfRenewed(f, server) // For the next stream.
	}
	return false, f
}
