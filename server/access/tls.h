// The certificates of the TCP listener, and the identities in those of its clients.
#pragma once

#include <openssl/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/access/identity.h"
#include "server/access/x509.h"

namespace mortise::server {

namespace x509 {
class ClientTrust;
}

struct TlsFiles {
  std::string certificate;  // The server's, followed by any intermediates.
  std::string private_key;
  std::string client_ca;  // CAs, and their CRLs.
};

// Who the certificate says that its holder is.
Principal PrincipalOf(const X509* certificate);

// What a client sent in its handshake.
struct ClientChain {
  static ClientChain Of(const SSL* connection);
  // About what OpenSSL holds for it.
  std::size_t MemoryBytes() const;

  x509::Owned<X509> certificate;
  x509::Certificates intermediates;
};

// A private, checked copy of the files. The handshake never sees the files themselves, so one that
// is half written or mismatched cannot break it.
class TlsMaterial {
 public:
  // Takes PEM or DER. It checks no dates, since the clock may be wrong.
  static absl::StatusOr<TlsMaterial> Load(const TlsFiles& files);

  // For new connections. It asks for a client certificate that these CAs vouch for.
  SSL_CTX* context() const { return context_.get(); }

  // When the first certificate of each file expires, in Unix time.
  std::int64_t chain_expiry() const { return chain_expiry_; }
  std::int64_t client_ca_expiry() const { return client_ca_expiry_; }
  // When the first of the CRLs is due to be replaced, if any says so.
  std::optional<std::int64_t> crl_next_update() const { return crl_next_update_; }

  // Who holds the connection's certificate, provided that these CAs vouch for it now: the
  // connection may be older than they are.
  absl::StatusOr<std::shared_ptr<const Principal>> Identify(const ClientChain& chain) const;

 private:
  TlsMaterial() = default;

  std::shared_ptr<SSL_CTX> context_;
  std::int64_t chain_expiry_ = 0;
  std::int64_t client_ca_expiry_ = 0;
  std::optional<std::int64_t> crl_next_update_;
  std::shared_ptr<x509::ClientTrust> trust_;
};

}  // namespace mortise::server
