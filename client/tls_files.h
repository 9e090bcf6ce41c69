// A client's three TLS files, checked and in gRPC's terms. Private to the library.
#pragma once

#include <grpcpp/security/credentials.h>

#include <string>

#include "absl/status/status.h"
#include "client/options.h"

namespace mortise::client {

// Not thread-safe.
class TlsFiles {
 public:
  explicit TlsFiles(const Options& options);

  // Reads the files again. Where a renewal is half written, or a file cannot be read, the last good
  // CAs or the last good certificate and key stay, and fault() says why. It fails only if the CA
  // file holds something that a client would ignore, since that may be a restriction.
  absl::Status Refresh();

  const absl::Status& fault() const { return fault_; }
  const grpc::SslCredentialsOptions& last_good() const { return last_good_; }

 private:
  absl::Status RefreshOwnPair();

  // Absolute, to outlast a change of folder.
  const std::string ca_path_, certificate_path_, key_path_;
  grpc::SslCredentialsOptions last_good_;
  absl::Status fault_;
};

}  // namespace mortise::client
