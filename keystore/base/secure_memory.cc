#include "keystore/base/secure_memory.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <utility>

#include "core/ct/secret.h"
#include "keystore/base/locked_heap.h"

namespace mortise::keystore {
namespace {

// Long enough for other calls to finish. They may be waiting too, so it must end.
constexpr auto kLongestWaitForMemory = std::chrono::milliseconds(250);

// A larger block cannot count on fitting beside the root keys, however many others make way.
bool IsWorthMakingRoomFor(std::size_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && size <= limit.rlim_cur / 4 * 3;
}

class Pool {
 public:
  void* Allocate(std::size_t size) {
    std::unique_lock lock(mutex_);
    void* block = heap_.Allocate(size);
    if (block == nullptr && IsWorthMakingRoomFor(size)) block = MakeRoom(size, lock);
    const bool overflows = block == nullptr;
    if (overflows) {
      block = MapUndumpable(RoundUpToPages(size));
      unlocked_blocks_.insert(block);
      usage_.unlocked_bytes += RoundUpToPages(size);
      ++usage_.overflows_total;
    }
    usage_.used_bytes += size;
    lock.unlock();
    if (overflows) Tell(Shortage::kBlockNotLocked);
    return block;
  }

  void Free(void* block, std::size_t size) {
    const std::lock_guard lock(mutex_);
    usage_.used_bytes -= size;
    if (unlocked_blocks_.erase(block) != 0) {
      usage_.unlocked_bytes -= RoundUpToPages(size);
      munmap(block, RoundUpToPages(size));
      return;
    }
    heap_.Free(block, size);
    ++frees_;
    freed_.notify_all();
  }

  bool IsLocked(const void* block) {
    const std::lock_guard lock(mutex_);
    return unlocked_blocks_.count(block) == 0;
  }

  SecureMemoryUsage usage() {
    const std::lock_guard lock(mutex_);
    usage_.locked_bytes = heap_.locked_bytes();
    return usage_;
  }

  void Add(SecureMemoryEvictor* evictor) {
    const std::lock_guard lock(evictors_mutex_);
    evictors_.insert(evictor);
  }

  void Remove(SecureMemoryEvictor* evictor) {
    const std::lock_guard lock(evictors_mutex_);
    evictors_.erase(evictor);
  }

  void SetListener(ShortageListener listener) { listener_ = listener; }

  bool scarce() const { return scarce_; }

 private:
  // Null if no room came in time.
  void* MakeRoom(std::size_t size, std::unique_lock<std::mutex>& lock) {
    const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForMemory;
    while (true) {
      const std::uint64_t frees_before = frees_;
      lock.unlock();  // Evicting frees blocks.
      const bool evicted = EvictOne();
      lock.lock();
      const auto has_freed = [&] { return frees_ != frees_before; };
      const bool in_time = evicted || (freed_.wait_until(lock, deadline, has_freed) &&
                                       std::chrono::steady_clock::now() < deadline);
      void* const block = heap_.Allocate(size);
      if (block != nullptr || !in_time) return block;
    }
  }

  bool EvictOne() {
    std::unique_lock lock(evictors_mutex_);
    const bool evicted = std::any_of(evictors_.begin(), evictors_.end(),
                                     [](SecureMemoryEvictor* evictor) { return evictor->evict(); });
    const bool is_first = evicted && !std::exchange(has_evicted_, true);
    lock.unlock();
    if (is_first) Tell(Shortage::kFirstEviction);
    return evicted;
  }

  void Tell(Shortage shortage) {
    if (const ShortageListener listener = listener_) listener(shortage);
  }

  const bool scarce_ = !CanLockMemory(512 << 10);
  std::atomic<ShortageListener> listener_ = nullptr;

  std::mutex evictors_mutex_;  // Taken before mutex_, and guards the next two.
  std::set<SecureMemoryEvictor*> evictors_;
  bool has_evicted_ = false;

  std::mutex mutex_;
  LockedHeap heap_;
  std::set<const void*> unlocked_blocks_;  // Each has a mapping of its own.
  std::uint64_t frees_ = 0;
  std::condition_variable freed_;
  SecureMemoryUsage usage_;
};

// Never destroyed, since a static object may release a secret at exit.
Pool& ThePool() {
  static Pool* const pool = new Pool;
  return *pool;
}

}  // namespace

void* SecureAllocate(std::size_t size) { return ThePool().Allocate(size); }

void SecureFree(void* block, std::size_t size) noexcept {
  if (block == nullptr) return;
  core::WipeMemory(block, size);
  ThePool().Free(block, size);
}

bool IsLockedInMemory(const void* block) { return ThePool().IsLocked(block); }

SecureMemoryUsage GetSecureMemoryUsage() { return ThePool().usage(); }

bool CanLockMemory(std::size_t size) {
  core::Byte* const pages = MapUndumpable(size);
  const bool locked = mlock(pages, size) == 0;
  munmap(pages, size);
  return locked;
}

bool LockedMemoryIsScarce() { return ThePool().scarce(); }

void SetShortageListener(ShortageListener listener) { ThePool().SetListener(listener); }

SecureMemoryEvictor::SecureMemoryEvictor(std::function<bool()> evict_one)
    : evict(std::move(evict_one)) {
  ThePool().Add(this);
}

SecureMemoryEvictor::~SecureMemoryEvictor() { ThePool().Remove(this); }

}  // namespace mortise::keystore
