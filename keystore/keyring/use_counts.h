// How many messages each key version has encrypted. Counting never writes: Maintenance does.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "keystore/base/options.h"
#include "keystore/records/sealer.h"

namespace mortise::keystore {

struct UseCount {
  UseCount(std::string name, const Uid& key_uid, std::uint32_t number, std::uint64_t stored)
      : key_name(std::move(name)), uid(key_uid), version(number), used(stored), saved(stored) {}

  const std::string key_name;
  const Uid uid;
  const std::uint32_t version;
  std::atomic<bool> flagged = false;  // Maintenance has been told of it, and has not finished.
  bool announced = false;  // Its nearing the limit has been logged. For Maintenance alone.
  std::atomic<std::uint64_t> used;
  std::atomic<std::uint64_t> saved;
};

// Holds each count until it is saved, so that neither eviction nor a full disk loses one.
// Thread-safe.
class UseCounts {
 public:
  using List = std::vector<std::shared_ptr<UseCount>>;

  explicit UseCounts(const UseLimits& limits) : limits_(limits) {}

  // The version's one count. Call it within the snapshot that gave `stored`: after that, a higher
  // count might have been saved and forgotten.
  std::shared_ptr<UseCount> Track(std::string key_name, const Uid& uid, std::uint32_t version,
                                  std::uint64_t stored);

  // Counts a use. False if the version has had all that it may have.
  bool Add(const std::shared_ptr<UseCount>& count) {
    const std::uint64_t used = count->used.fetch_add(1, std::memory_order_relaxed) + 1;
    const bool notable = used >= limits_.rotate_at || used >= count->saved + limits_.save_every;
    if (notable && !count->flagged) Flag(count);
    return used <= limits_.refuse_at;
  }

  // One write of a count. `used - saved` is always what this daemon has yet to write.
  struct Saving {
    // Other replicas have added their own uses to what is stored.
    void AddTo(std::uint64_t stored) { total = std::max(total, stored + own); }

    std::uint64_t own;
    std::uint64_t total;
  };
  Saving BeginSaving(const UseCount& count);
  void EndSaving(UseCount& count, const Saving& saving);

  // Those that have become due for saving or rotation since the last call.
  List TakeFlagged();
  List Unsaved();
  // Whether so many are held that they should be saved ahead of time, to bound memory.
  bool Crowded();
  // Drops those that are saved and that nobody else holds.
  void Prune();

 private:
  struct ByVersion {
    bool operator()(const std::shared_ptr<UseCount>& a, const std::shared_ptr<UseCount>& b) const {
      return std::tie(a->uid, a->version) < std::tie(b->uid, b->version);
    }
  };

  void Flag(const std::shared_ptr<UseCount>& count);
  void PruneLocked();

  const UseLimits limits_;
  std::mutex mutex_;
  std::set<std::shared_ptr<UseCount>, ByVersion> counts_;
  List flagged_;
  std::size_t size_when_pruned_ = 0;
  bool crowded_ = false;
};

}  // namespace mortise::keystore
