// A call can fail although the store has changed: a commit that was not confirmed, or work in
// several steps that was cut short. Such an error carries a mark, so that it is audited as a
// change.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/cord.h"

namespace mortise::keystore {

inline constexpr char kMayHaveChangedPayload[] = "mortise-may-have-changed";

// The two marks leave a success as it is.
inline absl::Status MarkMayHaveChanged(absl::Status status) {
  status.SetPayload(kMayHaveChangedPayload, absl::Cord());
  return status;
}

inline absl::Status MarkHasChanged(absl::Status status) {
  status.SetPayload(kMayHaveChangedPayload, absl::Cord("certainly"));
  return status;
}

// True for both marks.
inline bool MayHaveChanged(const absl::Status& status) {
  return status.GetPayload(kMayHaveChangedPayload).has_value();
}

inline bool HasChanged(const absl::Status& status) {
  return !status.GetPayload(kMayHaveChangedPayload).value_or(absl::Cord()).empty();
}

}  // namespace mortise::keystore
