// Makes each TLS handshake ask the published material about the client's certificate.
//
// gRPC's reloadable credentials take a list of roots and nothing else: no CRL and no callback.
// So this reaches gRPC's handshakes through OpenSSL, which tells of each new TLS context. It only
// adds to gRPC's check, and each call is checked again without it.
#pragma once

#include "server/access/tls.h"
#include "server/base/published.h"

namespace mortise::server {

// Make it before the TLS server, and destroy it afterwards. A process has one at a time.
class HandshakeCheck {
 public:
  // `material` is null if there is no TCP listener.
  explicit HandshakeCheck(const Published<TlsMaterial>* material);
  HandshakeCheck(const HandshakeCheck&) = delete;
  HandshakeCheck& operator=(const HandshakeCheck&) = delete;
  ~HandshakeCheck();

 private:
  int registration_;
};

}  // namespace mortise::server
