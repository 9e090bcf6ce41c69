// Whether what a replica has cached can still be relied on.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "absl/status/status.h"
#include "keystore/base/deadline.h"

namespace mortise::keystore {

// Thread-safe. Without a Follower, as for a store that is not shared, it always holds.
class Freshness {
 public:
  // Takes no lock.
  bool Holds() const { return !until_.load(std::memory_order_acquire).Passed(); }
  static absl::Status StaleError();

  // Asks for a poll, and waits a moment for it. True if every change from before this call is now
  // known; false at once if the store is not shared, or the last poll failed.
  bool CatchUp();

  // The follower's side: AwaitNeed, and then BeginPoll and one of the other two, again and again.
  // AwaitNeed is false after Stop.
  bool AwaitNeed(std::chrono::milliseconds interval);
  void BeginPoll();
  void ConfirmPoll(Deadline until);
  void FailPoll();
  void Stop();

 private:
  std::atomic<Deadline> until_{Deadline()};

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  std::uint64_t polls_begun_ = 0;
  std::uint64_t confirmed_poll_ = 0;
  bool following_ = false;
  bool needed_ = false;
  bool stopped_ = false;
};

}  // namespace mortise::keystore
