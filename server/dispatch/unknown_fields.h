// Refuses fields that this daemon does not know, which protobuf would silently skip.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace google::protobuf {
class Descriptor;
class Message;
}  // namespace google::protobuf

namespace mortise::server {

// Looks through a request's bytes before they are parsed, at a few nanoseconds a field. Asking the
// parsed message, by reflection, would cost more than some of the operations do.
class WireScanner {
 public:
  enum class Verdict { kClean, kUnknownField, kMalformed, kTooManyFields };

  // An empty message takes 2 bytes on the wire, and 50 times that in memory.
  static constexpr std::size_t kMaxFields = 1 << 16;

  explicit WireScanner(const google::protobuf::Descriptor* type) : root_(ShapeOf(type)) {}
  WireScanner(const WireScanner&) = delete;
  WireScanner& operator=(const WireScanner&) = delete;

  Verdict Scan(std::string_view bytes) const;

 private:
  struct Field {
    std::uint8_t wire_types = 0;  // A bit for each one that protobuf would accept.
    const std::vector<Field>* message = nullptr;
  };
  using Shape = std::vector<Field>;  // By field number.
  class Pass;

  const Shape* ShapeOf(const google::protobuf::Descriptor* type);

  std::map<const google::protobuf::Descriptor*, Shape> shapes_;
  const Shape* root_;
};

// Slow, and names the field. The first looks at the message itself, the second also inside it.
absl::Status RefuseOwnUnknownFields(const google::protobuf::Message& message);
absl::Status RefuseUnknownFields(const google::protobuf::Message& message);

}  // namespace mortise::server
