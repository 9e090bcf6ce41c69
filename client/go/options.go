package mortise

import (
	"net"
	"os"
	"strconv"
	"time"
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
