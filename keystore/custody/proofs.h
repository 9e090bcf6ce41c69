// Which protectors' secrets someone has lately shown to this daemon.
#pragma once

#include <chrono>
#include <iterator>
#include <map>
#include <mutex>
#include <string>

namespace mortise::keystore {

// The daemon cannot try a passphrase, or a key file that is kept elsewhere. It can only know that
// someone had the secret a short while ago. Thread-safe.
class Proofs {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::hours kLifetime{1};

  // `mark` is from StoreHeader::MarkOf.
  void Note(const std::string& mark, Clock::time_point now) {
    const std::lock_guard lock(mutex_);
    for (auto each = ends_.begin(); each != ends_.end();) {
      each = each->second <= now ? ends_.erase(each) : std::next(each);
    }
    ends_[mark] = now + kLifetime;
  }

  void Forget(const std::string& mark) {
    const std::lock_guard lock(mutex_);
    ends_.erase(mark);
  }

  bool Holds(const std::string& mark, Clock::time_point now) const {
    const std::lock_guard lock(mutex_);
    const auto found = ends_.find(mark);
    return found != ends_.end() && now < found->second;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Clock::time_point> ends_;
};

}  // namespace mortise::keystore
