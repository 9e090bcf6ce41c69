// The mechanisms that wrap one key under another. docs/wrapping.md gives their bytes.
#include "keystore/algorithms/wrapping.h"

#include "core/cipher/key_wrap.h"
#include "core/encoding/oid.h"
#include "core/hash/hkdf.h"
#include "core/host/system_random.h"
#include "keystore/algorithms/algorithm.h"
#include "keystore/algorithms/key_type.h"

namespace mortise::keystore {
namespace {

using core::AsBytes;
using core::ByteView;

constexpr std::size_t kKwpKeyBytes = 32;
// Far above any key and its wrapping. Opening more would take locked memory for nothing.
constexpr std::size_t kMaxWrappedSecretBytes = 3 * core::kMaxKeyDerBytes;

// `key` is one that AES takes.
std::string WrapWithKwp(ByteView key, ByteView secret) {
  std::string wrapped(core::WrappedBytes(secret.size()), '\0');
  core::KwpWrap(core::Aes(key), secret, core::AsMutableBytes(wrapped));
  return wrapped;
}

std::optional<SecretBytes> Shortened(SecretBytes bytes, std::optional<std::size_t> size) {
  if (!size) return std::nullopt;
  bytes.resize(*size);
  return bytes;
}

std::optional<SecretBytes> UnwrapWithKwp(ByteView key, ByteView wrapped) {
  if (key.size() != 16 && key.size() != 24 && key.size() != 32) return std::nullopt;
  SecretBytes secret(wrapped.size());
  const std::optional<std::size_t> size = core::KwpUnwrap(core::Aes(key), wrapped, secret);
  return Shortened(std::move(secret), size);
}

SecretBytes HkdfOfKey(ByteView key, ByteView info, std::size_t size) {
  SecretBytes derived(size);
  core::Hkdf(core::HashId::kSha256, key, /*salt=*/{}, info, derived);
  return derived;
}

// No other software has a bare format for HPKE, so this one can be set apart too.
ByteView HpkeInfo(ByteView binding) {
  return binding.empty() ? AsBytes(kWrappedKeyMagic) : binding;
}

}  // namespace

SecretBytes KeyMaterial::BareSecret() const {
  SecretBytes secret = SecretPart();
  const KeyType* type = algorithm_.key_type();
  if (type == nullptr || !type->has_der()) return secret;

  core::KeyParts parts;
  std::optional<core::OidBytes> oid;
  std::string point;
  if (type->kind == core::KeyKind::kRsa) {
    core::Require(core::ParseKey(secret, parts) == core::DecodeError::kNone);
  } else {
    parts.kind = type->kind;
    parts.secret = secret;
  }
  if (type->kind == core::KeyKind::kEc) {
    oid = core::OidFromText(type->curve->oid);
    point = PublicPart();
    parts.curve_oid = oid.value();
    parts.point = AsBytes(point);
  }
  SecretBytes buffer(core::kMaxKeyDerBytes);
  return ToSecretBytes(core::WriteKey(parts, core::KeyFormat::kPkcs8, buffer).value());
}

absl::StatusOr<std::string> KeyMaterial::Wrap(ByteView secret, ByteView binding) const {
  const auto seal = [&](const Ciphering& ciphering) -> absl::StatusOr<std::string> {
    ASSIGN_OR_RETURN(const std::size_t size, SealedSize(ciphering));
    std::string sealed(size, '\0');
    Seal(ciphering, core::AsMutableBytes(sealed));
    return sealed;
  };
  Ciphering ciphering;
  ciphering.input = secret;
  if (algorithm_.wrap_mechanism == WrapMechanism::kHpke) {
    ciphering.info = HpkeInfo(binding);
    return seal(ciphering);
  }
  if (algorithm_.wrap_mechanism == WrapMechanism::kRsaAes) {
    SecretBytes one_time_key(kKwpKeyBytes);
    host::SystemRandom().Fill(one_time_key);
    ciphering.input = one_time_key;
    ciphering.associated_data = binding;
    ASSIGN_OR_RETURN(const std::string sealed_key, seal(ciphering));
    return sealed_key + WrapWithKwp(one_time_key, secret);
  }
  // AES key wrap has no associated data, so each binding gets a key of its own.
  if (binding.empty()) return seal(ciphering);
  return WrapWithKwp(HkdfOfKey(SecretPart(), binding, kKwpKeyBytes), secret);
}

std::optional<SecretBytes> KeyMaterial::Unwrap(ByteView wrapped, ByteView binding) const {
  const auto open = [&](const Ciphering& ciphering) {
    SecretBytes opened(ciphering.input.size());
    const std::optional<std::size_t> size = Open(ciphering, opened);
    return Shortened(std::move(opened), size);
  };
  if (public_only() || wrapped.size() > kMaxWrappedSecretBytes) return std::nullopt;
  Ciphering ciphering;
  ciphering.input = wrapped;
  if (algorithm_.wrap_mechanism == WrapMechanism::kHpke) {
    ciphering.info = HpkeInfo(binding);
    return open(ciphering);
  }
  if (algorithm_.wrap_mechanism == WrapMechanism::kRsaAes) {
    const std::size_t modulus_bytes = algorithm_.key_type()->rsa_bits / 8;
    if (wrapped.size() < modulus_bytes) return std::nullopt;
    ciphering.input = wrapped.first(modulus_bytes);
    ciphering.associated_data = binding;
    const std::optional<SecretBytes> one_time_key = open(ciphering);
    if (!one_time_key) return std::nullopt;
    return UnwrapWithKwp(*one_time_key, wrapped.subspan(modulus_bytes));
  }
  if (binding.empty()) return open(ciphering);
  return UnwrapWithKwp(HkdfOfKey(SecretPart(), binding, kKwpKeyBytes), wrapped);
}

// Extraction comes first, so that no MAC that an HMAC key gives out is one of its derived keys.
NewMaterial KeyMaterial::DeriveKey(ByteView context, const Algorithm& derived) const {
  return derived.ImportSecret(HkdfOfKey(SecretPart(), context, derived.symmetric_key_bytes));
}

}  // namespace mortise::keystore
