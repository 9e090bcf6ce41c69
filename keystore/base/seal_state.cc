#include "keystore/base/seal_state.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "keystore/base/reasons.h"

namespace mortise::keystore {

// HoldUnsealed counts itself and then reads the flag; Close clears the flag and then reads the
// counts. All four are sequentially consistent, so at least one side sees the other.
SealState::Hold SealState::HoldUnsealed() {
  static std::atomic<std::size_t> threads = 0;
  thread_local const std::size_t thread = threads++;
  if (!unsealed_) return Hold(nullptr);  // So that a flood of refused calls cannot hold up Close.
  std::atomic<int>& holds = counters_[thread % counters_.size()].holds;
  ++holds;
  if (unsealed_) return Hold(&holds);
  --holds;
  return Hold(nullptr);
}

void SealState::AddListener(SealListener& listener) {
  const std::lock_guard lock(mutex_);
  listeners_.push_back(&listener);
  if (unsealed_) listener.OnUnseal();
}

void SealState::RemoveListener(SealListener& listener) {
  const std::lock_guard lock(mutex_);
  listeners_.erase(std::remove(listeners_.begin(), listeners_.end(), &listener), listeners_.end());
}

void SealState::Open() {
  const std::lock_guard lock(mutex_);
  if (unsealed_) return;
  for (SealListener* listener : listeners_) listener->OnUnseal();
  unsealed_ = true;
}

void SealState::Close() {
  const std::lock_guard lock(mutex_);
  if (!unsealed_.exchange(false)) return;
  // It polls, so that a hold has nobody to wake.
  for (const Counter& counter : counters_) {
    while (counter.holds != 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  std::for_each(listeners_.rbegin(), listeners_.rend(), [](auto* listener) { listener->OnSeal(); });
}

absl::Status SealedError() {
  return Error(reason::kSealed, "the store is sealed: run `mortise unseal`");
}

}  // namespace mortise::keystore
