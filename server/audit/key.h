// The key of the audit log's MACs, which is in memory only while the store is unsealed.
#pragma once

#include <mutex>
#include <optional>

#include "core/ct/bytes.h"
#include "keystore/base/secure_memory.h"

namespace mortise::server {

using AuditDigest = core::ByteArray<32>;
using AuditTag = core::ByteArray<16>;

// Thread-safe.
class AuditKey {
 public:
  void Set(keystore::SecretBytes secret);
  void Wipe() { Set({}); }

  // HMAC-SHA256, cut short. Nothing while the store is sealed.
  std::optional<AuditTag> Tag(core::ByteView digest) const;

 private:
  mutable std::mutex mutex_;
  keystore::SecretBytes secret_;
};

}  // namespace mortise::server
