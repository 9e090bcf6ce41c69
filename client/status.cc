#include "client/status.h"

#include "common/reason.h"

namespace mortise::client {

absl::Status Error(absl::StatusCode code, std::string_view reason, const std::string& message) {
  return common::WithReason({code, message}, reason);
}

std::string Reason(const absl::Status& status) { return common::ReasonOf(status); }

absl::Status StatusOf(const v1::Result& result) {
  if (!result.has_error()) return absl::OkStatus();
  const v1::Error& error = result.error();
  return Error(static_cast<absl::StatusCode>(error.code()), error.reason(), error.message());
}

}  // namespace mortise::client
