#include "keystore/algorithms/bls_key.h"

#include "core/host/system_random.h"
#include "core/pairing/curve_list.h"
#include "keystore/algorithms/curve_keys.h"

namespace mortise::keystore {
namespace {

constexpr char kBlsName[] = "bls12-381";

class BlsRow final : public Algorithm {
 public:
  using Algorithm::Algorithm;

  NewMaterial ImportSecret(core::ByteView secret) const override {
    if (const auto key = core::BlsPrivateKey::Decode(secret)) return FromPrivateKey(*key);
    return Error(reason::kInvalidKey, "not a valid ", name, " private key: that is ",
                 core::kBlsPrivateKeyBytes, " bytes, big-endian, above 0 and below the order");
  }

  NewMaterial ImportPublic(core::ByteView public_key) const override {
    ASSIGN_OR_RETURN(const core::BlsPublicKey key, DecodeBlsPublicKey(public_key));
    return std::make_unique<const BlsMaterial>(*this, std::nullopt, key);
  }

 private:
  NewMaterial DoGenerate(const Cancelled& /*cancelled*/) const override {
    return FromPrivateKey(core::BlsPrivateKey::Generate(host::SystemRandom()));
  }

  NewMaterial FromPrivateKey(const core::BlsPrivateKey& key) const {
    return std::make_unique<const BlsMaterial>(*this, key, key.DerivePublicKey());
  }
};

}  // namespace

const Algorithm& BlsAlgorithm() { return *FindAlgorithm(kBlsName).value(); }

absl::StatusOr<core::BlsPublicKey> DecodeBlsPublicKey(core::ByteView encoded) {
  if (const auto key = core::BlsPublicKey::Decode(encoded)) return *key;
  return Error(reason::kInvalidKey, "not a valid ", kBlsName, " public key: that is a point of G1 ",
               "other than the identity, in ", core::kBlsPublicKeyBytes, " bytes");
}

absl::StatusOr<const BlsMaterial*> BlsMaterial::Of(const KeyMaterial& material) {
  if (&material.algorithm() == &BlsAlgorithm()) return static_cast<const BlsMaterial*>(&material);
  return Error(reason::kWrongAlgorithm, "this call needs a key of algorithm ", kBlsName, ", not ",
               material.algorithm().name);
}

absl::StatusOr<core::BlsSignature> BlsMaterial::ProvePossession() const {
  if (private_key_) return private_key_->ProvePossession();
  return Error(reason::kPublicKeyOnly,
               "only the public half of this key is held, so there is no possession to prove");
}

SecretBytes BlsMaterial::SecretPart() const { return ToSecretBytes(private_key_->secret()); }

std::string BlsMaterial::PublicPart() const {
  return std::string(core::AsText(public_key_.Encode()));
}

absl::Status BlsMaterial::Sign(const SignOptions& /*options*/, SignInput input,
                               std::string& signature) const {
  signature.assign(core::AsText(private_key_->Sign(input.bytes).Encode()));
  return absl::OkStatus();
}

bool BlsMaterial::Verify(const SignOptions& /*options*/, SignInput input,
                         core::ByteView signature) const {
  const auto point = core::BlsSignature::Decode(signature);
  return point && public_key_.Verify(input.bytes, *point);
}

void AddBls(Table& table) {
  const core::PairingCurve& curve = core::curves::kBls381;
  AlgorithmFacts facts = CurveFacts(kBlsName, kSign | kVerify, curve.security_bits, curve.kernel);
  facts.private_cost = facts.public_cost = Cost::kMilliseconds;
  facts.max_secret_bytes = core::kBlsPrivateKeyBytes;
  table.rows.emplace_back(new BlsRow(std::move(facts)));
  table.known_answers.push_back(
      {"bls12-381", CountingBytes(32), "c5c6b8bf601176d63a0c471fab5107fe"});
}

}  // namespace mortise::keystore
