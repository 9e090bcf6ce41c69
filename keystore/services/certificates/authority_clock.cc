#include "keystore/services/certificates/authority_clock.h"

#include <algorithm>

#include "common/unset_clock.h"
#include "keystore/base/reasons.h"
#include "keystore/keyring/stored_chains.h"

namespace mortise::keystore {
namespace {

// The start of 2056. No authority begins later than this without an operator's word.
constexpr std::int64_t kLatestLikelyStart = 2'713'910'400;

template <class... Pieces>
absl::Status WrongClock(std::int64_t now, const Pieces&... problem) {
  return Error(reason::kClockWrong, "the daemon's clock says ", UtcMinuteOf(now), ", ", problem...);
}

absl::Status CheckClockIsSet(std::int64_t now) {
  if (now >= kEarliestTrueSecond) return absl::OkStatus();
  return WrongClock(now, "so it has not been set: set it, and try again");
}

absl::Status CheckClockBetween(std::int64_t past, std::int64_t latest, std::int64_t now,
                               std::string_view remedy) {
  RETURN_IF_ERROR(CheckClockIsSet(now));
  const bool behind = now < past - kClockSlackSeconds;
  if (!behind && now <= latest + kLongestIdleSeconds) return absl::OkStatus();
  return WrongClock(now, behind ? "but it has already been " : "over five years after ",
                    UtcMinuteOf(behind ? past : latest), ": set it, or if it is right, ", remedy);
}

}  // namespace

absl::Status CheckClock(const stored::AuthorityClock& clock, std::int64_t now) {
  return CheckClockBetween(clock.past(), clock.latest(), now, "run `mortise ca confirm-clock`");
}

absl::StatusOr<stored::AuthorityClock> StartClock(std::int64_t key_made, std::int64_t now,
                                                  bool confirmed) {
  constexpr std::string_view kRemedy = "use confirm_clock (--confirm-clock)";
  if (!confirmed && key_made >= kEarliestTrueSecond && key_made < kLatestLikelyStart) {
    RETURN_IF_ERROR(CheckClockBetween(key_made, key_made, now, kRemedy));
  }
  if (!confirmed && now >= kLatestLikelyStart) {
    return WrongClock(now, "decades after this release: set it, or if it is right, ", kRemedy);
  }
  stored::AuthorityClock clock;
  clock.set_horizon(now);
  RETURN_IF_ERROR(ResetClock(clock, now));
  return clock;
}

absl::Status ResetClock(stored::AuthorityClock& clock, std::int64_t now) {
  RETURN_IF_ERROR(CheckClockIsSet(now));
  clock.set_latest(now);
  clock.set_past(now);
  clock.set_horizon(std::min(clock.horizon(), now));
  return absl::OkStatus();
}

void NoteTime(stored::AuthorityClock& clock, std::int64_t now) {
  if (now < clock.latest()) clock.set_latest(std::max(now, clock.past()));
  if (now < clock.latest() + kSecondsInDay) return;
  clock.set_past(clock.latest());
  clock.set_latest(now);
  clock.set_horizon(std::min(clock.past(), clock.horizon() + 31 * kSecondsInDay));
}

}  // namespace mortise::keystore
