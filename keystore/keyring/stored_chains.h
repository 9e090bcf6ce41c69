// The certificate chains that key versions hold.
#pragma once

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "keystore/records/records.h"

namespace mortise::keystore {

// For messages.
std::string UtcMinuteOf(std::int64_t seconds);

// `next` is about to take the place of `previous`: as the primary of `key`, or as the same version
// with another chain. Fails with reason::kCertificateExpired if the chain of `next` has expired,
// unless it lasts as long as the chain of `previous`. A chain that has not begun yet passes, since
// every current chain looks so to a clock that is behind.
absl::Status CheckChainNotExpired(const StoredKey& key, const v1::KeyVersion& previous,
                                  const v1::KeyVersion& next, absl::Time now);

// Fails with reason::kNoCertificate if the version has none.
absl::StatusOr<stored::CertificateChain> ReadChain(Records::Reader& reader, const StoredKey& key,
                                                   const v1::KeyVersion& version);

}  // namespace mortise::keystore
