// The row and material that every symmetric family shares.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "keystore/algorithms/table.h"

namespace mortise::keystore {

// `Prepared` is the core's object for the key, which does not give the key back.
template <class Prepared>
class SymmetricMaterial : public KeyMaterial {
 public:
  SymmetricMaterial(const Algorithm& algorithm, core::ByteView key)
      : KeyMaterial(algorithm), key_(ToSecretBytes(key)), prepared_(key) {}

 protected:
  const Prepared& prepared() const { return prepared_; }

 private:
  SecretBytes SecretPart() const final { return key_; }

  SecretBytes key_;
  Prepared prepared_;
};

class SymmetricAlgorithm final : public Algorithm {
 public:
  using Factory = std::unique_ptr<const KeyMaterial> (*)(const Algorithm&, core::ByteView key);
  // The lengths that an imported key may have.
  struct KeySizes {
    std::size_t least, most;
  };

  SymmetricAlgorithm(AlgorithmFacts facts, KeySizes sizes, Factory factory)
      : Algorithm(std::move(facts)), sizes_(sizes), factory_(factory) {
    max_secret_bytes = sizes.most;
  }

  NewMaterial ImportSecret(core::ByteView secret) const override;

 private:
  NewMaterial DoGenerate(const Cancelled& cancelled) const override;

  KeySizes sizes_;
  Factory factory_;
};

// The facts that follow from the lengths of the key and the nonce.
AlgorithmFacts SymmetricFacts(std::string name, Operations operations, std::size_t key_bytes,
                              std::string_view (*kernel)(), std::size_t nonce_bytes = 0);

template <class Material>
void AddSymmetricRow(Table& table, const AlgorithmFacts& facts,
                     SymmetricAlgorithm::KeySizes sizes) {
  const auto factory = [](const Algorithm& algorithm, core::ByteView key) {
    return std::unique_ptr<const KeyMaterial>(new Material(algorithm, key));
  };
  table.rows.emplace_back(new SymmetricAlgorithm(facts, sizes, factory));
}

template <class Material>
void AddSymmetricRow(Table& table, const AlgorithmFacts& facts) {
  AddSymmetricRow<Material>(table, facts, {facts.symmetric_key_bytes, facts.symmetric_key_bytes});
}

inline constexpr std::size_t kAesKeyBytes[] = {16, 24, 32};
// Such as "aes128-gcm".
inline std::string AesName(std::size_t key_bytes, const char* mode) {
  return Concat("aes", 8 * key_bytes, "-", mode);
}

}  // namespace mortise::keystore
