// Blocks in pages that are locked against swapping and left out of core dumps.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <utility>

#include "core/ct/bytes.h"

namespace mortise::keystore {

// Zeroed pages that core dumps leave out, for munmap to release. Throws std::bad_alloc.
core::Byte* MapUndumpable(std::size_t size);
std::size_t RoundUpToPages(std::size_t size);

// For one thread at a time. It locks pages only as it needs them, and joins free neighbours, so
// that memory which small keys gave up can hold a large one. It never writes to a block.
class LockedHeap {
 public:
  // Aligned to 64 bytes. Null if the system will lock no more.
  void* Allocate(std::size_t size);
  void Free(void* block, std::size_t size);

  std::size_t locked_bytes() const { return locked_bytes_; }

 private:
  struct Span {
    core::Byte* start;
    std::size_t size;
  };

  bool Grow(std::size_t size);
  // Unmaps the whole pages within a free span. False if it has none.
  bool ReleasePages(Span span);
  // Gives the span, joined with its free neighbours.
  Span AddFree(Span span);
  void RemoveFree(Span span);

  // Every free span is in both.
  std::map<core::Byte*, std::size_t> free_by_address_;
  std::set<std::pair<std::size_t, core::Byte*>> free_by_size_;
  std::size_t locked_bytes_ = 0;
};

}  // namespace mortise::keystore
