#include "core/scheme/mpin.h"

#include "core/curve/group.h"
#include "core/hash/hash.h"
#include "core/pairing/pairing.h"
#include "core/scheme/mpin_transcript.h"

namespace mortise::core::mpin {
namespace {

constexpr std::size_t kHashBytes = DigestBytes(HashId::kSha256);
using Hash = ByteArray<kHashBytes>;

class Transcript : public Hasher {
 public:
  Transcript() : Hasher(HashId::kSha256) {}
  // A day or a timestamp. Milagro's C library leaves it out from 2038 on; its JavaScript does not.
  explicit Transcript(std::uint32_t time) : Transcript() {
    ByteArray<4> bytes;
    StoreBigEndian(time, bytes.data());
    Update(bytes);
  }

  void Add(SentPoint sent) {
    const ByteView point = sent.point.encoded();
    if (!sent.compressed) return Update(point);
    Update(ByteArray<1>{static_cast<Byte>(kEvenYTag | (point[point.size() - 1] & 1))});
    Update(point.subspan(1, sent.point.curve().bytes));
  }

  Hash Result() {
    Hash hash;
    Finish(hash);
    return hash;
  }
};

G1Point MapVartime(const PairingCurve& curve, ByteView hash) {
  // The map skips the identity.
  return *G1Point::Adopt(curve, [&](MutableBytes p) { curve.g1().MapVartime(hash, p); });
}

bool IsPaddedHash(const PairingCurve& curve, ByteView bytes) {
  // Identities are public.
  return bytes.size() == curve.bytes && AllZero(bytes.first(curve.bytes - kHashBytes)).Declassify();
}

bool IsDayAndHash(const PairingCurve& curve, ByteView name) {
  if (name.size() < sizeof(Day) || !IsPaddedHash(curve, name.subspan(sizeof(Day)))) return false;
  const Day day = LoadBigEndian<Day>(name.data());
  return day != kNoPermits && day <= kLastDay;
}

}  // namespace

Identity::Identity(const PairingCurve& curve, ByteView name) : Identity(curve) {
  Digest(HashId::kSha256, name, MutableBytes(hashed_).last(kHashBytes));
  reserved_ = IsDayAndHash(curve, name);
}

std::optional<Identity> Identity::FromHash(const PairingCurve& curve, ByteView hashed) {
  // Other padding would give one point a second name, and with it a second count of failures.
  if (!IsPaddedHash(curve, hashed)) return std::nullopt;
  Identity identity(curve);
  Copy(hashed, identity.hashed_);
  return identity;
}

G1Point Identity::PointVartime() const { return MapVartime(*curve_, hashed_); }

G1Point Identity::DayPointVartime(Day day) const {
  Require(day != kNoPermits);
  Transcript transcript(day);
  transcript.Update(hashed_);
  return MapVartime(*curve_, transcript.Result());
}

G2Point IssueServerSecret(const PairingScalar& master) {
  return G2Point::Generator(master.curve()).Times(master);
}

G1Point IssueClientSecret(const PairingScalar& master, const Identity& identity) {
  Require(!identity.reserved());
  return identity.PointVartime().Times(master);
}

G1Point IssueTimePermit(const PairingScalar& master, const Identity& identity, Day day) {
  Require(day <= kLastDay);
  return identity.DayPointVartime(day).Times(master);
}

std::optional<G1Point> BaseVartime(const Identity& identity, const G1Point& a, Day day) {
  return day == kNoPermits ? a : a.Plus(identity.DayPointVartime(day));
}

std::optional<PairingScalar> HashChallenge(std::uint32_t timestamp, SentPoint commitment,
                                           ByteView message) {
  Transcript transcript(timestamp);
  transcript.Add(commitment);
  transcript.Update(message);
  return PairingScalar::Reduce(commitment.point.curve(), transcript.Result());
}

std::optional<PairingScalar> HashTranscript(const Identity& identity, SentPoint commitment,
                                            SentPoint v, const PairingScalar& y, SentPoint z,
                                            SentPoint t) {
  Transcript transcript;
  transcript.Update(identity.hashed());
  transcript.Add(commitment);
  transcript.Add(v);
  transcript.Update(y.encoded());
  transcript.Add(z);
  transcript.Add(t);
  return PairingScalar::Reduce(identity.curve(), transcript.Result());
}

SessionKey HashSessionKey(ByteView g, const G1Point& k) {
  // The trace of g down to Fp4 is three times its first four numbers.
  const PairingCurve& curve = k.curve();
  GtBuffer tripled(curve);
  tripled.data()[curve.bytes - 1] = 3;
  curve.pairing().MultiplyInGt(g, tripled, tripled);
  Transcript transcript;
  transcript.Update(ByteView(tripled).first(4 * curve.bytes));
  transcript.Update(k.encoded().subspan(1));
  SessionKey key;
  transcript.Finish(key);
  return key;
}

}  // namespace mortise::core::mpin
