#include "core/scheme/mpin_server.h"

#include "core/curve/group.h"
#include "core/pairing/pairing.h"
#include "core/scheme/mpin_transcript.h"

namespace mortise::core::mpin {
namespace {

std::optional<ReceivedPoint> Receive(const PairingCurve& curve, ByteView encoded) {
  const std::optional<G1Point> point = G1Point::Decode(curve, encoded);
  if (!point) return std::nullopt;
  return ReceivedPoint{*point, encoded[0] != kUncompressedTag};
}

SentPoint AsSent(const ReceivedPoint& received) { return {received.point, received.compressed}; }

std::nullopt_t Refuse(Fault why, Fault& fault) {
  fault = why;
  return std::nullopt;
}

// The delta with e f^delta = 1, or 0, by baby steps and giant steps: e f^(100 i - 9900) = f^j for
// some i < 200 and j < 100. Every pair is compared, by 64 bits of a coefficient that inversion
// changes.
int FindPinError(const PairingCurve& curve, MutableBytes e, ByteView f) {
  constexpr int kStride = 100, kOffset = kPinCount - kStride;
  const Pairing& pairing = curve.pairing();
  const auto fingerprint = [&](ByteView g) {
    return LoadBigEndian<std::uint64_t>(&g[3 * curve.bytes - 8]);
  };

  GtBuffer power(curve);
  pairing.PowerInGt(f, ByteArray<2>{kOffset >> 8, kOffset & 0xff}, power);
  pairing.InvertInGt(power);
  pairing.MultiplyInGt(e, power, e);

  Secret<std::array<std::uint64_t, kStride>> baby_steps;
  pairing.PowerInGt(f, {}, power);
  for (std::uint64_t& step : baby_steps) {
    step = fingerprint(power);
    pairing.MultiplyInGt(power, f, power);
  }

  unsigned delta = 0;
  for (int giant = -kOffset; giant <= kPinCount; giant += kStride) {
    const std::uint64_t sought = fingerprint(e);
    for (int j = giant == kPinCount ? 1 : 0; j < kStride; ++j) {
      delta = Choice::Equal(sought, baby_steps[j]).Select<unsigned>(giant - j, delta);
    }
    pairing.MultiplyInGt(e, power, e);
  }
  return static_cast<int>(delta);
}

}  // namespace

std::string_view Describe(Fault fault) {
  switch (fault) {
    case Fault::kNone:
      break;
    case Fault::kBadU:
      return "u is not a point of the realm's group G1";
    case Fault::kBadUt:
      return "ut is not a point of the realm's group G1";
    case Fault::kBadZ:
      return "z is not a point of the realm's group G1";
    case Fault::kBadV:
      return "v is not a point of the realm's group G1";
    case Fault::kPermitMissing:
      return "the realm uses time permits, so ut is required";
    case Fault::kPermitUnexpected:
      return "the realm uses no time permits, so ut must be empty";
    case Fault::kZeroTimestamp:
      return "the timestamp is 0, and must be the client's time in seconds since 1970";
    case Fault::kMessageTooLong:
      return "the message is over 256 bytes long; sign its hash instead";
    case Fault::kReservedIdentity:
      return "the identity has the form of a day and a hash, which is reserved for time permits: "
             "enrol under another";
  }
  return "the request is well-formed";
}

std::optional<Commitment> Commitment::Decode(const Identity& identity, bool with_permits,
                                             const FirstMessage& message, Fault& fault) {
  if (identity.reserved()) return Refuse(Fault::kReservedIdentity, fault);
  if (with_permits == message.ut.empty()) {
    return Refuse(with_permits ? Fault::kPermitMissing : Fault::kPermitUnexpected, fault);
  }
  const PairingCurve& curve = identity.curve();
  const std::optional<ReceivedPoint> c = Receive(curve, with_permits ? message.ut : message.u);
  if (!c) return Refuse(with_permits ? Fault::kBadUt : Fault::kBadU, fault);

  Commitment commitment(identity, with_permits, *c);
  commitment.u_ = with_permits ? Receive(curve, message.u) : c;
  if (!commitment.u_ && !message.u.empty()) return Refuse(Fault::kBadU, fault);
  commitment.z_ = Receive(curve, message.z);
  if (!commitment.z_ && !message.z.empty()) return Refuse(Fault::kBadZ, fault);
  fault = Fault::kNone;
  return commitment;
}

Challenge::Challenge(const Commitment& commitment, RandomSource& random)
    : commitment_(commitment), y_(PairingScalar::Generate(commitment.identity().curve(), random)) {}

std::optional<Challenge> Challenge::Resume(const Commitment& commitment, ByteView y) {
  const auto scalar = PairingScalar::Decode(commitment.identity().curve(), y);
  if (!scalar) return std::nullopt;
  return Challenge(commitment, *scalar);
}

std::optional<Proof> Proof::InOnePass(const Commitment& commitment, ByteView v,
                                      std::uint32_t timestamp, ByteView message, Fault& fault) {
  if (timestamp == 0) return Refuse(Fault::kZeroTimestamp, fault);
  if (message.size() > kMaxMessageBytes) return Refuse(Fault::kMessageTooLong, fault);
  const std::optional<PairingScalar> y = HashChallenge(timestamp, AsSent(commitment.c_), message);
  return y ? Decode(commitment, *y, v, fault) : Refuse(Fault::kBadU, fault);
}

std::optional<Proof> Proof::InThreePasses(const Challenge& challenge, ByteView v, Fault& fault) {
  return Decode(challenge.commitment_, challenge.y_, v, fault);
}

std::optional<Proof> Proof::Decode(const Commitment& commitment, const PairingScalar& y,
                                   ByteView encoded_v, Fault& fault) {
  const std::optional<ReceivedPoint> v = Receive(y.curve(), encoded_v);
  if (!v) return Refuse(Fault::kBadV, fault);
  fault = Fault::kNone;
  return Proof(commitment, y, *v);
}

std::size_t Server::LineBytes(const PairingCurve& curve) { return curve.pairing().LineBytes(); }

Server::Server(const G2Point& secret, MutableBytes lines)
    : secret_(secret), pairing_(&secret.curve().pairing()), lines_(lines) {
  if (!lines_.empty()) pairing_->StoreLines(secret_.encoded(), lines_);
}

Server::~Server() { WipeBytes(lines_); }

bool Server::Residue(const Proof& proof, Day day, MutableBytes e) const {
  const Commitment& commitment = proof.commitment_;
  const Identity& identity = commitment.identity_;
  Require(&identity.curve() == &curve() && commitment.with_permits_ == (day != kNoPermits));
  std::optional<G1Point> sum = BaseVartime(identity, identity.PointVartime(), day);
  if (sum) sum = commitment.c_.point.PlusMultiple(proof.y(), *sum);
  if (!sum) return false;  // The client knows as much.
  const PairingTerm terms[] = {{proof.v_.point.encoded(), {}},
                               {sum->encoded(), secret_.encoded(), lines_}};
  pairing_->Pair(terms, e);
  return true;
}

[[gnu::noinline]] bool Server::Check(const Proof& proof, Day day) const {
  GtBuffer e(curve());
  return Residue(proof, day, e) && IsOneInGt(e).Declassify();  // The verdict is the answer.
}

bool Server::Check(const Proof& proof, Day day, RandomSource& random,
                   std::optional<Session>& session) const {
  session.reset();
  if (!Check(proof, day)) return false;
  if (!proof.commitment_.z_) return true;
  const std::optional<Exchange> exchange = Answer(proof, *proof.commitment_.z_, day, random);
  if (exchange) AgreeKey(*exchange, session);
  return session.has_value();
}

[[gnu::noinline]] std::optional<Server::Exchange> Server::Answer(const Proof& proof,
                                                                 const ReceivedPoint& z, Day day,
                                                                 RandomSource& random) const {
  const Commitment& commitment = proof.commitment_;
  const G1Point a = commitment.identity_.PointVartime();
  const std::optional<G1Point> b = BaseVartime(commitment.identity_, a, day);
  if (!b) return std::nullopt;
  const PairingScalar w = PairingScalar::Generate(curve(), random);
  const G1Point t = b->Times(w);
  const auto k = HashTranscript(commitment.identity_, AsSent(commitment.c_), AsSent(proof.v_),
                                proof.y_, AsSent(z), {t});
  const std::optional<G1Point> sum = k ? z.point.PlusMultiple(k->encoded(), a) : std::nullopt;
  if (!sum) return std::nullopt;
  return Exchange{t, *sum, commitment.c_.point.Times(w)};
}

[[gnu::noinline]] void Server::AgreeKey(const Exchange& exchange,
                                        std::optional<Session>& session) const {
  const PairingTerm terms[] = {{exchange.paired.encoded(), secret_.encoded(), lines_}};
  GtBuffer g(curve());
  pairing_->Pair(terms, g);
  session = Session{exchange.t, HashSessionKey(g, exchange.shared)};
}

int Server::PinError(const Proof& proof, Day day) const {
  const Commitment& commitment = proof.commitment_;
  GtBuffer e(curve()), f(curve());
  if (!commitment.u_ || !Residue(proof, day, e)) return 0;
  const auto sum =
      commitment.u_->point.PlusMultiple(proof.y(), commitment.identity_.PointVartime());
  if (!sum) return 0;
  const PairingTerm terms[] = {{sum->encoded(), {}}};
  pairing_->Pair(terms, f);
  return FindPinError(curve(), e, f);
}

}  // namespace mortise::core::mpin
