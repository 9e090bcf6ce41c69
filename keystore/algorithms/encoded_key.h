// Keys that arrive as PEM or DER, and secrets that leave as PKCS#8.
#pragma once

#include <string_view>

#include "core/ct/bytes.h"
#include "core/curve/curve.h"
#include "keystore/algorithms/algorithm.h"

namespace mortise::keystore {

// A key file or a certificate. If `algorithm` is null, the first row that takes the key serves.
NewMaterial ImportEncoded(std::string_view encoded, const Algorithm* algorithm);
// The same, but it refuses a private key.
NewMaterial ImportEncodedPublic(std::string_view encoded, const Algorithm* algorithm);

// A raw key, with the error for one that names no algorithm.
NewMaterial ImportRaw(std::string_view raw, bool is_public, const Algorithm* algorithm);

// The bytes of a peer's point, which the Agreement validates. Bytes too many for any point are
// held as none, which it refuses like any other bad point.
using PeerPoint = core::BoundedBytes<core::kMaxPointBytes>;
inline PeerPoint ToPeerPoint(core::ByteView point) {
  return point.size() <= core::kMaxPointBytes ? PeerPoint(point) : PeerPoint();
}
// Fails unless `encoded` is a public key of the type that `own` takes.
absl::StatusOr<PeerPoint> ReadPeerPoint(std::string_view encoded, const Algorithm& own);

// What goes under a wrapping: PKCS#8 where the key has that form, and otherwise its raw secret.
SecretBytes BareSecret(const KeyMaterial& key);
// The inverse. It never gives a public key, which anyone could read back, and its one error says
// nothing of the bytes.
NewMaterial ImportBareSecret(core::ByteView secret, const Algorithm& algorithm);

}  // namespace mortise::keystore
