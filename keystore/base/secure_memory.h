// Memory for secrets: left out of core dumps, locked against swapping, and wiped on release.
//
// At RLIMIT_MEMLOCK, an allocation evicts cached keys, and then waits a moment for other threads to
// free theirs. If there is still no room, the block overflows into pages that are not locked, which
// is counted and told to the listener. Such a block must not be kept beyond its call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <new>
#include <vector>

#include "core/ct/bytes.h"

namespace mortise::keystore {

// Zeroed, and aligned for any type of that size, up to 64 bytes. Throws std::bad_alloc.
void* SecureAllocate(std::size_t size);
void SecureFree(void* block, std::size_t size) noexcept;

struct SecureMemoryUsage {
  std::size_t used_bytes = 0;      // In live blocks.
  std::size_t locked_bytes = 0;    // In pages that cannot be swapped out.
  std::size_t unlocked_bytes = 0;  // In pages that the system refused to lock.
  std::uint64_t overflows_total = 0;
};
SecureMemoryUsage GetSecureMemoryUsage();

// False if this block of SecureAllocate's overflowed.
bool IsLockedInMemory(const void* block);
// Whether the system would lock this much more.
bool CanLockMemory(std::size_t size);
// Whether it allows under 512 KiB in all, which leaves no room for tables that only add speed.
bool LockedMemoryIsScarce();

inline constexpr char kRaiseLockLimit[] =
    "raise it with systemd's LimitMEMLOCK, Docker's --ulimit memlock, or ulimit -l";

enum class Shortage { kFirstEviction, kBlockNotLocked };
// Called on the thread that allocates, so it must not use secure memory.
using ShortageListener = void (*)(Shortage);
void SetShortageListener(ShortageListener listener);

// While it lives, an allocation that finds no room may call `evict`, on any thread. That function
// drops one secret which can be loaded again, or returns false. No lock that it takes may be held
// by a thread that allocates secure memory.
struct SecureMemoryEvictor {
  explicit SecureMemoryEvictor(std::function<bool()> evict_one);
  SecureMemoryEvictor(const SecureMemoryEvictor&) = delete;
  SecureMemoryEvictor& operator=(const SecureMemoryEvictor&) = delete;
  ~SecureMemoryEvictor();

  const std::function<bool()> evict;
};

// `new` puts a class that derives from this in secure memory. std::make_shared would not.
class SecureObject {
 public:
  static void* operator new(std::size_t size) { return SecureAllocate(size); }
  static void operator delete(void* block, std::size_t size) { SecureFree(block, size); }
};

template <class T>
struct SecureAllocator {
  using value_type = T;

  SecureAllocator() = default;
  template <class U>
  SecureAllocator(const SecureAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(SecureAllocate(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) { SecureFree(block, count * sizeof(T)); }

  friend bool operator==(SecureAllocator, SecureAllocator) { return true; }
  friend bool operator!=(SecureAllocator, SecureAllocator) { return false; }
};

// Converts to core::ByteView and core::MutableBytes. It is not a std::basic_string, which would
// keep a short secret inside itself.
using SecretBytes = std::vector<core::Byte, SecureAllocator<core::Byte>>;

inline SecretBytes ToSecretBytes(core::ByteView bytes) { return {bytes.begin(), bytes.end()}; }

}  // namespace mortise::keystore
