// AES key wrap, and the unauthenticated modes that old devices speak.
#include "core/cipher/aes_modes.h"

#include "core/cipher/key_wrap.h"
#include "keystore/algorithms/symmetric_keys.h"

namespace mortise::keystore {
namespace {

using core::Aes;
using core::MutableBytes;

template <bool kPadded>
class WrappingKey final : public SymmetricMaterial<Aes>, public Encrypter, public Decrypter {
 public:
  using SymmetricMaterial::SymmetricMaterial;

 private:
  Primitives primitives() const override { return Primitives(this); }

  absl::StatusOr<std::size_t> SealedSize(const CipherOptions& /*options*/,
                                         std::size_t size) const override {
    if (kPadded ? core::KwpCanWrap(size) : core::KwCanWrap(size)) return core::WrappedBytes(size);
    return Error(reason::kInvalidArgument, algorithm().name, " wraps ",
                 kPadded ? "at least one byte" : "a multiple of 8 bytes, from 16 up", ", not ",
                 size);
  }

  void Seal(const CipherOptions& /*options*/, core::ByteView plaintext,
            MutableBytes sealed) const override {
    (kPadded ? core::KwpWrap : core::KwWrap)(prepared(), plaintext, sealed);
  }

  std::optional<std::size_t> Open(const CipherOptions& /*options*/, core::ByteView sealed,
                                  MutableBytes plaintext) const override {
    return (kPadded ? core::KwpUnwrap : core::KwUnwrap)(prepared(), sealed, plaintext);
  }
};

class CbcKey final : public SymmetricMaterial<Aes>, public Encrypter, public Decrypter {
 public:
  using SymmetricMaterial::SymmetricMaterial;

 private:
  Primitives primitives() const override { return Primitives(this); }

  absl::StatusOr<std::size_t> SealedSize(const CipherOptions& /*options*/,
                                         std::size_t size) const override {
    return core::CbcPaddedBytes(size);
  }

  void Seal(const CipherOptions& options, core::ByteView plaintext,
            MutableBytes sealed) const override {
    core::CbcEncryptPadded(prepared(), options.nonce, plaintext, sealed);
  }

  std::optional<std::size_t> Open(const CipherOptions& options, core::ByteView sealed,
                                  MutableBytes plaintext) const override {
    return core::CbcDecryptPadded(prepared(), options.nonce, sealed, plaintext);
  }
};

class CtrKey final : public SymmetricMaterial<Aes>, public Encrypter, public Decrypter {
 public:
  using SymmetricMaterial::SymmetricMaterial;

 private:
  Primitives primitives() const override { return Primitives(this); }

  absl::StatusOr<std::size_t> SealedSize(const CipherOptions& /*options*/,
                                         std::size_t size) const override {
    return size;
  }

  void Seal(const CipherOptions& options, core::ByteView plaintext,
            MutableBytes sealed) const override {
    core::CtrCrypt(prepared(), options.nonce, plaintext, sealed);
  }

  std::optional<std::size_t> Open(const CipherOptions& options, core::ByteView sealed,
                                  MutableBytes plaintext) const override {
    Seal(options, sealed, plaintext);
    return plaintext.size();
  }
};

AlgorithmFacts Facts(const char* mode, std::size_t key_bytes, std::size_t nonce_bytes = 0) {
  return SymmetricFacts(AesName(key_bytes, mode), kEncrypt | kDecrypt, key_bytes, Aes::Kernel,
                        nonce_bytes);
}

AlgorithmFacts WrappingFacts(const char* mode) {
  AlgorithmFacts facts = Facts(mode, 32);
  facts.wrap_mechanism = WrapMechanism::kAes;
  return facts;
}

template <class Material>
void AddUnauthenticated(Table& table, const char* mode) {
  for (const std::size_t bytes : kAesKeyBytes) {
    AlgorithmFacts facts = Facts(mode, bytes, Aes::kBlockBytes);
    facts.raw_only = true;
    AddSymmetricRow<Material>(table, facts);
  }
}

}  // namespace

void AddAesModes(Table& table) {
  AddSymmetricRow<WrappingKey<false>>(table, WrappingFacts("kw"));
  AddSymmetricRow<WrappingKey<true>>(table, WrappingFacts("kwp"));
  AddUnauthenticated<CbcKey>(table, "cbc");
  AddUnauthenticated<CtrKey>(table, "ctr");
  table.known_answers.push_back(
      {"aes128-cbc", CountingBytes(16), "410ae0466801b4ee08df7ea9b223c599"});
  table.known_answers.push_back(
      {"aes192-ctr", CountingBytes(24), "4200f747581c8b91c45d499b8085a63b"});
}

}  // namespace mortise::keystore
