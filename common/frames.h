// The greeting and the frame header of docs/frames.md, for the daemon and its C++ clients.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mortise::frames {

inline constexpr std::string_view kGreeting = "MORTISE\x01";
inline constexpr std::size_t kHeaderSize = 16;
inline constexpr std::size_t kMaxNameSize = 255;

enum class Kind : std::uint8_t { kCall = 1, kOpen, kMessage, kEnd, kCancel, kResult };

struct Header {
  // From kHeaderSize bytes. Nothing is checked.
  static Header Read(const unsigned char* bytes) {
    const auto number = [bytes](int at, int size) {
      std::uint32_t value = 0;
      for (int i = 0; i < size; ++i) value = value << 8 | bytes[at + i];
      return value;
    };
    return {number(0, 4),
            number(4, 4),
            static_cast<Kind>(bytes[8]),
            bytes[9],
            static_cast<std::uint16_t>(number(10, 2)),
            number(12, 4)};
  }

  void Write(unsigned char* bytes) const {
    const auto put = [bytes](int at, int size, std::uint32_t value) {
      for (int i = size - 1; i >= 0; --i, value >>= 8) bytes[at + i] = value & 0xff;
    };
    put(0, 4, payload_size);
    put(4, 4, call_id);
    put(8, 1, static_cast<std::uint8_t>(kind));
    put(9, 1, status);
    put(10, 2, name_size);
    put(12, 4, timeout_ms);
  }

  std::uint32_t payload_size = 0;
  std::uint32_t call_id = 0;
  Kind kind = Kind::kCall;
  std::uint8_t status = 0;
  std::uint16_t name_size = 0;
  std::uint32_t timeout_ms = 0;
};

}  // namespace mortise::frames
