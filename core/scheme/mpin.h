// M-Pin, byte for byte as Apache Milagro speaks it: identities, and the authority that issues their
// secrets. mpin_client.h and mpin_server.h have the two sides of a login.
//
// An authority's master secret is a PairingScalar. With several authorities, each issues a share of
// every secret, and the receiver adds the shares with Plus.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/ct/secret.h"
#include "core/pairing/points.h"

namespace mortise::core::mpin {

// Milagro's C library would leave the rest of a longer message unsigned.
inline constexpr std::size_t kMaxMessageBytes = 256;
inline constexpr int kPinCount = 10000;

// Days since 1970, in UTC.
using Day = std::uint32_t;
inline constexpr Day kNoPermits = 0;
inline constexpr std::uint32_t kSecondsPerDay = 86400;
// The day of the last timestamp, in 2106. No permit may be issued for a later one.
inline constexpr Day kLastDay = UINT32_MAX / kSecondsPerDay;

// What both sides of M-Pin Full agree on, for AES-128-GCM.
using SessionKey = SecretArray<16>;

// Any byte string, hashed.
class Identity {
 public:
  Identity(const PairingCurve& curve, ByteView name);
  // From hashed(), which is all that an authority or a server needs to know. A hash does not show
  // whether its name is reserved, so it must come from a party that has checked the name.
  static std::optional<Identity> FromHash(const PairingCurve& curve, ByteView hashed);

  const PairingCurve& curve() const { return *curve_; }
  // SHA-256 of the name, padded on the left to curve().bytes.
  ByteView hashed() const { return hashed_; }
  // Whether the name is a day from 1 to kLastDay, in 4 big-endian bytes, followed by something that
  // hashed() could be. Milagro hashes just that for a time permit, so the client secret of such a
  // name is another identity's permit. It must be given no secret, and cannot log in.
  bool reserved() const { return reserved_; }

  // The points A and D of the protocol. Their time depends on the name and the day.
  G1Point PointVartime() const;
  G1Point DayPointVartime(Day day) const;

 private:
  explicit Identity(const PairingCurve& curve) : curve_(&curve), hashed_(curve.bytes) {}

  const PairingCurve* curve_;
  BoundedBytes<kMaxPairingFieldBytes> hashed_;
  bool reserved_ = false;
};

// With this and a stolen token, the PIN can be found offline.
G2Point IssueServerSecret(const PairingScalar& master);
// `identity` is not reserved.
G1Point IssueClientSecret(const PairingScalar& master, const Identity& identity);
// `day` is from 1 to kLastDay.
G1Point IssueTimePermit(const PairingScalar& master, const Identity& identity, Day day);

}  // namespace mortise::core::mpin
