#include "keystore/base/seal_gate.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "keystore/base/reasons.h"

namespace mortise::keystore {

// Enter counts itself and then reads the flag; Close clears the flag and then reads the counts. All
// four are sequentially consistent, so at least one side sees the other.
SealGate::Pass SealGate::Enter() {
  static std::atomic<std::size_t> threads = 0;
  thread_local const std::size_t thread = threads++;
  if (!open_) return Pass(nullptr);  // So that a flood of refused calls cannot hold up Close.
  std::atomic<int>& passes = counters_[thread % counters_.size()].passes;
  ++passes;
  if (open_) return Pass(&passes);
  --passes;
  return Pass(nullptr);
}

void SealGate::AddListener(SealListener& listener) {
  const std::lock_guard lock(mutex_);
  listeners_.push_back(&listener);
  if (open_) listener.OnUnseal();
}

void SealGate::RemoveListener(SealListener& listener) {
  const std::lock_guard lock(mutex_);
  listeners_.erase(std::remove(listeners_.begin(), listeners_.end(), &listener), listeners_.end());
}

void SealGate::Open() {
  const std::lock_guard lock(mutex_);
  if (open_) return;
  for (SealListener* listener : listeners_) listener->OnUnseal();
  open_ = true;
}

void SealGate::Close() {
  const std::lock_guard lock(mutex_);
  if (!open_.exchange(false)) return;
  // It polls, so that a pass has nobody to wake.
  for (const Counter& counter : counters_) {
    while (counter.passes != 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  std::for_each(listeners_.rbegin(), listeners_.rend(), [](auto* listener) { listener->OnSeal(); });
}

absl::Status SealedError() {
  return Error(reason::kSealed, "the store is sealed: run `mortise unseal`");
}

}  // namespace mortise::keystore
