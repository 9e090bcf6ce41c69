// Notices that a store's file has been overwritten under the one daemon that writes to it.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace mortise::keystore {

// Follows one stored value, such as the header. Thread-safe.
class Continuity {
 public:
  // Whether it is what this daemon last saw, or has tried to write since.
  bool Follows(const std::string& seen) {
    const std::lock_guard lock(mutex_);
    if (!known_ || seen == attempted_) known_ = seen;
    return seen == known_;
  }

  // Before a commit, which may be made even if it fails.
  void Attempt(std::string next) {
    const std::lock_guard lock(mutex_);
    attempted_ = std::move(next);
  }
  void Confirm() {
    const std::lock_guard lock(mutex_);
    known_ = std::exchange(attempted_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::optional<std::string> known_;
  std::optional<std::string> attempted_;
};

}  // namespace mortise::keystore
