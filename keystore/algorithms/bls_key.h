// The material of a "bls12-381" key.
#pragma once

#include <optional>

#include "core/scheme/bls.h"
#include "keystore/algorithms/algorithm.h"

namespace mortise::keystore {

const Algorithm& BlsAlgorithm();

// The error for bytes that are not a public key says what one is.
absl::StatusOr<core::BlsPublicKey> DecodeBlsPublicKey(core::ByteView encoded);

class BlsMaterial final : public KeyPair, public Signer, public Verifier {
 public:
  BlsMaterial(const Algorithm& algorithm, const std::optional<core::BlsPrivateKey>& private_key,
              const core::BlsPublicKey& public_key)
      : KeyPair(algorithm), private_key_(private_key), public_key_(public_key) {}
  // reason::kWrongAlgorithm for any other key.
  static absl::StatusOr<const BlsMaterial*> Of(const KeyMaterial& material);

  bool public_only() const override { return !private_key_; }
  const core::BlsPublicKey& public_key() const { return public_key_; }
  absl::StatusOr<core::BlsSignature> ProvePossession() const;

 private:
  SecretBytes SecretPart() const override;
  std::string PublicPart() const override;
  Primitives primitives() const override { return Primitives(this); }
  absl::Status Sign(const SignOptions& options, SignInput input,
                    std::string& signature) const override;
  bool Verify(const SignOptions& options, SignInput input, core::ByteView signature) const override;

  const std::optional<core::BlsPrivateKey> private_key_;
  const core::BlsPublicKey public_key_;
};

}  // namespace mortise::keystore
