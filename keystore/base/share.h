// The rule by which the daemon shares each of its pools between callers.
#pragma once

#include <cstddef>

namespace mortise::keystore {

// Think of a pool of 4/3 of the limit, of which a caller may hold three times what is left free. A
// lone caller then gets the limit, and n greedy ones get 4/(3n+1) of it each, so some always stays
// free. `held` is the caller's own, and `all` includes it.
constexpr bool FitsFairShare(std::size_t held, std::size_t all, std::size_t limit) {
  return held + 3 * all <= 4 * limit;
}

}  // namespace mortise::keystore
