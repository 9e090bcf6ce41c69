package mortise

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"sync"

	"google.golang.org/grpc/credentials"
)

// tlsFiles is gRPC's mutual TLS, with the files read again for each connection.
type tlsFiles struct {
	credentials.TransportCredentials // For all but the handshake.

	caPath, certificatePath, keyPath string

	mutex    sync.Mutex
	lastGood tlsMaterial
}

type tlsMaterial struct {
	roots *x509.CertPool
	pair  *tls.Certificate
	fault error // Why one of the two is older than its files.
}

// tlsSession is what a call can learn about its connection.
type tlsSession struct {
	credentials.TLSInfo
	presented *tls.Certificate
	replace   *sync.Once
}

func newTLSFiles(o Options) (*tlsFiles, error) {
	files := &tlsFiles{
		TransportCredentials: credentials.NewTLS(nil),
		caPath:               absolute(o.ServerCAFile),
		certificatePath:      absolute(o.ClientCertFile),
		keyPath:              absolute(o.ClientKeyFile),
	}
	material, err := files.refresh()
	if err == nil {
		err = material.fault
	}
	return files, err
}

// absolute makes a path outlast a change of folder.
func absolute(path string) string {
	if folder, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		return folder + string(filepath.Separator) + path // Join would shorten "link/..".
	}
	return path
}

func (f *tlsFiles) Clone() credentials.TransportCredentials { return f }

func (f *tlsFiles) ClientHandshake(ctx context.Context, authority string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	material, err := f.refresh()
	if err != nil {
		return nil, nil, errors.New(err.Error()) // gRPC takes no status from a handshake.
	}
	secured, info, err := credentials.NewTLS(&tls.Config{
		RootCAs:              material.roots,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return material.pair, nil },
	}).ClientHandshake(ctx, authority, raw)
	if err != nil {
		return nil, nil, err
	}
	return secured, tlsSession{info.(credentials.TLSInfo), material.pair, new(sync.Once)}, nil
}

// refresh reads the files again. Where a renewal is half written, or a file cannot be read, the last
// good CAs or the last good certificate and key stay. It fails only if the CA file holds something
// that a client would ignore, since that may be a restriction.
func (f *tlsFiles) refresh() (tlsMaterial, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	text, fault := readPEM(f.caPath)
	if fault == nil {
		roots, unwanted := parseCAs(text)
		switch {
		case roots == nil:
			fault = invalidf("%s holds no CA certificate in PEM, or one that is cut or damaged", f.caPath)
		case unwanted != "":
			return tlsMaterial{}, invalidf("%s has %s, which a client cannot honour: give it a file "+
				"with only CA certificates", f.caPath, unwanted)
		default:
			f.lastGood.roots = roots
		}
	}
	if pair, err := f.readPair(); err == nil {
		f.lastGood.pair = pair
	} else if fault == nil {
		fault = err
	}
	f.lastGood.fault = fault
	return f.lastGood, nil
}

// renewedSince tells whether the files hold another certificate than the session's.
func (f *tlsFiles) renewedSince(session tlsSession) bool {
	material, err := f.refresh()
	return err == nil && !reflect.DeepEqual(material.pair.Certificate, session.presented.Certificate)
}

// explain adds to the account of a failed connection, if it was made with older files.
func (f *tlsFiles) explain(detail string) string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.lastGood.fault == nil {
		return detail
	}
	return fmt.Sprintf("%s; older TLS files are in use: %v", detail, f.lastGood.fault)
}

func (f *tlsFiles) readPair() (*tls.Certificate, error) {
	chain, err := readPEM(f.certificatePath)
	if err != nil {
		return nil, err
	}
	key, err := readPEM(f.keyPath)
	if err != nil {
		return nil, err
	}
	_, _, whole := splitPEM(chain)
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil || !whole {
		return nil, invalidf("%s and %s are not a certificate and its unencrypted key in PEM",
			f.certificatePath, f.keyPath)
	}
	return &pair, nil
}

// parseCAs gives no pool if there is no certificate, or if one is cut or damaged. unwanted names
// anything else in the file, but for comments.
func parseCAs(text []byte) (roots *x509.CertPool, unwanted string) {
	blocks, binary, whole := splitPEM(text)
	if binary {
		unwanted = "binary data"
	}
	for _, block := range blocks {
		if block.Type != "CERTIFICATE" && block.Type != "X509 CERTIFICATE" {
			unwanted = fmt.Sprintf("a block %q", block.Type)
		} else if ca, err := x509.ParseCertificate(block.Bytes); err != nil {
			whole = false
		} else {
			if roots == nil {
				roots = x509.NewCertPool()
			}
			roots.AddCert(ca)
		}
	}
	if !whole && unwanted == "" {
		return nil, ""
	}
	return roots, unwanted
}

// splitPEM also tells of what encoding/pem skips without a word.
func splitPEM(text []byte) (blocks []*pem.Block, binary, whole bool) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	binary = bytes.IndexFunc(text, func(r rune) bool { return r < ' ' && (r < '\t' || r > '\r') }) >= 0
	whole = bytes.Count(text, []byte("-BEGIN ")) == len(blocks) && bytes.Count(text, []byte("-END ")) == len(blocks)
	return blocks, binary, whole
}

// readPEM drops byte order marks, and the terminator of a C string, which some tools write.
func readPEM(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, invalidf("cannot read a TLS file: %v", err)
	}
	return bytes.TrimSuffix(bytes.ReplaceAll(text, []byte("\uFEFF"), nil), []byte{0}), nil
}
