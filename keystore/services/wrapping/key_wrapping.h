// The calls of mortise.v1.WrappingService. docs/wrapping.md argues why no sequence of calls turns
// a wrapped key into plaintext.
#pragma once

#include "absl/status/status.h"
#include "keystore/base/caller.h"
#include "mortise/v1/wrapping.pb.h"

namespace mortise::keystore {

class Keyring;

// Thread-safe. An import writes, and so does a key's first export.
class KeyWrapping {
 public:
  explicit KeyWrapping(Keyring& keyring) : keyring_(keyring) {}

  absl::Status ExportKey(Caller& caller, const v1::ExportKeyRequest& request,
                         v1::ExportKeyResponse& response);
  absl::Status ExportServerSecret(Caller& caller, const v1::ExportServerSecretRequest& request,
                                  v1::ExportServerSecretResponse& response);
  absl::Status ImportWrappedKey(Caller& caller, const v1::ImportWrappedKeyRequest& request,
                                v1::ImportWrappedKeyResponse& response);

 private:
  Keyring& keyring_;
};

}  // namespace mortise::keystore
