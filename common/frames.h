// The greeting and the frame header of docs/frames.md, for the daemon and its C++ clients.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/ct/bytes.h"

namespace mortise::frames {

inline constexpr std::string_view kGreeting = "MORTISE\x01";
inline constexpr std::size_t kHeaderSize = 16;
inline constexpr std::size_t kMaxNameSize = 255;

enum class Kind : std::uint8_t { kCall = 1, kOpen, kMessage, kEnd, kCancel, kResult };

struct Header {
  // From kHeaderSize bytes. Nothing is checked.
  static Header Read(const unsigned char* bytes) {
    return {core::LoadBigEndian<std::uint32_t>(bytes),
            core::LoadBigEndian<std::uint32_t>(bytes + 4),
            static_cast<Kind>(bytes[8]),
            bytes[9],
            static_cast<std::uint16_t>(bytes[10] << 8 | bytes[11]),
            core::LoadBigEndian<std::uint32_t>(bytes + 12)};
  }

  void Write(unsigned char* bytes) const {
    core::StoreBigEndian(payload_size, bytes);
    core::StoreBigEndian(call_id, bytes + 4);
    bytes[8] = static_cast<std::uint8_t>(kind);
    bytes[9] = status;
    bytes[10] = name_size >> 8;
    bytes[11] = name_size & 0xff;
    core::StoreBigEndian(timeout_ms, bytes + 12);
  }

  std::uint32_t payload_size = 0;
  std::uint32_t call_id = 0;
  Kind kind = Kind::kCall;
  std::uint8_t status = 0;
  std::uint16_t name_size = 0;
  std::uint32_t timeout_ms = 0;
};

}  // namespace mortise::frames
