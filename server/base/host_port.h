// A TCP address to listen on.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace mortise::server {

struct HostPort {
  // "127.0.0.1:9742", "[::1]:9742" or "localhost:9742".
  static absl::StatusOr<HostPort> Parse(const std::string& text);

  std::string ToString() const;
  // The same with a numeric host: IPv4, if the name has both kinds.
  absl::StatusOr<HostPort> Resolve() const;

  std::string host;
  std::uint16_t port = 0;  // 0 asks for any free one.
};

}  // namespace mortise::server
