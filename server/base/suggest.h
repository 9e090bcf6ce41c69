// Picks a word from a list, and helps with one that is not on it.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace mortise::server {

// The index of `word` in `choices`, in any letter case, and with "-" and "_" alike. The error says
// that it is an unknown `kind`, and offers the nearest choice.
absl::StatusOr<std::size_t> Choose(std::string_view kind, std::string_view word,
                                   const std::vector<std::string_view>& choices);

}  // namespace mortise::server
