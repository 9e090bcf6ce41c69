// A failed system call on a file that the user named.
#pragma once

#include <cerrno>
#include <string>
#include <system_error>

#include "absl/status/status.h"

namespace mortise::common {

// "cannot <action> <path>: <errno's text>".
inline absl::Status FileError(const char* action, const std::string& path, int error) {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  return {full ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kInvalidArgument,
          "cannot " + (action + (" " + path)) + ": " + std::generic_category().message(error)};
}

}  // namespace mortise::common
