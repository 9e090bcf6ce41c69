// The pauses between the tries of a call that the daemon has refused as OVERLOADED.
#pragma once

#include <algorithm>
#include <chrono>
#include <string_view>
#include <thread>

namespace mortise::frames {

using Clock = std::chrono::steady_clock;

inline constexpr std::string_view kOverloaded = "OVERLOADED";

class Backoff {
 public:
  explicit Backoff(Clock::time_point deadline) : deadline_(deadline) {}

  // False, at once, if the pause would leave the daemon too little time to answer another try.
  bool Pause() {
    const Clock::time_point now = Clock::now();
    // The clock's lowest digits differ between callers, also between a parent and its child.
    const Clock::duration pause =
        step_ / 2 + step_ / 2 * (now.time_since_epoch().count() % 251) / 250;
    if (now + pause + step_ >= deadline_) return false;
    std::this_thread::sleep_for(pause);
    step_ = std::min(2 * step_, kLongestStep);
    return true;
  }

 private:
  static constexpr Clock::duration kLongestStep = std::chrono::milliseconds(250);

  const Clock::time_point deadline_;
  Clock::duration step_ = std::chrono::milliseconds(2);
};

}  // namespace mortise::frames
