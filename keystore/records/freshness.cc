#include "keystore/records/freshness.h"

#include "keystore/base/reasons.h"

namespace mortise::keystore {

absl::Status Freshness::StaleError() {
  return Error(reason::kReplicaStale,
               "this replica has lost touch with its database, so it cannot ",
               "know that its keys are still good: try another replica");
}

bool Freshness::CatchUp() {
  // Short, because the threads that answer health checks can come here.
  constexpr std::chrono::milliseconds kPatience{500};
  std::unique_lock lock(mutex_);
  if (!following_) return false;
  const std::uint64_t next = polls_begun_ + 1;
  needed_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, kPatience, [&] { return confirmed_poll_ >= next || !following_; });
  return confirmed_poll_ >= next;
}

bool Freshness::AwaitNeed(std::chrono::milliseconds interval) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, interval, [this] { return needed_ || stopped_; });
  return !stopped_;
}

void Freshness::BeginPoll() {
  const std::lock_guard lock(mutex_);
  needed_ = false;
  ++polls_begun_;
}

void Freshness::ConfirmPoll(Deadline until) {
  until_ = until;
  const std::lock_guard lock(mutex_);
  confirmed_poll_ = polls_begun_;
  following_ = true;
  changed_.notify_all();
}

void Freshness::FailPoll() {
  const std::lock_guard lock(mutex_);
  following_ = false;
  changed_.notify_all();
}

void Freshness::Stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  following_ = false;
  changed_.notify_all();
}

}  // namespace mortise::keystore
