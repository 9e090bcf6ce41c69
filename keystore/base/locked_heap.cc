#include "keystore/base/locked_heap.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <new>
#include <vector>

#include "absl/base/config.h"

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
#include <sanitizer/lsan_interface.h>
#endif

namespace mortise::keystore {
namespace {

constexpr std::size_t kBlockGranule = 64;
// A free span of this size goes back to the system at once.
constexpr std::size_t kReleasedSpanBytes = 128 << 10;

std::size_t PageBytes() { return static_cast<std::size_t>(getpagesize()); }

std::size_t RoundUp(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

std::size_t BlockBytes(std::size_t size) {
  return RoundUp(std::max<std::size_t>(size, 1), kBlockGranule);
}

}  // namespace

core::Byte* MapUndumpable(std::size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  madvise(pages, size, MADV_DONTDUMP);
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
  // A key here may own ordinary memory, and the search for leaks skips pages that it was not shown.
  __lsan_register_root_region(pages, size);
#endif
  return static_cast<core::Byte*>(pages);
}

std::size_t RoundUpToPages(std::size_t size) {
  return RoundUp(std::max<std::size_t>(size, 1), PageBytes());
}

void* LockedHeap::Allocate(std::size_t size) {
  size = BlockBytes(size);
  const auto best_fit = [&] { return free_by_size_.lower_bound({size, nullptr}); };
  if (best_fit() == free_by_size_.end() && !Grow(size)) {
    // Free pages that lie apart can be locked again side by side.
    const std::vector spans(free_by_size_.lower_bound({PageBytes(), nullptr}), free_by_size_.end());
    bool released = false;
    for (const auto& [bytes, start] : spans) released |= ReleasePages({start, bytes});
    if (!released || !Grow(size)) return nullptr;
  }
  const auto [bytes, start] = *best_fit();
  RemoveFree({start, bytes});
  // From the top, since Linux maps the next pages just below, where they join what is left.
  if (bytes > size) AddFree({start, bytes - size});
  return start + bytes - size;
}

void LockedHeap::Free(void* block, std::size_t size) {
  const Span span = AddFree({static_cast<core::Byte*>(block), BlockBytes(size)});
  if (span.size >= kReleasedSpanBytes) ReleasePages(span);
}

bool LockedHeap::Grow(std::size_t size) {
  size = RoundUpToPages(size);
  core::Byte* const pages = MapUndumpable(size);
  if (mlock(pages, size) != 0) {
    munmap(pages, size);
    return false;
  }
  locked_bytes_ += size;
  AddFree({pages, size});
  return true;
}

bool LockedHeap::ReleasePages(Span span) {
  const auto address = reinterpret_cast<std::uintptr_t>(span.start);
  const std::size_t before = RoundUp(address, PageBytes()) - address;
  if (span.size < before + PageBytes()) return false;
  const std::size_t after = (span.size - before) % PageBytes();
  const std::size_t whole = span.size - before - after;
  if (munmap(span.start + before, whole) != 0) return false;
  locked_bytes_ -= whole;
  RemoveFree(span);
  if (before != 0) AddFree({span.start, before});
  if (after != 0) AddFree({span.start + before + whole, after});
  return true;
}

LockedHeap::Span LockedHeap::AddFree(Span span) {
  if (const auto above = free_by_address_.find(span.start + span.size);
      above != free_by_address_.end()) {
    span.size += above->second;
    RemoveFree({above->first, above->second});
  }
  if (const auto next = free_by_address_.lower_bound(span.start);
      next != free_by_address_.begin()) {
    const auto [start, bytes] = *std::prev(next);
    if (start + bytes == span.start) {
      RemoveFree({start, bytes});
      span = {start, bytes + span.size};
    }
  }
  free_by_address_.emplace(span.start, span.size);
  free_by_size_.emplace(span.size, span.start);
  return span;
}

void LockedHeap::RemoveFree(Span span) {
  free_by_address_.erase(span.start);
  free_by_size_.erase({span.size, span.start});
}

}  // namespace mortise::keystore
