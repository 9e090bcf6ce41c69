#include "keystore/algorithms/mpin_realm.h"

#include "core/ct/choice.h"
#include "core/host/system_random.h"
#include "keystore/algorithms/curve_keys.h"

namespace mortise::keystore {
namespace {

constexpr std::string_view kAuthorityPrefix = "mpin-";
constexpr std::string_view kServerPrefix = "mpin-server-";

AlgorithmFacts RealmFacts(std::string_view prefix, Operations operations,
                          const core::PairingCurve& curve) {
  AlgorithmFacts facts =
      CurveFacts(Concat(prefix, curve.name), operations, curve.security_bits, curve.kernel);
  facts.max_secret_bytes = curve.g2_bytes();
  return facts;
}

class AuthorityRow final : public Algorithm {
 public:
  explicit AuthorityRow(const core::PairingCurve& curve)
      : Algorithm(RealmFacts(kAuthorityPrefix, kIssue | kAuthenticate, curve)), curve_(curve) {}

  // Milagro pads a scalar to a coordinate's length. One shorter than the order has been cut.
  NewMaterial ImportSecret(core::ByteView secret) const override {
    core::ByteView order = curve_.order;
    while (order[0] == 0) order = order.subspan(1);
    const auto master = core::PairingScalar::Decode(curve_, secret);
    if (master && secret.size() >= order.size()) return FromMaster(*master);
    return Error(reason::kInvalidKey, "not a valid ", curve_.name, " master secret: that is ",
                 curve_.bytes, " bytes, big-endian, above 0 and below the order");
  }

 private:
  NewMaterial DoGenerate(const Cancelled& /*cancelled*/) const override {
    return FromMaster(core::PairingScalar::Generate(curve_, host::SystemRandom()));
  }

  NewMaterial FromMaster(const core::PairingScalar& master) const {
    return std::make_unique<const RealmMaterial>(*this, master,
                                                 core::mpin::IssueServerSecret(master));
  }

  const core::PairingCurve& curve_;
};

class ServerRow final : public Algorithm {
 public:
  explicit ServerRow(const core::PairingCurve& curve)
      : Algorithm(RealmFacts(kServerPrefix, kAuthenticate, curve)), curve_(curve) {}

  NewMaterial ImportSecret(core::ByteView secret) const override {
    if (const auto point = core::G2Point::Decode(curve_, secret)) {
      return std::make_unique<const RealmMaterial>(*this, std::nullopt, *point);
    }
    return Error(reason::kInvalidKey, "not a valid ", curve_.name,
                 " server secret: that is a point of G2, in ", curve_.g2_bytes(), " bytes");
  }

 private:
  NewMaterial DoGenerate(const Cancelled& /*cancelled*/) const override {
    return Error(reason::kWrongAlgorithm, "a key of algorithm ", name,
                 " cannot be generated: import the server secret that an authority issues, or use ",
                 kAuthorityPrefix, curve_.name);
  }

  const core::PairingCurve& curve_;
};

}  // namespace

RealmMaterial::RealmMaterial(const Algorithm& algorithm,
                             const std::optional<core::PairingScalar>& master,
                             const core::G2Point& server_secret)
    : KeyMaterial(algorithm),
      master_(master),
      lines_(LockedMemoryIsScarce() ? 0 : core::mpin::Server::LineBytes(server_secret.curve())),
      server_(server_secret, lines_) {}

const RealmMaterial& RealmMaterial::Of(const KeyMaterial& material) {
  core::Require(IsRealm(material.algorithm()));
  return static_cast<const RealmMaterial&>(material);
}

const core::PairingScalar& RealmMaterial::master() const {
  core::Require(master_.has_value());
  return *master_;
}

SecretBytes RealmMaterial::SecretPart() const {
  return ToSecretBytes(master_ ? master_->encoded() : server_.secret().encoded());
}

const Algorithm& ServerAlgorithm(const core::PairingCurve& curve) {
  return *FindAlgorithm(Concat(kServerPrefix, curve.name)).value();
}

NewMaterial ServerSecretOf(const KeyMaterial& realm) {
  RETURN_IF_ERROR(realm.algorithm().CheckOperation(kIssue));
  const core::G2Point& secret = RealmMaterial::Of(realm).server().secret();
  return std::make_unique<const RealmMaterial>(ServerAlgorithm(secret.curve()), std::nullopt,
                                               secret);
}

NewMaterial AddServerSecrets(const std::vector<std::unique_ptr<const KeyMaterial>>& shares) {
  if (shares.empty() || shares.size() > kMaxAuthorities) {
    return Error(reason::kInvalidArgument, "a server secret has from 1 to ", kMaxAuthorities,
                 " shares, one from each authority");
  }
  const Algorithm& algorithm = shares.front()->algorithm();
  std::vector<core::ByteView> seen;
  std::optional<core::G2Point> sum;
  for (const std::unique_ptr<const KeyMaterial>& share : shares) {
    if (&share->algorithm() != &algorithm || algorithm.operations != kAuthenticate) {
      return Error(reason::kInvalidKey, "the shares must be M-Pin server secrets on one curve");
    }
    const core::G2Point& point = RealmMaterial::Of(*share).server().secret();
    for (const core::ByteView earlier : seen) {
      // The caller knows what it sent twice.
      if (core::EqualBytes(earlier, point.encoded()).Declassify()) {
        return Error(reason::kInvalidKey, "two shares are the same: give one from each authority");
      }
    }
    seen.push_back(point.encoded());
    sum = sum ? sum->Plus(point) : point;
    if (!sum) return Error(reason::kInvalidKey, "the shares cancel, and would let anyone log in");
  }
  return std::make_unique<const RealmMaterial>(algorithm, std::nullopt, *sum);
}

void AddMPinRealms(Table& table) {
  for (const core::PairingCurve* curve : core::AllPairingCurves()) {
    if (curve->in_amcl_c) table.rows.emplace_back(new AuthorityRow(*curve));
  }
  for (const core::PairingCurve* curve : core::AllPairingCurves()) {
    if (curve->in_amcl_c) table.rows.emplace_back(new ServerRow(*curve));
  }
  table.known_answers.push_back(
      {"mpin-bls381", CountingBytes(32), "cb2921e1c53bf29175c43d33dd090578"});
}

}  // namespace mortise::keystore
