// A way to come by a protector's secret: a key file, a passphrase or a TPM.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "keystore/base/secure_memory.h"
#include "keystore/custody/header.pb.h"

namespace mortise::keystore {

class Credential {
 public:
  virtual ~Credential() = default;

  // For messages: `the key file "/etc/mortise/key"`.
  virtual std::string Describe() const = 0;

  // Sets a new protector's kind, and whatever SecretOf will need.
  virtual absl::Status Enroll(stored::Protector& protector) const = 0;
  // Whether the protector is of this kind.
  virtual bool Fits(const stored::Protector& protector) const = 0;
  virtual absl::StatusOr<SecretBytes> SecretOf(const stored::Protector& protector) const = 0;
};

}  // namespace mortise::keystore
