// A reason is a stable name, such as "DISK_FULL", that an error carries for programs to act on.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/cord.h"

namespace mortise::common {

inline constexpr char kReasonPayload[] = "mortise-reason";

inline absl::Status WithReason(absl::Status status, std::string_view reason) {
  // Not a std::string: Clang 19 and Debian's Abseil mangle that constructor differently.
  const absl::string_view text(reason.data(), reason.size());
  if (!reason.empty()) status.SetPayload(kReasonPayload, absl::Cord(text));
  return status;
}

// Empty if the error has none.
inline std::string ReasonOf(const absl::Status& status) {
  return std::string(status.GetPayload(kReasonPayload).value_or(absl::Cord()));
}

}  // namespace mortise::common
