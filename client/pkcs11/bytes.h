// Helpers for the module's buffers, which wipe themselves.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "client/frames/bytes.h"
#include "core/ct/bytes.h"
#include "core/ct/secret.h"
#include "core/encoding/hex.h"

namespace mortise::pkcs11 {

using core::AsBytes;
using core::AsText;
using core::Byte;
using core::ByteView;
using frames::Bytes;
using frames::WipingAllocator;

inline Bytes ToBytes(ByteView bytes) { return {bytes.begin(), bytes.end()}; }
inline void Append(Bytes& to, ByteView more) { to.insert(to.end(), more.begin(), more.end()); }
inline bool EqualInVariableTime(ByteView a, ByteView b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

inline std::string ToHex(ByteView bytes) {
  std::string text(2 * bytes.size(), '\0');
  core::EncodeHex(bytes, core::AsMutableBytes(text));
  return text;
}

}  // namespace mortise::pkcs11
