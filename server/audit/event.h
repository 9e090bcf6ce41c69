// What an audit line says, before it has its place in a chain.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/time/clock.h"

namespace google::protobuf {
class Message;
}

namespace mortise::server {

// Members of a JSON object, each with a comma in front. They are always printable ASCII.
class AuditEvent {
 public:
  // With its frame, a line then fits the 4,096 bytes that a pipe takes in one piece.
  static constexpr std::size_t kMaxBytes = 3584;

  AuditEvent(std::string_view who, std::string_view event);
  // Something that the daemon did by itself.
  explicit AuditEvent(std::string_view event) : AuditEvent("mortised", event) {}

  // Text is cut at 256 bytes. A member that does not fit is left out.
  AuditEvent& Text(std::string_view name, std::string_view text);
  AuditEvent& Number(std::string_view name, std::uint64_t number);
  // Adds "key", "request" and "result", from the fields that the .proto files mark as logged.
  AuditEvent& Call(const google::protobuf::Message* request,
                   const google::protobuf::Message* response = nullptr);

  absl::Time time() const { return time_; }
  const std::string& members() const { return members_; }
  // The member "key" up to any quotation mark, which no stored key's name has. It may be empty.
  std::string_view KeyName() const;

  // How many times it happened, of which `time` is the first.
  std::uint64_t count = 1;

 private:
  AuditEvent& Add(std::string_view name, std::string_view json);

  absl::Time time_ = absl::Now();
  std::string members_;
};

}  // namespace mortise::server
