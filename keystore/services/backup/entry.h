// What a backup's chunks hold: whole entries, each key followed by its parts.
//
//   kind (1) | length of name (4) | name | length of content (4) | content
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "keystore/base/bytes.h"

namespace mortise::keystore {

struct BackupEntry {
  enum class Kind : std::uint8_t {
    kKey = 1,      // The uid, and then the message Key.
    kPart = 2,     // The record's plaintext.
    kDamaged = 3,  // A part that did not open. It has no content.
    // These three are from format 2 on, and have no content.
    kDamagedKey = 4,      // Left out, with its parts.
    kDeviceBoundKey = 5,  // Left out on purpose.
    kRosterLost = 6,      // Records may be missing without a trace. It has no name either.
  };

  void AppendTo(SecretBytes& chunk) const {
    chunk.push_back(static_cast<core::Byte>(kind));
    AppendField<std::uint32_t>(core::AsBytes(name), chunk);
    AppendField<std::uint32_t>(content, chunk);
  }

  // Moves `chunk` past the entry. Nothing, if it holds no whole one.
  static std::optional<BackupEntry> TakeFrom(core::ByteView& chunk) {
    if (chunk.empty()) return std::nullopt;
    const auto kind = static_cast<Kind>(chunk[0]);
    chunk = chunk.subspan(1);
    const std::optional<core::ByteView> name = TakeField<std::uint32_t>(chunk);
    const std::optional<core::ByteView> content = TakeField<std::uint32_t>(chunk);
    if (!name || !content) return std::nullopt;
    return BackupEntry{kind, core::AsText(*name), *content};
  }

  Kind kind;
  std::string_view name;
  core::ByteView content;
};

}  // namespace mortise::keystore
