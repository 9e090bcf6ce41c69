// Mortise's own format of a wrapped key:
//
//   "mortise-wrapped-key" | format (1) | header's length (2, big-endian) | header | wrapped secret
//
// All that comes before the wrapped secret is its binding, which the mechanism authenticates.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "mortise/v1/wrapping.pb.h"

namespace mortise::keystore {

std::string WriteBinding(const v1::WrappedKeyHeader& header);

// Views of the input. For the bare format, `binding` and `header` are empty.
struct WrappedParts {
  std::string_view binding;
  std::string_view header;
  std::string_view secret;
};
absl::StatusOr<WrappedParts> SplitWrappedKey(std::string_view wrapped, bool bare);

// For a header whose binding has proved authentic. Its policy comes out normalised.
absl::StatusOr<v1::WrappedKeyHeader> ReadWrappedKeyHeader(std::string_view header);

}  // namespace mortise::keystore
