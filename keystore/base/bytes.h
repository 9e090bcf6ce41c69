// The pieces that the stored formats are made of. Numbers and lengths are big-endian.
#pragma once

#include <limits>
#include <optional>
#include <string>

#include "core/hash/hash.h"
#include "core/host/system_random.h"
#include "keystore/base/secure_memory.h"

namespace mortise::keystore {

template <class Number>
std::string NumberBytes(Number number) {
  core::ByteArray<sizeof number> bytes;
  core::StoreBigEndian(number, bytes.data());
  return std::string(core::AsText(bytes));
}

// A field is its length, as a `Length`, and then its bytes. `out` is a string or SecretBytes.
template <class Length, class Bytes>
void AppendField(core::ByteView field, Bytes& out) {
  core::Require(field.size() <= std::numeric_limits<Length>::max());
  const std::string length = NumberBytes(static_cast<Length>(field.size()));
  out.insert(out.end(), length.begin(), length.end());
  out.insert(out.end(), field.begin(), field.end());
}

// Moves `rest` past its first field. Nothing, if it holds no whole one.
template <class Length>
std::optional<core::ByteView> TakeField(core::ByteView& rest) {
  if (rest.size() < sizeof(Length)) return std::nullopt;
  const std::size_t length = core::LoadBigEndian<Length>(rest.data());
  if (length > rest.size() - sizeof(Length)) return std::nullopt;
  const core::ByteView field = rest.subspan(sizeof(Length), length);
  rest = rest.subspan(sizeof(Length) + length);
  return field;
}

// SHA-256.
inline std::string DigestOf(std::string_view bytes) {
  std::string digest(core::DigestBytes(core::HashId::kSha256), '\0');
  core::Digest(core::HashId::kSha256, core::AsBytes(bytes), core::AsMutableBytes(digest));
  return digest;
}

inline SecretBytes RandomSecret(std::size_t size) {
  SecretBytes secret(size);
  host::SystemRandom().Fill(secret);
  return secret;
}

}  // namespace mortise::keystore
