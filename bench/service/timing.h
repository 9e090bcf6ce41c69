// What every caller in `tools/bench service` does and prints.
#pragma once

#include <grp.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

namespace mortise::bench {

using Clock = std::chrono::steady_clock;

inline double MicrosecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

// No rule is looked at for root, so callers become another user.
[[nodiscard]] inline bool BecomeUser(uid_t user) {
  return user == geteuid() ||
         (setgroups(0, nullptr) == 0 && setgid(user) == 0 && setuid(user) == 0);
}

struct Waits {
  // `call` returns whether it succeeded. It runs at least once.
  template <class Call>
  void Time(double seconds, Call&& call, std::chrono::microseconds pause = {}) {
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    do {
      if (pause.count() > 0) std::this_thread::sleep_for(pause);
      const Clock::time_point start = Clock::now();
      if (!call()) ++failures;
      microseconds.push_back(MicrosecondsSince(start));
    } while (Clock::now() < end);
  }

  void Add(const Waits& other) {
    microseconds.insert(microseconds.end(), other.microseconds.begin(), other.microseconds.end());
    failures += other.failures;
  }

  // The number of calls, of failures, and the median and p99 in microseconds.
  void Print() {
    std::sort(microseconds.begin(), microseconds.end());
    const std::size_t calls = microseconds.size();
    std::printf("%zu %zu %f %f\n", calls, failures, microseconds[calls / 2],
                microseconds[calls * 99 / 100]);
  }

  std::vector<double> microseconds;
  std::size_t failures = 0;
};

}  // namespace mortise::bench
