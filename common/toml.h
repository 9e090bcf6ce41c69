// Parses a user's TOML file: the daemon's config, or a manifest.
#pragma once

#include <toml++/toml.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace mortise::common {

// The most parts in a dotted name, and the most brackets and braces that may be open at once.
// The library recurses once for each level of the tree, and these keep it to about 300 levels.
inline constexpr std::size_t kMaxTomlNesting = 16;

// An error's message starts with `file_name`, and with the line if one is to blame. Its code is
// OUT_OF_RANGE for a file beyond the limit above, and otherwise INVALID_ARGUMENT.
absl::StatusOr<toml::table> ParseToml(std::string_view text, const std::string& file_name);

}  // namespace mortise::common
