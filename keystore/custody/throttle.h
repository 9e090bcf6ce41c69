// Slows down the guessing of a secret.
#pragma once

#include <algorithm>
#include <chrono>

namespace mortise::keystore {

// The third failure in a row brings a wait of a second, and each further one doubles it, to about a
// minute. It goes by the steady clock, which setting the time does not move.
class Throttle {
 public:
  using Clock = std::chrono::steady_clock;

  // Zero once an attempt may be made.
  std::chrono::seconds Wait(Clock::time_point now) const {
    return std::chrono::ceil<std::chrono::seconds>(std::max(next_attempt_, now) - now);
  }

  void NoteFailure(Clock::time_point now) {
    failures_ = std::min(failures_ + 1, kFirstWaitAt + kMaxDoublings);
    if (failures_ < kFirstWaitAt) return;
    next_attempt_ = now + std::chrono::seconds(1 << (failures_ - kFirstWaitAt));
  }

  void NoteSuccess() { *this = {}; }

 private:
  static constexpr int kFirstWaitAt = 3;
  static constexpr int kMaxDoublings = 6;

  int failures_ = 0;
  Clock::time_point next_attempt_{};
};

}  // namespace mortise::keystore
