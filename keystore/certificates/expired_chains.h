// Keeps an expired chain from taking the place of one that may work, on a box whose clock may be
// wrong in either direction.
#pragma once

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "keystore/records/records.h"

namespace mortise::keystore {

// `next` is about to take the place of `previous`: as the primary of `key`, or as the same version
// with another chain. Fails with reason::kCertificateExpired if the chain of `next` has expired,
// unless it lasts as long as the chain of `previous`. A chain that has not begun yet passes, since
// every current chain looks so to a clock that is behind.
absl::Status CheckChainNotExpired(const StoredKey& key, const v1::KeyVersion& previous,
                                  const v1::KeyVersion& next, absl::Time now);

}  // namespace mortise::keystore
