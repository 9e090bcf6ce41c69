#include "core/scheme/ecdsa.h"

#include "core/ct/batch.h"
#include "core/encoding/ecdsa_signature.h"
#include "core/host/system_random.h"
#include "keystore/algorithms/curve_keys.h"
#include "keystore/algorithms/der_text.h"
#include "keystore/algorithms/known_key.h"

namespace mortise::keystore {
namespace {

class EcdsaKey final : public CurveMaterial<EcPair>,
                       public Signer,
                       public GroupSigner,
                       public Verifier {
 public:
  using CurveMaterial::CurveMaterial;

 private:
  using RawSignature = core::BoundedBytes<2 * core::kMaxFieldBytes>;
  std::size_t raw_bytes() const { return 2 * pair().public_key.curve().bytes; }

  Primitives primitives() const override { return Primitives(this); }

  absl::Status Sign(const SignOptions& options, SignInput input,
                    std::string& signature) const override {
    DigestBuffer buffer;
    RawSignature raw(raw_bytes());
    core::EcdsaSign(*pair().private_key, options.hash, input.Digest(options.hash, buffer),
                    options.deterministic ? nullptr : &host::SystemRandom(), raw);
    Encode(options, raw, signature);
    return absl::OkStatus();
  }

  void SignMany(core::Span<const Job> jobs) const override {
    std::array<DigestBuffer, kMaxGroupSize> buffers;
    std::array<core::EcdsaJob, kMaxGroupSize> each;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const auto& [key, options, input, signature] = jobs[i];
      each.at(i) = {&*static_cast<const EcdsaKey*>(key)->pair().private_key, options.hash,
                    input.Digest(options.hash, buffers.at(i)), options.deterministic};
    }
    core::BoundedBytes<kMaxGroupSize * 2 * core::kMaxFieldBytes> raw(jobs.size() * raw_bytes());
    core::EcdsaSignEach({each.data(), jobs.size()}, &host::SystemRandom(), raw);
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      Encode(jobs[i].options, core::Item(raw.view(), i, raw_bytes()), *jobs[i].signature);
    }
  }

  static void Encode(const SignOptions& options, core::ByteView raw, std::string& signature) {
    if (options.raw_encoding) {
      signature.assign(core::AsText(raw));
    } else {
      signature.assign(core::AsText(core::EcdsaSignatureToDer(raw)));
    }
  }

  bool Verify(const SignOptions& options, SignInput input,
              core::ByteView signature) const override {
    RawSignature raw(raw_bytes());
    if (!options.raw_encoding) {
      if (!core::EcdsaSignatureFromDer(signature, raw)) return false;
      signature = raw;
    }
    DigestBuffer buffer;
    const core::EcPublicKey& key = pair().public_key;
    return core::EcdsaVerify(key, input.Digest(options.hash, buffer), signature,
                             known_.TableFor(key));
  }

  mutable KnownKey known_;
};

}  // namespace

void AddEcdsa(Table& table) {
  for (const core::Curve* curve : core::AllCurves()) {
    if (curve->form == core::CurveForm::kMontgomery) continue;
    AlgorithmFacts facts = CurveFacts("ecdsa-", kSign | kVerify, *curve);
    facts.fields = kDigestField | kHashField | kEcdsaEncodingField | kDeterministicField;
    // The OIDs for SHA-256, SHA-384 and SHA-512 end in 2, 3 and 4.
    const std::size_t arc = core::DigestBytes(facts.default_hash) / 16;
    facts.x509_identifier = DerSequence(DerOid(Concat("1.2.840.10045.4.3.", arc)));
    facts.x509_options.hash = facts.default_hash;
    AddCurveRow<EcdsaKey>(table, std::move(facts), CurveType::Ec(*curve));
  }
  table.known_answers.push_back(
      {"ecdsa-p256", CountingBytes(32), "7767def41deb647e1950969849fed4c5", /*in_lanes=*/true});
}

}  // namespace mortise::keystore
