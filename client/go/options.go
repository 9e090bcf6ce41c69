package mortise

import (
	"context"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
)

// Options say where the daemon is, and how long to wait for it. A field that is not set comes from
// its environment variable, or else has its default.
type Options struct {
	// Address is "unix:PATH", or "HOST:PORT" for mutual TLS. MORTISE_ADDRESS.
	Address string

	// The PEM files for mutual TLS: MORTISE_SERVER_CA, MORTISE_CLIENT_CERT and MORTISE_CLIENT_KEY.
	// Each new connection reads them again, and so finds a renewal.
	ServerCAFile, ClientCertFile, ClientKeyFile string
	// ServerName is the name in the daemon's certificate, if not the address's host.
	// MORTISE_SERVER_NAME.
	ServerName string

	// For a context without a deadline: how long a call that changes nothing may take (30 s), and
	// any other (10 min).
	Timeout, SlowTimeout time.Duration
	// ReconnectTimeout is how long a call waits for a daemon that is not there (5 s). If it is
	// negative, the call fails at once.
	ReconnectTimeout time.Duration
}

const longestSocketPath = 107

func setIfZero[T comparable](field *T, value T) {
	var zero T
	if *field == zero {
		*field = value
	}
}

func (o Options) withDefaults() Options {
	setIfZero(&o.Address, os.Getenv("MORTISE_ADDRESS"))
	setIfZero(&o.Address, "unix:/run/mortise/mortise.sock")
	setIfZero(&o.ServerCAFile, os.Getenv("MORTISE_SERVER_CA"))
	setIfZero(&o.ClientCertFile, os.Getenv("MORTISE_CLIENT_CERT"))
	setIfZero(&o.ClientKeyFile, os.Getenv("MORTISE_CLIENT_KEY"))
	setIfZero(&o.ServerName, os.Getenv("MORTISE_SERVER_NAME"))
	setIfZero(&o.Timeout, 30*time.Second)
	setIfZero(&o.SlowTimeout, 10*time.Minute)
	setIfZero(&o.ReconnectTimeout, 5*time.Second)
	return o
}

func (c *Client) dial() (err error) {
	o := c.options
	network, address, authority := "unix", strings.TrimPrefix(o.Address, "unix:"), "localhost"
	security := insecure.NewCredentials()
	if address == o.Address || address == "" {
		if authority, err = o.tlsServerName(); err != nil {
			return err
		}
		if c.files, err = newTLSFiles(o); err != nil {
			return err
		}
		network, security = "tcp", c.files
	} else if len(address) > longestSocketPath {
		return invalidf("the socket's path is longer than %d bytes: make a link to %s",
			longestSocketPath, address)
	}
	// With a dialer of our own, gRPC neither parses the address as a URL nor looks for a proxy.
	c.resolver = manual.NewBuilderWithScheme("mortise")
	c.resolver.InitialState(c.unusedAddress())
	c.connection, err = grpc.NewClient("mortise:///mortised",
		grpc.WithResolvers(c.resolver),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			connection, err := new(net.Dialer).DialContext(ctx, network, address)
			c.lastDial.Store(&err)
			return connection, err
		}),
		grpc.WithAuthority(authority),
		grpc.WithTransportCredentials(security),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64<<20)),
		// The daemon takes a ping every 5 s.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{
			Time: 10 * time.Second, Timeout: o.pingTimeout(), PermitWithoutStream: true,
		}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: pause, Multiplier: 2, MaxDelay: 5 * pause},
			MinConnectTimeout: o.Timeout,
		}))
	return err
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
func (c *Client) unusedAddress() resolver.State {
	name := "mortised-" + strconv.FormatUint(c.addresses.Add(1), 10)
	return resolver.State{Addresses: []resolver.Address{{Addr: name}}}
}

func (o Options) tlsServerName() (string, error) {
	host, port, _ := net.SplitHostPort(o.Address)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "" {
		return "", invalidf("the address %q is neither unix:PATH nor HOST:PORT", o.Address)
	}
	if o.ServerCAFile == "" || o.ClientCertFile == "" || o.ClientKeyFile == "" {
		return "", invalidf("%s needs mutual TLS: name the daemon's CA, a client certificate and "+
			"its key (MORTISE_SERVER_CA, MORTISE_CLIENT_CERT, MORTISE_CLIENT_KEY)", o.Address)
	}
	setIfZero(&o.ServerName, host)
	return o.ServerName, nil
}
