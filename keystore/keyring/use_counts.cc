#include "keystore/keyring/use_counts.h"

#include <iterator>

namespace mortise::keystore {
namespace {

constexpr std::size_t kPruneEvery = 1 << 14;  // New counts.
constexpr std::size_t kMaxUnsaved = 1 << 17;  // At about 170 bytes each.

void AddUsesOfOthers(UseCount& count, std::uint64_t stored, std::uint64_t known) {
  if (stored <= known) return;
  count.used += stored - known;
  count.saved += stored - known;
}

}  // namespace

std::shared_ptr<UseCount> UseCounts::Track(std::string key_name, const Uid& uid,
                                           std::uint32_t version, std::uint64_t stored) {
  auto fresh = std::make_shared<UseCount>(std::move(key_name), uid, version, stored);
  const std::lock_guard lock(mutex_);
  if (counts_.size() >= size_when_pruned_ + kPruneEvery) PruneLocked();
  const std::shared_ptr<UseCount>& count = *counts_.insert(std::move(fresh)).first;
  // Not measured from `saved`, which lags while this daemon's own write is under way.
  AddUsesOfOthers(*count, stored, count->used);
  return count;
}

UseCounts::Saving UseCounts::BeginSaving(const UseCount& count) {
  const std::lock_guard lock(mutex_);
  const std::uint64_t used = count.used;
  return {used - count.saved, used};
}

void UseCounts::EndSaving(UseCount& count, const Saving& saving) {
  const std::lock_guard lock(mutex_);
  AddUsesOfOthers(count, saving.total, count.saved += saving.own);
}

UseCounts::List UseCounts::TakeFlagged() {
  const std::lock_guard lock(mutex_);
  return std::exchange(flagged_, {});
}

UseCounts::List UseCounts::Unsaved() {
  List unsaved;
  const std::lock_guard lock(mutex_);
  for (const auto& count : counts_) {
    if (count->used != count->saved) unsaved.push_back(count);
  }
  return unsaved;
}

bool UseCounts::Crowded() {
  const std::lock_guard lock(mutex_);
  return crowded_;
}

void UseCounts::Prune() {
  const std::lock_guard lock(mutex_);
  PruneLocked();
}

void UseCounts::Flag(const std::shared_ptr<UseCount>& count) {
  if (count->flagged.exchange(true)) return;
  const std::lock_guard lock(mutex_);
  flagged_.push_back(count);
}

void UseCounts::PruneLocked() {
  std::size_t held_for_saving = 0;
  for (auto entry = counts_.begin(); entry != counts_.end();) {
    // Only Track hands out a first copy, and it waits for the lock. The fence makes the last
    // holder's uses visible, since use_count() alone orders nothing.
    const bool idle = entry->use_count() == 1;
    std::atomic_thread_fence(std::memory_order_acquire);
    const bool saved = (*entry)->used == (*entry)->saved;
    if (idle && !saved) ++held_for_saving;
    entry = idle && saved ? counts_.erase(entry) : std::next(entry);
  }
  size_when_pruned_ = counts_.size();
  crowded_ = held_for_saving > kMaxUnsaved;
}

}  // namespace mortise::keystore
