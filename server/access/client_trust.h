// Decides whether the CAs and CRLs of tls.client_ca vouch for a client's certificate.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "server/access/tls_file.h"

namespace mortise::server::x509 {

// Thread-safe.
class ClientTrust {
 public:
  // Refuses what it could not honour. `path` is for the messages.
  static absl::StatusOr<std::shared_ptr<ClientTrust>> Create(const std::string& path,
                                                             FileContent file);

  // X509_V_OK, or OpenSSL's number for the fault. `sent` is the rest of the client's chain.
  int Verify(X509* certificate, const Certificates& sent);

 private:
  ClientTrust() = default;

  bool IsRevoked(X509* certificate) const;

  std::mutex mutex_;
  // The CAs whose issuer is not in the file. The others are only intermediates, so that their
  // issuer's CRL, dates and constraints bind them.
  const Owned<X509_STORE> anchors_{X509_STORE_new()};
  const Owned<STACK_OF(X509)> intermediates_{sk_X509_new_null()};
  Crls crls_;
};

}  // namespace mortise::server::x509
