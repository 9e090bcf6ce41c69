// Whether commits reach the synchronous standby, if the server has one.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <thread>

#include "keystore/storage/postgres/pool.h"

namespace mortise::keystore::postgres {

absl::StatusOr<bool> HasSynchronousStandby(Session& session);

// Commits the open transaction with a write that leaves nothing behind. A standby confirms commits
// in order, so it then has all that was visible before.
absl::Status CommitProbe(Session& session);

// A plain role may not see the state of standbys, but it sees its own commits wait for them. So the
// watch looks for a commit that is stuck, and makes one each second if none is waiting.
//
// A stuck commit is never cancelled: that would show others a change that a failover can undo.
class StandbyWatch {
 public:
  explicit StandbyWatch(Server& server) : pool_(server, kPatience), thread_([this] { Run(); }) {}
  ~StandbyWatch();

  const std::atomic<bool>& lost() const { return lost_; }

 private:
  static constexpr std::chrono::seconds kPatience{3};

  void Run();
  absl::Status Look();

  Pool pool_;
  std::atomic<bool> lost_ = false;
  std::int64_t waiter_ = 0;  // The id of the oldest transaction that waits, or 0.
  std::chrono::steady_clock::time_point waiter_seen_;
  std::promise<void> stop_;
  const std::future<void> stopped_ = stop_.get_future();
  std::thread thread_;
};

}  // namespace mortise::keystore::postgres
