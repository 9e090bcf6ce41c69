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

// A private, checked copy of the files. The handshake never sees the files themselves, so one that
// is half written or mismatched cannot break it.
class TlsMaterial {
 public:
  // Takes PEM or DER. It checks no dates, since the clock may be wrong.
  static absl::StatusOr<TlsMaterial> Load(const TlsFiles& files);

  const std::string& chain_pem() const { return chain_pem_; }
  const std::string& private_key_pem() const { return private_key_pem_; }
  const std::string& client_ca_pem() const { return client_ca_pem_; }

  // When the first certificate of each file expires, in Unix time.
  std::int64_t chain_expiry() const { return chain_expiry_; }
  std::int64_t client_ca_expiry() const { return client_ca_expiry_; }
  // When the first of the CRLs is due to be replaced, if any says so.
  std::optional<std::int64_t> crl_next_update() const { return crl_next_update_; }

  x509::ClientTrust& client_trust() const { return *trust_; }

  // Who holds this certificate, provided that these CAs vouch for it now: its connection may be
  // older than they are. Each thread remembers a good answer for a minute.
  absl::StatusOr<std::shared_ptr<const Principal>> Identify(std::string_view certificate_pem,
                                                            std::string_view chain_pem) const;

 private:
  TlsMaterial() = default;

  std::string chain_pem_;
  std::string private_key_pem_;
  std::string client_ca_pem_;
  std::int64_t chain_expiry_ = 0;
  std::int64_t client_ca_expiry_ = 0;
  std::optional<std::int64_t> crl_next_update_;
  std::shared_ptr<x509::ClientTrust> trust_;
};

}  // namespace mortise::server
