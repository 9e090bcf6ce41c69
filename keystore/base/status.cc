#include "keystore/base/status.h"

#include "absl/strings/cord.h"
#include "absl/strings/escaping.h"

namespace mortise::keystore {
namespace {

constexpr char kReasonPayload[] = "mortise-reason";

}  // namespace

absl::Status internal::MakeError(const Reason& reason, const std::string& message) {
  absl::Status status(reason.code, message);
  status.SetPayload(kReasonPayload, absl::Cord(Piece(reason.name)));
  return status;
}

std::string ReasonOf(const absl::Status& status) {
  if (const auto name = status.GetPayload(kReasonPayload)) return std::string(*name);
  return absl::StatusCodeToString(status.code());
}

std::string Quote(std::string_view text) {
  constexpr std::size_t kMaxShown = 160;  // More than any valid name.
  return Concat("\"", absl::CHexEscape(internal::Piece(text.substr(0, kMaxShown))),
                text.size() > kMaxShown ? "\"..." : "\"");
}

}  // namespace mortise::keystore
