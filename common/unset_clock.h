// Tells a clock that has not been set, as on a box with no battery, from one that may be right.
#pragma once

#include <cstdint>

#include "absl/time/time.h"

namespace mortise {

// 1 January 2026, before Mortise's first release.
inline constexpr std::int64_t kEarliestTrueSecond = 1'767'225'600;
inline constexpr absl::Time kEarliestTrueTime = absl::FromUnixSeconds(kEarliestTrueSecond);

constexpr bool IsClockSet(absl::Time now) { return now >= kEarliestTrueTime; }

}  // namespace mortise
