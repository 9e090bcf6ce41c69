// HMAC and AES-CMAC.
#include "core/cipher/cmac.h"
#include "core/hash/hmac.h"
#include "core/hash/sha2.h"
#include "keystore/algorithms/symmetric_keys.h"

namespace mortise::keystore {
namespace {

// A key of under 112 bits would be weaker than any algorithm that is not legacy.
constexpr SymmetricAlgorithm::KeySizes kHmacKeySizes{14, 1024};

// The calling convention of core::AesCmac.
template <class Hash>
class KeyedHmac {
 public:
  static constexpr std::size_t kTagBytes = Hash::kDigestBytes;

  explicit KeyedHmac(core::ByteView key) : hmac_(Hash::kId, key) {}
  void Tag(core::ByteView message, core::MutableBytes tag) const { hmac_.Tag({message}, tag); }

 private:
  core::Hmac hmac_;
};

template <class Function>
class MacKey final : public SymmetricMaterial<Function>, public Mac {
 public:
  using SymmetricMaterial<Function>::SymmetricMaterial;

 private:
  Primitives primitives() const override { return Primitives(this); }

  DigestBuffer Tag(core::ByteView message) const override {
    DigestBuffer tag(Function::kTagBytes);
    this->prepared().Tag(message, tag);
    return tag;
  }
};

template <class Hash>
void AddHmac(Table& table) {
  const AlgorithmFacts facts = SymmetricFacts(Concat("hmac-sha", 8 * Hash::kDigestBytes),
                                              kMac | kVerifyMac, Hash::kDigestBytes, Hash::Kernel);
  AddSymmetricRow<MacKey<KeyedHmac<Hash>>>(table, facts, kHmacKeySizes);
}

}  // namespace

void AddMacs(Table& table) {
  AddHmac<core::Sha256>(table);
  AddHmac<core::Sha384>(table);
  AddHmac<core::Sha512>(table);
  for (const std::size_t bytes : kAesKeyBytes) {
    AddSymmetricRow<MacKey<core::AesCmac>>(
        table, SymmetricFacts(AesName(bytes, "cmac"), kMac | kVerifyMac, bytes, core::Aes::Kernel));
  }
  table.known_answers.push_back(
      {"hmac-sha256", CountingBytes(32), "711f2accb8e5bc1abbce901d8f47ef16"});
  table.known_answers.push_back(
      {"hmac-sha512", CountingBytes(64), "50b19fcba01cfa433c5dd26112f8ca66"});
}

}  // namespace mortise::keystore
