// Authenticated encryption under a nonce: AES-GCM, ChaCha20-Poly1305 and NaCl's secretbox.
#include "core/cipher/aes_gcm.h"
#include "core/cipher/chacha20_poly1305.h"
#include "core/cipher/secretbox.h"
#include "keystore/algorithms/symmetric_keys.h"

namespace mortise::keystore {
namespace {

using core::MutableBytes;

template <class Cipher>
class AeadKey final : public SymmetricMaterial<Cipher>, public Encrypter, public Decrypter {
 public:
  using SymmetricMaterial<Cipher>::SymmetricMaterial;

  // NaCl has no associated data, and puts the tag before the ciphertext, not after it.
  static constexpr bool kNacl = std::is_same_v<Cipher, core::SecretBox>;

 private:
  static constexpr std::size_t kTagBytes = Cipher::kTagBytes;

  Primitives primitives() const override { return Primitives(this); }

  absl::StatusOr<std::size_t> SealedSize(const CipherOptions& /*options*/,
                                         std::size_t size) const override {
    return size + kTagBytes;
  }

  void Seal(const CipherOptions& options, core::ByteView plaintext,
            MutableBytes sealed) const override {
    if constexpr (kNacl) {
      this->prepared().Seal(options.nonce, plaintext, sealed.last(plaintext.size()),
                            sealed.first(kTagBytes));
    } else {
      this->prepared().Seal(options.nonce, options.associated_data, plaintext,
                            sealed.first(plaintext.size()), sealed.last(kTagBytes));
    }
  }

  std::optional<std::size_t> Open(const CipherOptions& options, core::ByteView sealed,
                                  MutableBytes plaintext) const override {
    if (sealed.size() < kTagBytes) return std::nullopt;
    const std::size_t size = sealed.size() - kTagBytes;
    bool genuine = false;
    if constexpr (kNacl) {
      genuine = this->prepared().Open(options.nonce, sealed.last(size), sealed.first(kTagBytes),
                                      plaintext.first(size));
    } else {
      genuine = this->prepared().Open(options.nonce, options.associated_data, sealed.first(size),
                                      sealed.last(kTagBytes), plaintext.first(size));
    }
    return genuine ? std::optional(size) : std::nullopt;
  }
};

template <class Cipher>
void Add(Table& table, std::string name, std::size_t key_bytes = Cipher::kKeyBytes) {
  AlgorithmFacts facts = SymmetricFacts(std::move(name), kEncrypt | kDecrypt, key_bytes,
                                        Cipher::Kernel, Cipher::kNonceBytes);
  if (!AeadKey<Cipher>::kNacl) facts.fields |= kAssociatedDataField;
  AddSymmetricRow<AeadKey<Cipher>>(table, facts);
}

}  // namespace

void AddAeads(Table& table) {
  for (const std::size_t bytes : kAesKeyBytes)
    Add<core::AesGcm>(table, AesName(bytes, "gcm"), bytes);
  Add<core::ChaCha20Poly1305>(table, "chacha20-poly1305");
  Add<core::SecretBox>(table, "xsalsa20-poly1305");
  table.known_answers.push_back(
      {"aes256-gcm", CountingBytes(32), "b84cde4d117f66268a3a9cb2cc2b4831"});
  table.known_answers.push_back(
      {"chacha20-poly1305", CountingBytes(32), "ac168924003f1eb084ea72529be492d2"});
  table.known_answers.push_back(
      {"xsalsa20-poly1305", CountingBytes(32), "ac78608f1162c6b84d08848f07f0fc01"});
}

}  // namespace mortise::keystore
