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

struct Pool {
  // Null if no room came in time.
  void* MakeRoom(std::size_t size, std::unique_lock<std::mutex>& lock) {
    const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForMemory;
    while (true) {
      const std::uint64_t frees_before = frees;
      lock.unlock();  // Evicting frees blocks.
      const bool evicted = EvictOne();
      lock.lock();
      const auto has_freed = [&] { return frees != frees_before; };
      const bool in_time = evicted || (freed.wait_until(lock, deadline, has_freed) &&
                                       std::chrono::steady_clock::now() < deadline);
      void* const block = heap.Allocate(size);
      if (block != nullptr || !in_time) return block;
    }
  }

  bool EvictOne() {
    std::unique_lock lock(evictors_mutex);
    const bool evicted = std::any_of(evictors.begin(), evictors.end(),
                                     [](SecureMemoryEvictor* evictor) { return evictor->evict(); });
    const bool is_first = evicted && !std::exchange(has_evicted, true);
    lock.unlock();
    if (is_first) Tell(Shortage::kFirstEviction);
    return evicted;
  }

  void Tell(Shortage shortage) {
    if (const ShortageListener tell = listener) tell(shortage);
  }

  const bool scarce = !CanLockMemory(512 << 10);
  std::atomic<ShortageListener> listener = nullptr;

  std::mutex evictors_mutex;  // Taken before mutex, and guards the next two.
  std::set<SecureMemoryEvictor*> evictors;
  bool has_evicted = false;

  std::mutex mutex;
  LockedHeap heap;
  std::set<const void*> unlocked_blocks;  // Each has a mapping of its own.
  std::uint64_t frees = 0;
  std::condition_variable freed;
  SecureMemoryUsage usage;
};

// Never destroyed, since a static object may release a secret at exit.
Pool& ThePool() {
  static Pool* const pool = new Pool;
  return *pool;
}

}  // namespace

void* SecureAllocate(std::size_t size) {
  Pool& pool = ThePool();
  std::unique_lock lock(pool.mutex);
  void* block = pool.heap.Allocate(size);
  if (block == nullptr && IsWorthMakingRoomFor(size)) block = pool.MakeRoom(size, lock);
  const bool overflows = block == nullptr;
  if (overflows) {
    block = MapUndumpable(RoundUpToPages(size));
    pool.unlocked_blocks.insert(block);
    pool.usage.unlocked_bytes += RoundUpToPages(size);
    ++pool.usage.overflows_total;
  }
  pool.usage.used_bytes += size;
  lock.unlock();
  if (overflows) pool.Tell(Shortage::kBlockNotLocked);
  return block;
}

void SecureFree(void* block, std::size_t size) noexcept {
  if (block == nullptr) return;
  core::WipeMemory(block, size);
  Pool& pool = ThePool();
  const std::lock_guard lock(pool.mutex);
  pool.usage.used_bytes -= size;
  if (pool.unlocked_blocks.erase(block) != 0) {
    pool.usage.unlocked_bytes -= RoundUpToPages(size);
    munmap(block, RoundUpToPages(size));
    return;
  }
  pool.heap.Free(block, size);
  ++pool.frees;
  pool.freed.notify_all();
}

bool IsLockedInMemory(const void* block) {
  const std::lock_guard lock(ThePool().mutex);
  return ThePool().unlocked_blocks.count(block) == 0;
}

SecureMemoryUsage GetSecureMemoryUsage() {
  Pool& pool = ThePool();
  const std::lock_guard lock(pool.mutex);
  pool.usage.locked_bytes = pool.heap.locked_bytes();
  return pool.usage;
}

bool CanLockMemory(std::size_t size) {
  core::Byte* const pages = MapUndumpable(size);
  const bool locked = mlock(pages, size) == 0;
  munmap(pages, size);
  return locked;
}

bool LockedMemoryIsScarce() { return ThePool().scarce; }

void SetShortageListener(ShortageListener listener) { ThePool().listener = listener; }

SecureMemoryEvictor::SecureMemoryEvictor(std::function<bool()> evict_one)
    : evict(std::move(evict_one)) {
  const std::lock_guard lock(ThePool().evictors_mutex);
  ThePool().evictors.insert(this);
}

SecureMemoryEvictor::~SecureMemoryEvictor() {
  const std::lock_guard lock(ThePool().evictors_mutex);
  ThePool().evictors.erase(this);
}

}  // namespace mortise::keystore
