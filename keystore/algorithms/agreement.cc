// ECDH on every curve, X25519 and X448.
#include "core/scheme/ecdh.h"
#include "keystore/algorithms/curve_keys.h"

namespace mortise::keystore {
namespace {

class EcdhKey final : public CurveMaterial<EcPair>, public Agreement {
 public:
  using CurveMaterial::CurveMaterial;

 private:
  Primitives primitives() const override { return Primitives(this); }
  std::size_t shared_bytes() const override { return type().secret_bytes; }

  absl::Status Agree(core::ByteView peer, core::MutableBytes shared) const override {
    const auto point = core::EcPublicKey::Decode(pair().public_key.curve(), peer);
    if (point && core::Ecdh(*pair().private_key, *point, shared)) return absl::OkStatus();
    return type().BadPoint();
  }

  void AgreeMany(core::Span<const core::ByteView> peers, core::MutableBytes shared,
                 core::Span<bool> agreed) const override {
    core::EcdhBatch(*pair().private_key, peers, shared, agreed);
  }
};

template <class Scheme>
class XdhKey final : public CurveMaterial<XdhPair<Scheme>>, public Agreement {
 public:
  using CurveMaterial<XdhPair<Scheme>>::CurveMaterial;

 private:
  Primitives primitives() const override { return Primitives(this); }
  std::size_t shared_bytes() const override { return this->type().secret_bytes; }

  absl::Status Agree(core::ByteView peer, core::MutableBytes shared) const override {
    if (Scheme::Agree(this->pair().secret(), peer, shared)) return absl::OkStatus();
    return this->type().BadPoint();
  }

  void AgreeMany(core::Span<const core::ByteView> peers, core::MutableBytes shared,
                 core::Span<bool> agreed) const override {
    Scheme::AgreeBatch(this->pair().secret(), peers, shared, agreed);
  }
};

}  // namespace

void AddAgreement(Table& table) {
  using core::X25519;
  using core::X448;
  for (const core::Curve* curve : core::AllCurves()) {
    AddCurveRow<EcdhKey>(table, CurveFacts("ecdh-", kAgree, *curve), CurveType::Ec(*curve));
  }
  AddCurveRow<XdhKey<X25519>>(table, CurveFacts("x25519", kAgree, 128, X25519::Kernel),
                              CurveType::X25519());
  AddCurveRow<XdhKey<X448>>(table, CurveFacts("x448", kAgree, 224, X448::Kernel),
                            CurveType::Rfc8410<X448>("X448", "1.3.101.111"));
  table.known_answers.push_back(
      {"ecdh-p256", CountingBytes(32), "1d54be16d4641769fd2feafa8c62e984", /*in_lanes=*/true});
  table.known_answers.push_back(
      {"ecdh-p384", CountingBytes(48), "5b76e2c9f63efe89f83c8ffa4feadb31"});
  table.known_answers.push_back(
      {"ecdh-p521", CountingBytes(66), "33bd1061ddf69101cbb112580064c162"});
  table.known_answers.push_back(
      {"ecdh-secp256k1", CountingBytes(32), "9e0ddcb77b4a58ab6bbf99a9ea6dc743"});
  table.known_answers.push_back(
      {"ecdh-brainpoolp256r1", CountingBytes(32), "da0bc8445f305a9075e91d5168b65a68"});
  table.known_answers.push_back(
      {"x25519", CountingBytes(32), "b20929264b1e36108ad219b7c7d1e55c", /*in_lanes=*/true});
  table.known_answers.push_back({"x448", CountingBytes(56), "27e8d819389782f98de94773219e86d0"});
}

}  // namespace mortise::keystore
