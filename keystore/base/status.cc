#include "keystore/base/status.h"

#include "absl/strings/escaping.h"
#include "common/reason.h"

namespace mortise::keystore {

absl::Status internal::MakeError(const Reason& reason, const std::string& message) {
  return common::WithReason({reason.code, message}, reason.name);
}

std::string ReasonOf(const absl::Status& status) {
  const std::string name = common::ReasonOf(status);
  return name.empty() ? absl::StatusCodeToString(status.code()) : name;
}

std::string Quote(std::string_view text) {
  constexpr std::size_t kMaxShown = 160;  // More than any valid name.
  return Concat("\"", absl::CHexEscape(internal::Piece(text.substr(0, kMaxShown))),
                text.size() > kMaxShown ? "\"..." : "\"");
}

}  // namespace mortise::keystore
